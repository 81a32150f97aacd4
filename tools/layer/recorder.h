#pragma once

#include <array>

#include "bound_pipeline.h"
#include "commands.h"
#include "driver.h"
#include "formats.h"
#include "kept_calls.h"
#include "pass.h"

namespace tileproof::layer {

// The bindings of the descriptor set that the layer adds; colour attachments come first.
enum OwnBinding : uint32_t {
  depth_binding = 8,
  stencil_binding,
  memo_binding,  // Storage buffers, from here on.
  stamp_binding,
  coarse_depth_binding,
  coarse_rule_binding,
  viewport_binding,
  own_binding_count
};

struct HostBuffer {
  VkBuffer handle = VK_NULL_HANDLE;
  uint32_t* words = nullptr;
};

// A tiler's record of the nearest occluder at each pixel.
struct CoarseDepth {
  HostBuffer nearest;
  uint32_t attachment = unused;
  int direction = 0;  // 1 if greater depths win, -1 if lesser ones do, 0 before the first write.
  bool valid = true;
};

// What the current pass has recorded so far.
struct PassTotals {
  uint32_t vertices = 0;  // An indirect draw counts as one.
  uint32_t draws = 0;
  uint32_t binds = 0;
  uint32_t pushes = 0;
  bool flushed = false;
  CoarseDepth coarse_depth;
};

// The same for its current subpass.
struct SubpassTotals {
  uint32_t draws = 0;
  uint32_t barriers = 0;
  bool wrote_depth = false;
  const BoundPipeline* last_drawn = nullptr;
  HostBuffer memo;  // Of remembered input attachment reads.
};

// What a command buffer has recorded so far.
struct Totals {
  uint64_t draws = 0;
  uint64_t passes = 0;
  uint64_t barriers = 0;
  uint64_t bytes_loaded = 0;
  uint64_t bytes_stored = 0;
  uint64_t submissions = 0;
  bool read_own_target = false;
  bool read_multisampled_input = false;

  void add(const Totals& secondary);
};

// When each thing last happened in a command buffer, in steps from its start; 0 is never.
struct Timeline {
  uint64_t pass = 0;
  uint64_t pass_end = 0;
  uint64_t subpass = 0;
  uint64_t secondary = 0;  // The start of one whose commands are taken in.
  uint64_t clear = 0;
  uint64_t stencil_clear = 0;
  uint64_t draw = 0;
  uint64_t unrasterized_draw = 0;
  uint64_t pipeline = 0;
  uint64_t vertex_buffers = 0;
  uint64_t index_buffer = 0;
  uint64_t sets = 0;
  std::map<VkDynamicState, uint64_t> state;
  uint64_t now = 0;

  void note(uint64_t& event) { event = ++now; }
};

// A command that bound or pushed descriptors, kept for when the layer's own set has displaced them.
struct KeptBinding {
  uint32_t first_set;
  uint32_t end_set;
  uint64_t pushed;  // Tells apart pushes that write different descriptors.
  KeptCall call;
};

// A command buffer being recorded, and the commands that faults add to it.
class Recorder {
 public:
  Recorder(Device& owner, VkCommandBuffer buffer) : device(owner), commands(buffer) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  Device& device;
  VkCommandBuffer commands;
  Totals totals;
  Timeline last;
  VkCommandPool pool = VK_NULL_HANDLE;
  VkCommandBufferUsageFlags usage = 0;
  bool secondary = false;  // Also while a primary takes in a secondary's commands.
  bool began_with_profiling_lock = false;

  const BoundPipeline* pipeline = nullptr;
  uint64_t pipeline_serial = 0;      // Which outlives the pipeline.
  uint64_t serial_before_reset = 0;  // What the last recording ended with, until another is bound.
  VkPipeline compute_pipeline = VK_NULL_HANDLE;
  State commanded = {};
  State last_drawn_state = {};
  std::map<uint32_t, SetBinding> last_set_binding;  // By its first set.
  std::map<uint32_t, SetBinding> bound_sets;        // By number, with one set in each.
  DescriptorPush last_descriptor_push;
  ConstantPush last_constant_push;
  std::array<uint32_t, 2> pushed_bytes = {};  // From and to, of all with its layout and stages.
  OcclusionQuery* query = nullptr;            // While one is active.
  VkRect2D last_area = {};                    // Of the last pass that ended.
  uint32_t last_cleared_stencil = 0;          // By vkCmdClearAttachments.
  std::map<VkImage, Attachment> first_clears;
  std::vector<VkCommandBuffer> executed;

