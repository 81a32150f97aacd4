#pragma once

#include <string>
#include <variant>

#include "plan/draw.h"
#include "plan/image.h"

// A frame as plain data. Every path renders it, and the reference says what it must give.
namespace tileproof {

inline constexpr int kUnused = -1;

enum class Resolve { none, in_pass, command };
enum class ResolveMode { average, sample_zero, min, max };

// Depth and stencil are two attachments here, after the colours, and one image on the device.
struct Attachment {
  std::string name;
  Format format = Format::R8G8B8A8_UNORM;
  bool transient = false;
  Resolve resolve = Resolve::none;  // At the end of the last pass.
  ResolveMode depth_resolve = ResolveMode::sample_zero;
  // Rendered as 32-bit floats and rounded on the host, to see a shader's output before storage.
  bool widened = false;
  // A mistake, for RGBA8 on the paths that sample: it is read through an sRGB view.
  bool read_as_srgb = false;

  ResolveMode resolve_mode() const {
    if (is_depth(format)) return depth_resolve;
    return info(format).is_integer() ? ResolveMode::sample_zero : ResolveMode::average;
  }
  bool operator==(const Attachment&) const = default;
};

enum class Load { load, clear, dont_care, none };
enum class Store { store, dont_care, none };

struct Ops {
  Load load = Load::load;
  Store store = Store::store;
  Vec4 clear{};
  bool operator==(const Ops&) const = default;
};

// vkCmdClearAttachments.
struct ClearRect {
  int attachment = 0;
  Rect area;
  Vec4 value{};
  bool operator==(const ClearRect&) const = default;
};

using Command = std::variant<Draw, ClearRect>;

// A subpass, or what stands in for one on the path.
struct Step {
  std::string name;
  std::vector<int> outputs;  // The attachment at each location, or kUnused.
  std::vector<int> inputs;   // Likewise by input index. Depth's index follows the last.
  bool has_depth = false;
  bool reads_depth = false;
  std::vector<Command> commands;
  // The device's images are fetched after it, and later steps are judged from those.
  bool checkpoint = false;
  Stage stage = Stage::geometry;
  bool disallow_merging = false;
  // On local_read, attachments that are no output get no location, instead of a masked one.
  bool gaps_in_location_map = false;

  bool writes(int attachment) const;
  bool reads(int attachment) const;
  bool reads_own_target(const Command& command) const;
  bool reads_own_target() const;  // In any of its commands.
  bool operator==(const Step&) const = default;
};

// What separates a pass from the one before it.
enum class Split { pass, command_buffer, submit };

struct Pass {
  std::vector<Ops> ops;  // By attachment. They do not apply to one that no step uses.
  std::vector<Step> steps;
  std::optional<Rect> area;
  Split split = Split::pass;
  bool disallow_merging = false;
  bool operator==(const Pass&) const = default;
};

// Work on a stored attachment after the last pass. The last four double its size.
enum class PostKind {
  copy,
  outline,
  gathered_outline,  // With textureGather.
  post_process,
  // One more subpass of the last pass, which reads the attachment's resolved image.
  subpass,
  blit_nearest,
  blit_mirrored,  // Along both axes.
  sample_nearest,
  sample_linear
};

struct Post {
  PostKind kind = PostKind::copy;
  int attachment = 0;

  bool is_blit() const { return kind == PostKind::blit_nearest || kind == PostKind::blit_mirrored; }
  bool is_outline() const {
    return kind == PostKind::outline || kind == PostKind::gathered_outline;
  }
  int scale() const { return kind < PostKind::blit_nearest ? 1 : 2; }
  bool operator==(const Post&) const = default;
};

struct Plan {
  Size size;
  int samples = 1;
  // The images have one sample, and the passes multisample on chip.
  bool render_to_single_sampled = false;
  const Layout* layout = nullptr;  // Null if only probes draw.
  Shared<std::vector<Codes>> material_words;
  std::vector<Attachment> attachments;
  std::vector<Pass> passes;
  std::vector<Post> posts;

  int attachment_count() const { return static_cast<int>(attachments.size()); }
  int color_count() const;
  int depth() const;    // Its index, or kUnused.
  int stencil() const;  // Likewise.
  Rect area_of(const Pass& pass) const { return pass.area.value_or(whole(size)); }
  bool uses(const Step& step, int attachment) const;
  bool uses(const Pass& pass, int attachment) const;
  // Whether the last pass to use it leaves it in memory.
  bool keeps(int attachment) const;
  // The attachment whose resolved image a post-process subpass reads, or kUnused.
  int read_by_post_subpass() const;
  // All steps of all passes, in order.
  std::vector<const Step*> steps() const;
  void add_depth(Format format);
  bool operator==(const Plan&) const = default;
};

// The plan up to and including one of its steps. Later steps of that pass stay, without their
// commands, so that the render pass and its pipelines are the same.
Plan truncated_after(Plan plan, size_t step);
// The plan with nothing transient or discarded, so that all of it can be looked at.
Plan with_everything_stored(Plan plan);

// What a device made of a plan.
struct Capture {
  std::vector<Image> images;    // By attachment; empty for a transient one.
  std::vector<Image> resolved;  // By attachment; empty for one that was not resolved.
  std::vector<Image> posts;
  uint64_t lazy_bytes = 0;  // Lazily allocated for transient attachments.
  uint64_t lazy_bytes_committed = 0;
};

}  // namespace tileproof
