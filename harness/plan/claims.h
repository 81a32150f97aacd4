#pragma once

#include "base/picture.h"
#include "plan/path.h"
#include "plan/plan.h"
#include "plan/recording.h"

// What must hold of a frame besides that each value lies in its range. Those about a picture look
// at the view that holds light.
namespace tileproof {

// The picture is its golden, but for what the device's legal codes explain.
struct MatchesGolden {
  std::optional<Shared<Picture>> golden;  // The reference's picture if there is none.

  bool operator==(const MatchesGolden&) const = default;
};

// The same plan gives the same picture on another path, or recorded another way.
struct SamePicture {
  std::string otherwise;  // What a difference would mean.
  std::optional<Path> path;
  std::optional<Recording> recording;

  bool operator==(const SamePicture&) const = default;
};

// Another plan with the same images and pipelines gives the same bits in these views.
struct SameBits {
  std::string change;  // How the other plan differs.
  Plan plan;
  std::vector<int> views;

  bool operator==(const SameBits&) const = default;
};

// Another plan with the same images gives what the reference allows for this one.
struct JudgedAlike {
  Plan plan;
  std::string counted_on;  // Why engines expect that, if Vulkan does not promise it.

  bool operator==(const JudgedAlike&) const = default;
};

// Every texel has the same code.
struct OneColour {
  int view = 0;

  bool operator==(const OneColour&) const = default;
};

// Square panels side by side, one for each roughness, each band no more than they may.
struct BandsWithin {
  std::vector<double> roughness;
  Shared<Picture> golden;  // Lit with unquantised normals.
  std::string normal;      // The field. A legal encoder of its width sets the limits.

  bool operator==(const BandsWithin&) const = default;
};

// Some panel bands no more than it does with the finer normals of another plan.
struct BandsLike {
  std::vector<double> roughness;
  Shared<Picture> golden;
  Plan plan;  // Its light is in the view of the same number.

  bool operator==(const BandsLike&) const = default;
};

struct OctahedralCodes {
  double step = 0;          // The widest gap between codes, where a coordinate runs from -1 to 1.
  double nearest_mean = 0;  // In degrees, when each value is rounded to its nearest code.

  bool operator==(const OctahedralCodes&) const = default;
};

// A view holds these directions, one to a pixel, as well as such codes can.
struct KeepsDirections {
  int view = 0;
  Shared<std::vector<Vec3>> directions;
  std::optional<OctahedralCodes> codes;  // Without them the error is only stated.
  std::optional<Plan> plan;              // Rendered in place of the frame's own.

  bool operator==(const KeepsDirections&) const = default;
};

// Light that should be bright is not NaN, infinite or black. This only warns.
struct ShowsHighlight {
  bool operator==(const ShowsHighlight&) const = default;
};

// The light at two pixels differs, or does not.
struct Differs {
  std::string subject;  // Whose light that is.
  std::string change;   // What differs between the pixels.
  std::array<int, 2> pixel{};
  std::array<int, 2> other_pixel{};
  bool differs = true;

  bool operator==(const Differs&) const = default;
};

// In a resolved image, a field has the value of one of that pixel's samples.
struct ResolveKeeps {
  std::string field;
  int resolved = 0;

  bool operator==(const ResolveKeeps&) const = default;
};

// The bits of a field still hold it at the end of the frame.
struct Outlives {
  std::string field;

  bool operator==(const Outlives&) const = default;
};

// What the driver says of merging the first pass's steps agrees with itself and the recording.
struct MergesAsTold {
  bool wants_merging = false;  // A step that did not merge is then a warning.

  bool operator==(const MergesAsTold&) const = default;
};

// With its inputs transient and discarded, a step reads the bits that the stored frame holds.
struct KeepsBitsOnChip {
  std::string step;
  Program program;  // show_bits, which draws in place of the step's commands.
  bool operator==(const KeepsBitsOnChip&) const = default;
};

using Claim = std::variant<MatchesGolden, SamePicture, SameBits, JudgedAlike, OneColour,
                           BandsWithin, BandsLike, KeepsDirections, ShowsHighlight, Differs,
                           ResolveKeeps, Outlives, MergesAsTold, KeepsBitsOnChip>;

// The plan that a claim renders beside its frame's own, if it has one.
const Plan* other_plan_of(const Claim& claim);

}  // namespace tileproof