  Copies copies;
  bool defers = false;  // Its commands go to `deferred`, and not to the driver.
  std::vector<KeptCall> deferred;

  bool in_pass = false;
  Pass pass;
  uint32_t subpass_index = 0;
  PassTotals of_pass;
  SubpassTotals of_subpass;
  ClearCommand held_clear;  // Recorded after the next draw, or else as the subpass ends.

  const Subpass& subpass() const { return pass.subpasses[subpass_index]; }

  // Inside a pass.
  void fill(uint32_t colour, const std::vector<VkRect2D>& rects, VkClearColorValue value);
  void release_held_clear();
  void clear_depth(float depth);

  // For the draw being recorded. Within `rect` it uses `stand_in`, or is culled if that is null.
  // Returns whether the draw reaches `rect`.
  bool divert(DrawCommand& draw, VkRect2D rect, VkPipeline stand_in) const;
  bool use_twin(DrawCommand& draw, VkRect2D rect) const;  // The running fault's, if it made one.
  void use_buffer(uint32_t binding, VkBuffer buffer);
  void use_constants(uint32_t binding, std::array<uint32_t, 4> words);
  void use_input(uint32_t binding, const Attachment& attachment, VkImageAspectFlags aspect);
  void record(const DrawCommand& draw, const State& before_faults);
  HostBuffer pass_buffer(VkDeviceSize size);  // Zero whenever the pass starts to run.

  void keep_binding(VkPipelineBindPoint point, KeptBinding binding);
  void rezero_pass_buffers();

  // Outside a pass. A surface is in `layout` before and after; copies stay in GENERAL.
  void transition(const Surface& surface, Layout from, Layout to);
  void wait_for_all();
  Surface save(const Surface& surface, Layout layout);
  void copy(const Surface& from, const Surface& to, VkRect2D rect);  // Both in GENERAL.
  void restore(const Surface& saved, const Surface& surface, Layout layout, VkRect2D rect);
  void clear(const Surface& saved, VkImageAspectFlags aspects, VkClearValue value);
  void scribble(const Surface& surface, Layout layout, VkRect2D rect,
                VkImageAspectFlags aspects = ~0U);
  void paint(const Surface& surface, Layout layout, VkRect2D rect, VkImageAspectFlags aspects,
             VkClearValue value);
  void move(const Surface& surface, Layout layout, VkOffset2D from, VkRect2D to);
  void dispatch(const std::vector<uint32_t>& spirv, VkBuffer buffer, VkExtent2D groups);

  // It lives until the command buffer is recorded again.
  HostBuffer host_buffer(VkDeviceSize size);

 private:
  // The contents of the layer's descriptor set, by binding.
  struct Descriptor {
    VkImageView view = VK_NULL_HANDLE;
    VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    bool operator==(const Descriptor&) const = default;
  };
  using Descriptors = std::array<Descriptor, own_binding_count>;

  struct View {
    VkImage image;
    VkFormat format;
    VkImageSubresourceRange range;
    VkImageView handle;
  };

  VkDeviceMemory allocate(VkDeviceSize size);
  Surface scratch_like(const Surface& surface, VkExtent2D extent);  // In GENERAL.
  void copy(const Surface& from, VkOffset2D origin, const Surface& to, VkRect2D rect);
  VkImageView view(const Surface& surface, VkImageAspectFlags aspect);
  VkDescriptorSet descriptor_set(const Descriptors& contents);
  void restore_bindings(VkPipelineBindPoint point, uint32_t displaced_set);
  void issue(const DrawCommand& draw);
  void issue_in_parts(const DrawCommand& draw);

  std::vector<KeptBinding> kept_bindings_[2];  // By bind point.
  std::vector<VkBuffer> pass_buffers_;

  // A long pass must not cost an allocation for each draw, so these are shared.
  Descriptors next_contents_;
  Descriptors last_contents_;
  VkDescriptorSet last_set_ = VK_NULL_HANDLE;
  uint32_t sets_made_ = 0;
  HostBuffer constants_block_;
  std::map<std::array<uint32_t, 4>, Descriptor> constants_;

  std::vector<View> views_;
  std::vector<VkImage> images_;
  std::vector<VkBuffer> buffers_;
  std::vector<VkDeviceMemory> memory_;
  std::vector<VkDescriptorPool> pools_;
  std::vector<VkPipeline> pipelines_;
  std::vector<VkPipelineLayout> layouts_;
};

VkDescriptorSetLayout create_own_set_layout(const Device& device);
VkClearValue junk_for(VkFormat format);

}  // namespace tileproof::layer
