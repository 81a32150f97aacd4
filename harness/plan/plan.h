#pragma once

#include <string>
#include <variant>

#include "plan/draw.h"
#include "plan/image.h"

// What is drawn, as plain data. Every path renders it, and the reference says what it must give.
// Its parts refer to one another by index. Only a plan that validate() accepts may go further.
namespace tileproof {

// What an image holds before the first operation, so that stale or unwritten texels show.
// `none` leaves the memory of a transient image uncommitted, and is `flat` for any other.
TILEPROOF_ENUM(Poison, pattern, flat, none)

struct ImageSpec {
  std::string name;
  Format format = Format::R8G8B8A8_UNORM;
  Size size;
  int samples = 1;
  int levels = 1;
  int layers = 1;
  bool transient = false;
  Poison poison = Poison::pattern;    // Depth and multisampled images can only be flat.
  std::optional<Size> poison_period;  // After which the pattern starts again.
  bool is_cube = false;               // Six layers in a row can be seen as its faces.

  Size size_of_level(int level) const;
  bool operator==(const ImageSpec&) const = default;
};

// One level of one layer. Depth and stencil are two views of one image.
struct View {
  std::string name;
  int image = 0;
  int level = 0;
  int layer = 0;
  bool is_stencil = false;
  std::optional<Format> format;  // In place of the image's.

  bool operator==(const View&) const = default;
};

// A storage buffer of four words to an entry.
struct Buffer {
  std::string name;
  Shared<std::vector<Codes>> entries;
  Format format = Format::R32G32B32A32_UINT;  // Of what a dispatch writes to it.

  bool operator==(const Buffer&) const = default;
};

// An occlusion query, over all the draws that name it.
struct Query {
  std::string name;
  bool is_precise = false;

  bool operator==(const Query&) const = default;
};

TILEPROOF_ENUM(Load, load, clear, dont_care, none)
TILEPROOF_ENUM(Store, store, dont_care, none)
TILEPROOF_ENUM(ResolveMode, average, sample_zero, min, max)

struct Attachment {
  int view = 0;
  Load load = Load::load;
  Store store = Store::store;
  Vec4 clear{};

  bool starts_afresh() const { return load == Load::clear || load == Load::dont_care; }
  bool operator==(const Attachment&) const = default;
};

// vkCmdClearAttachments.
struct ClearRect {
  int view = 0;
  Rect area;
  Vec4 value{};

  bool operator==(const ClearRect&) const = default;
};

using Command = std::variant<Draw, ClearRect>;

bool reads_attachments(const Command& command);

// A resolve that ends a step. One of depth takes stencil with it.
struct StepResolve {
  int from = 0;
  int to = 0;
  ResolveMode mode = ResolveMode::average;

  bool operator==(const StepResolve&) const = default;
};

// A subpass, or what stands in for one on the path.
struct Step {
  std::string name;
  std::vector<int> outputs;  // The view at each location, or kUnused.
  std::vector<int> inputs;   // Likewise by input index. Depth's index follows the last.
  bool has_depth = false;
  bool reads_depth = false;
  std::vector<Command> commands;
  std::vector<StepResolve> resolves;

  // At whichever location. kUnused if it has none, or several.
  int only_output() const;
  bool writes(int view) const;
  bool reads(int view) const;
  bool reads_own_target(const Command& command) const;
  bool reads_own_target() const;  // In any of its commands.
  std::vector<const Draw*> draws() const;
  std::vector<Draw*> draws();
  bool operator==(const Step&) const = default;
};

struct Pass {
  std::vector<Attachment> attachments;  // One that no step uses is left alone.
  std::vector<Step> steps;
  std::optional<Rect> area;
  // Render-to-single-sampled: the images have one sample, and the pass has this many on chip.
  std::optional<int> on_chip_samples;
  // Multiview: for each bit n, the pass also works n layers beyond each view that it names.
  uint8_t view_mask = 0;

  // Those numbers, or only 0 without multiview.
  std::vector<int> view_indices() const;
  const Attachment* attachment(int view) const;
  bool resolves_into(int view) const;
  // Whether these views, less any gaps, are in another order than its attachments.
  bool reorders(std::vector<int> views) const;
  size_t draw_count() const;
  // Whether it writes depth both where the lesser wins and where the greater does.
  bool changes_depth_direction() const;
  bool operator==(const Pass&) const = default;
};

// What the operations that take one view to another share.
struct ViewTransfer {
  std::string name;
  int from = 0;
  int to = 0;
  int layers = 1;  // From each view's own.

  bool operator==(const ViewTransfer&) const = default;
};

struct Region {
  Rect from;
  Rect to;

  bool operator==(const Region&) const = default;
};

struct Copy : ViewTransfer {
  std::optional<Region> region;

  bool operator==(const Copy&) const = default;
};

// With the nearest texel it can only enlarge by a whole factor.
struct Blit : ViewTransfer {
  bool mirrored = false;  // Along both axes.
  Filter filter = Filter::nearest;
  std::optional<Region> region;
  bool by_dispatch = false;  // A compute shader does the work, through a storage image.

  bool operator==(const Blit&) const = default;
};

// vkCmdResolveImage.
struct Resolve : ViewTransfer {
  std::optional<Region> region;

