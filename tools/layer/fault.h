// A fault is a name, a kind, a sentence and a few hooks. The files in faults/ list them by topic.
#pragma once

#include <initializer_list>
#include <vector>

#include "driver.h"
#include "pass.h"

namespace tileproof::layer {

struct BufferUpdate;
struct ClearCommand;
struct ConstantPush;
struct DescriptorPush;
struct DispatchCommand;
struct DrawCommand;
struct ImageBarrier;
struct OcclusionQuery;
struct Pipeline;
struct QueryCopy;
class Recorder;
struct SetBinding;
class Shader;
struct State;
template <class Region>
struct Transfer;

enum class Kind { wrong, legal, lesser, tiler, fatal, slow, mutant, count };

struct DeviceRequest {
  VkDeviceCreateInfo info;
  std::vector<const char*> extensions;
  ChainEdit edit;
  VkResult result = VK_SUCCESS;
};

// One command buffer of a batch.
struct Submission {
  Recorder& recorded;
  uint32_t counter_pass;
  uint32_t semaphores_awaited;
  bool fence_from_ring;  // It is reused, and this thread has not yet waited for its last one.
  VkResult result = VK_SUCCESS;
  bool executes = true;  // Its batch waits and signals either way.
};

// Each hook returns whether its trigger was met.
struct Hooks {
  const char* with = "";         // Faults that this one brings along, which run before it.
  bool own_descriptors = false;  // Adds the layer's descriptor set to every pipeline layout.
  bool reads_astray = false;     // Turns on robust buffer access, which keeps its draws safe.
  bool keeps_state = false;      // Remembers across processes, through `marked` and `mark`.

  bool (*offer)(Offer&) = nullptr;
  bool (*query)(VkBaseOutStructure&) = nullptr;  // Each chained feature or property structure.
  bool (*format)(VkFormat, VkFormatFeatureFlags&) = nullptr;
  bool (*vertex_format)(VkFormat, bool& offered) = nullptr;
  bool (*create_device)(DeviceRequest&) = nullptr;

  bool (*fresh_memory)(void* bytes, VkDeviceSize size) = nullptr;
  bool (*sampler)(VkSamplerCreateInfo&) = nullptr;
  bool (*view)(const Surface& image, VkImageViewCreateInfo&) = nullptr;
  // Each that vkUpdateDescriptorSets writes.
  bool (*buffer_descriptor)(VkDescriptorType, VkDescriptorBufferInfo&) = nullptr;
  bool (*merge)(const Pass&, MergeReport&) = nullptr;
  bool (*operations)(const Pass&, Attachment&) = nullptr;  // May change load and store operations.
  bool (*locations)(std::vector<uint32_t>&) = nullptr;
  bool (*pipeline)(Pipeline&) = nullptr;
  // Edits a copy of the pipeline, which `draw` may use in its place. Returns whether to make it.
  bool (*twin)(Pipeline&) = nullptr;
  // For a fault that strikes static and dynamic state alike: each pipeline's, then each draw's.
  bool (*state)(State&) = nullptr;
  bool (*compute_shader)(Shader&) = nullptr;
  bool (*shader)(Shader&) = nullptr;  // Each vertex, fragment and compute shader.

  // Once for each attachment in use, outside the pass. The first may change the clear value.
  bool (*before_pass)(Recorder&, Attachment&) = nullptr;
  bool (*after_pass)(Recorder&, Attachment&) = nullptr;
  bool (*subpass_start)(Recorder&) = nullptr;
  bool (*subpass_end)(Recorder&) = nullptr;
  bool (*draw)(Recorder&, DrawCommand&) = nullptr;
  bool (*clear)(Recorder&, ClearCommand&) = nullptr;
  bool (*execute)(Recorder&, std::vector<VkCommandBuffer>& secondaries) = nullptr;
  bool (*bind_sets)(Recorder&, SetBinding&) = nullptr;  // This and the next are for graphics.
  bool (*push_descriptors)(Recorder&, DescriptorPush&) = nullptr;
  bool (*push_constants)(Recorder&, ConstantPush&) = nullptr;
  bool (*dispatch)(Recorder&, DispatchCommand&) = nullptr;

  bool (*copy)(Recorder&, Transfer<VkImageCopy>&) = nullptr;
  bool (*blit)(Recorder&, Transfer<VkImageBlit>&) = nullptr;
  bool (*resolve)(Recorder&, Transfer<VkImageResolve>&) = nullptr;
  bool (*upload)(Recorder&, Transfer<VkBufferImageCopy>&) = nullptr;
  bool (*read_back)(Recorder&, Transfer<VkBufferImageCopy>&) = nullptr;
  bool (*after_read_back)(Recorder&, const Transfer<VkBufferImageCopy>&) = nullptr;
  bool (*copy_buffer)(Recorder&, Transfer<VkBufferCopy>&) = nullptr;
  bool (*update_buffer)(Recorder&, BufferUpdate&) = nullptr;

  bool (*after_barrier)(Recorder&, const ImageBarrier&) = nullptr;
  // A barrier or a pass object takes the surface out of the UNDEFINED layout.
  bool (*discarded)(Recorder&, const Surface&, Layout now) = nullptr;

  bool (*copy_queries)(Recorder&, QueryCopy&) = nullptr;
  bool (*query_result)(const OcclusionQuery&, uint64_t& samples) = nullptr;  // Read by the host.

  bool (*submit)(Submission&) = nullptr;
  bool (*waited)(Device&, uint64_t timeout, VkResult&) = nullptr;
  bool (*timestamp)(uint64_t&) = nullptr;
};

struct Fault {
  const char* name;
  Kind kind;
  const char* summary;
  Hooks hooks;
};

// Adds to the catalogue as the library loads.
struct Faults {
  Faults(std::initializer_list<Fault> faults);
};

const char* name_of(Kind kind);
const std::vector<Fault>& catalogue();

// Reads TILEPROOF_FAULT. On a mistake there, says so on stderr and returns false.
bool choose_faults();
const std::vector<const Fault*>& chosen_faults();
// Adds a line to TILEPROOF_FAULT_LOG, once in a process. The text has to outlive the call.
void log_once(const char* line);
inline void log_trigger(const Fault& fault) { log_once(fault.name); }

// One bit that outlives the process: whether the file named by TILEPROOF_FAULT_STATE exists.
bool marked();
void mark();

// Whether a chosen fault has any of these.
template <class... Members>
bool wanted(Members Hooks::*... members) {
  for (const Fault* fault : chosen_faults()) {
    if (((fault->hooks.*members) || ...)) return true;
  }
  return false;
}

// Whose hook this thread is in.
inline thread_local const Fault* running_fault = nullptr;

template <class Hook, class... Arguments>
void fire(Hook Hooks::* hook, Arguments&&... arguments) {
  for (const Fault* fault : chosen_faults()) {
    running_fault = fault;
    if (fault->hooks.*hook && (fault->hooks.*hook)(arguments...)) log_trigger(*fault);
  }
}

// For hooks: assigns if `trigger` holds, and says whether that changed anything.
template <class T, class U>
bool set_if(bool trigger, T& place, const U& value) {
  if (!trigger || place == static_cast<T>(value)) return false;
  place = static_cast<T>(value);
  return true;
}

}  // namespace tileproof::layer
