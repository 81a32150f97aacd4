// A fault is a name, a kind, a sentence and a few hooks. The files in faults/ list them by topic.
#pragma once

#include <initializer_list>
#include <vector>

#include "driver.h"
#include "pass.h"

namespace tileproof::layer {

struct Pipeline;
class Recorder;
struct ClearCommand;
struct DrawCommand;

enum class Kind { wrong, legal, lesser, tiler, fatal, slow };

struct DeviceRequest {
  VkDeviceCreateInfo info;
  std::vector<const char*> extensions;
  ChainEdit edit;
  VkResult result = VK_SUCCESS;
};

struct Submission {
  Recorder& recorded;
  uint32_t counter_pass;
  VkResult result = VK_SUCCESS;
  bool executes = true;  // If not, its batch only waits and signals.
};

// Each hook returns whether its trigger was met.
struct Hooks {
  const char* with = "";         // Faults that this one brings along, which run before it.
  bool own_descriptors = false;  // Adds the layer's descriptor set to every pipeline layout.
  bool keeps_state = false;      // Remembers across processes, through `marked` and `mark`.

  bool (*offer)(Offer&) = nullptr;
  bool (*query)(VkBaseOutStructure&) = nullptr;  // Each chained feature or property structure.
  bool (*format)(VkFormat, VkFormatFeatureFlags&) = nullptr;
  bool (*create_device)(DeviceRequest&) = nullptr;

  bool (*fresh_memory)(void* bytes, VkDeviceSize size) = nullptr;
  bool (*sampler)(VkSamplerCreateInfo&) = nullptr;
  bool (*merge)(const Pass&, MergeReport&) = nullptr;
  bool (*operations)(Attachment&) = nullptr;  // May change load and store operations.
  bool (*locations)(std::vector<uint32_t>&) = nullptr;
  bool (*pipeline)(Pipeline&) = nullptr;
  // Edits a copy of the pipeline, which `draw` may use in its place. Returns whether to make it.
  bool (*twin)(Pipeline&) = nullptr;

  // Once for each attachment, outside the pass. The first may change the clear value.
  bool (*before_pass)(Recorder&, Attachment&) = nullptr;
  bool (*after_pass)(Recorder&, Attachment&) = nullptr;
  bool (*subpass_start)(Recorder&) = nullptr;
  bool (*subpass_end)(Recorder&) = nullptr;
  bool (*draw)(Recorder&, DrawCommand&) = nullptr;
  bool (*push_constants)(Recorder&, bool& happens) = nullptr;
  bool (*clear)(Recorder&, ClearCommand&) = nullptr;
  bool (*resolve)(VkImageResolve&) = nullptr;
  bool (*blit)(VkFilter&) = nullptr;
  bool (*blit_region)(VkImageBlit&) = nullptr;
  bool (*discarded)(Recorder&, const Surface&, VkImageLayout) = nullptr;  // From UNDEFINED.
  bool (*before_read_back)(const VkBufferImageCopy&, bool& happens) = nullptr;
  bool (*read_back)(Recorder&, const Surface&, VkBuffer, const VkBufferImageCopy&) = nullptr;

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
void log_trigger(const Fault& fault);

// One bit that outlives the process: whether the file named by TILEPROOF_FAULT_STATE exists.
bool marked();
void mark();

template <class Member>
bool wanted(Member Hooks::* member) {
  for (const Fault* fault : chosen_faults()) {
    if (fault->hooks.*member) return true;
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