  bool operator==(const Resolve&) const = default;
};

struct Dispatch : Invocation {
  std::string name;
  std::array<uint32_t, 3> groups{1, 1, 1};
  int target = kUnused;  // The view that it writes as a storage image, in place of its buffer.

  bool operator==(const Dispatch&) const = default;
};

using Operation = std::variant<Pass, Copy, Blit, Resolve, Dispatch>;

// The unit that is read back and judged: one aspect of one level and layer, or a buffer.
struct Plane {
  Format format;
  Size size;
  int samples = 1;
  int image = kUnused;
  int level = 0;
  int layer = 0;
  int buffer = kUnused;
};

// Makes a plan one cell of a large frame, which plan/repetition.h builds.
struct Repetition {
  Size over;                  // The size of every image on the device.
  std::optional<Rect> area;   // The render area of every pass there.
  std::optional<Rect> drawn;  // In cells. The others get only what covers a whole cell evenly.
  Size patches{1, 1};         // Those cells are cut into such blocks, each with its own draws.

  bool operator==(const Repetition&) const = default;
};

struct Plan {
  std::vector<ImageSpec> images;
  std::vector<View> views;
  std::vector<Buffer> buffers;
  std::vector<Operation> operations;
  std::optional<Repetition> repetition;
  // The reference lets each of several samples lie anywhere in its pixel.
  bool any_sample_locations = false;
  std::vector<Query> queries;

  // Takes the poison from its transient images, as that would commit lazily allocated memory.
  void leave_uncommitted();
  // Adds an image with a view of its first plane, and one of its stencil. Returns the former.
  int add_image(ImageSpec image);
  // Adds a view of another level or layer of a view's image, and one of its stencil, likewise.
  int add_view(int view, int level, int layer);
  // The wanted name, with a number after it if a view, an image, a step or an operation has it.
  std::string unused_name(const std::string& wanted) const;

  const ImageSpec& image_of(int view) const { return images[views[view].image]; }
  ImageSpec& image_of(int view) { return images[views[view].image]; }
  // S8_UINT for stencil.
  Format format_of(int view) const;
  Size size_of(int view) const { return image_of(view).size_of_level(views[view].level); }

  // By image, level, layer and aspect, and then the buffers.
  std::vector<Plane> planes() const;
  int plane_of(int view, int layers_beyond = 0) const;
  // By level or by layer.
  std::vector<int> planes_of(const Texture& texture) const;
  std::vector<int> textures_of(const Invocation& invocation) const;
  // Its attachments and the targets of its resolves, in every layer that it works on.
  std::vector<int> planes_of(const Pass& pass) const;
  int plane_of_buffer(int buffer) const;
  int plane_written_by(const Dispatch& dispatch) const {
    return dispatch.target == kUnused ? plane_of_buffer(dispatch.buffer)
                                      : plane_of(dispatch.target);
  }
  std::string name_of_plane(int plane) const;

  // A pass's colour attachments, in order.
  std::vector<int> colours_of(const Pass& pass) const;
  // A pass's views of depth and of stencil, or kUnused.
  int depth_of(const Pass& pass) const;
  int stencil_of(const Pass& pass) const;
  // The one that stands for their image: depth, unless there is only stencil.
  int depth_or_stencil_of(const Pass& pass) const;
  Size size_of(const Pass& pass) const { return size_of(pass.attachments.front().view); }
  Rect area_of(const Pass& pass) const { return pass.area.value_or(whole(size_of(pass))); }
  int samples_of(const Pass& pass, const Step& step) const;
  // Whether a step draws to one of its pass's attachments, or tests against it.
  bool attaches(const Step& step, int view) const;
  bool reads(const Step& step, int view) const;
  bool may_write(const Step& step, const Command& command, int view) const;
  Region region_of(const ViewTransfer& transfer, const std::optional<Region>& region) const;
  // By input index, with depth after the last if the step reads that.
  std::vector<int> views_read(const Pass& pass, const Step& step) const;
  bool uses(const Step& step, int view) const;
  bool uses(const Pass& pass, int view) const;

  std::vector<const Pass*> passes() const;
  std::vector<Pass*> passes();
  // All steps of all passes, in order.
  std::vector<const Step*> steps() const;
  std::vector<const Invocation*> invocations() const;
  // Of the steps and the other operations, in order.
  std::vector<std::string> step_names() const;

  bool operator==(const Plan&) const = default;
};

// The mode in which colour of this format resolves, which is also depth's usual one.
ResolveMode usual_resolve_mode(Format format);

// How a query's result is fetched: by the host, or by a command in one of two widths.
TILEPROOF_ENUM(QueryRoute, host, copy64, copy32)
// By route. One that was not available is kNoCount.
using QueryCounts = std::array<uint64_t, 3>;
inline constexpr uint64_t kNoCount = UINT64_MAX;

// What a device made of a plan.
struct Capture {
  std::vector<Image> planes;  // Empty for a transient image, and a buffer that nothing writes.
  uint64_t lazy_bytes = 0;    // Lazily allocated for transient images.
  uint64_t lazy_bytes_committed = 0;
  std::vector<QueryCounts> queries;
};

}  // namespace tileproof
