#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "plan/image.h"

// What the reference allows a device to have stored.
namespace tileproof {

// What last set a texel, which says what rule a wrong value breaks.
enum class Origin : uint8_t { kept, cleared, drawn, blended, fetched, resolved, copied };

inline constexpr int kMostWrites = 63;

struct TexelState {
  Origin origin = Origin::kept;
  uint8_t undefined = 0;    // Channels that may hold anything.
  uint8_t written : 4 = 0;  // Channels that were written, and so may have been rounded.
  // Channels that a shader packed. There `low` packs the lowest legal code of each field and `high`
  // the highest, so the two bound the fields and not the channel.
  uint8_t by_field : 4 = 0;
  uint8_t writes : 6 = 0;  // Up to kMostWrites.
  // Copied from memory in the middle of a pass, which may hold it more precisely than that.
  bool is_snapshot : 1 = false;
  // Held only to what Vulkan states, and to none of our own bounds. See leniency.h.
  bool is_lenient : 1 = false;
  bool operator==(const TexelState&) const = default;
};

struct TexelRange {
  Codes ideal{};
  Codes low{};
  Codes high{};
  TexelState state;
  uint32_t written_by =
      0;  // The identity of the primitive that a depth is from. No image keeps it.

  // Whether the channel as a whole may be any code in a range, which bounds none of its fields.
  bool spans_codes(int c) const { return low[c] != high[c] && !((state.by_field >> c) & 1); }
  bool operator==(const TexelRange&) const = default;
};

struct ExpectedImage {
  Image ideal;
  Image low;
  Image high;
  std::vector<TexelState> states;

  ExpectedImage() = default;
  ExpectedImage(Format format, Size size, int samples = 1)
      : ideal(format, size, samples), low(ideal), high(ideal), states(ideal.texel_count()) {}

  TexelRange range(size_t texel) const {
    return {ideal.codes(texel), low.codes(texel), high.codes(texel), states[texel]};
  }
  void set(size_t texel, const TexelRange& range) {
    ideal.set_codes(texel, range.ideal);
    low.set_codes(texel, range.low);
    high.set_codes(texel, range.high);
    states[texel] = range.state;
  }
};

// Of the samples that an occlusion query counts.
struct SampleCount {
  uint64_t ideal = 0;
  uint64_t least = 0;
  uint64_t most = 0;

  SampleCount& operator+=(const SampleCount& other) {
    ideal += other.ideal;
    least += other.least;
    most += other.most;
    return *this;
  }
};

struct Expected {
  using Outcome = std::vector<TexelRange>;  // One sample of each of the images.

  std::vector<ExpectedImage> images;
  std::vector<int> planes;  // That each image is of.
  // Other legal outcomes where coverage or depth order is open. A sample listed with none has too
  // many to try, and goes unchecked.
  std::map<size_t, std::vector<Outcome>> alternatives;
  size_t unchecked = 0;
  std::vector<SampleCount> counts;  // For each of the plan's queries, where steps were drawn.

  // Null if it has no image of that plane.
  const ExpectedImage* of(int plane) const {
    const auto found = std::ranges::find(planes, plane);
    return found == planes.end() ? nullptr : &images[found - planes.begin()];
  }
};

}  // namespace tileproof
