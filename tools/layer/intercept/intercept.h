// What the files that stand between the application and the driver share.
#pragma once

#include <pthread.h>

#include <map>

#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {

// A simulated command exists whenever its extension is offered, even where the driver lacks it.
enum class Origin { driver, simulated };

// A command that the layer answers. Its aliases get the same function.
struct Intercept {
  template <class Function>
  Intercept(const char* core_name, Function* answer, Origin from = Origin::driver)
      : name(core_name), function(reinterpret_cast<PFN_vkVoidFunction>(answer)), origin(from) {}

  const char* name;
  PFN_vkVoidFunction function;
  Origin origin;
};

struct Intercepts {
  Intercepts(std::initializer_list<Intercept> intercepts);
};

// What the layer knows of each handle, for any thread. A new object replaces the entry of a
// destroyed one that had the same handle.
template <class T>
class Registry {
 public:
  T& operator[](const void* handle) {
    pthread_mutex_lock(&mutex_);
    T& entry = entries_[handle];
    pthread_mutex_unlock(&mutex_);
    return entry;
  }

  void erase(const void* handle) {
    pthread_mutex_lock(&mutex_);
    entries_.erase(handle);
    pthread_mutex_unlock(&mutex_);
  }

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  std::map<const void*, T> entries_;
};

struct Instance {
#define TILEPROOF_MEMBER(name) PFN_vk##name name = nullptr;
  TILEPROOF_INSTANCE_COMMANDS(TILEPROOF_MEMBER)
#undef TILEPROOF_MEMBER
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
  VkInstance handle = VK_NULL_HANDLE;
};

Instance& instance_of(const void* instance_or_physical_device);
Device& device_of(const void* device_queue_or_command_buffer);
Recorder& recorder_of(VkCommandBuffer commands);
Surface& surface_of(const void* image_or_view);
Pass& pass_of(VkRenderPass pass);
BoundPipeline& pipeline_of(VkPipeline pipeline);

Pass pass_begun_by(const VkRenderPassBeginInfo& info);
bool renders_to_single_sampled(const void* chain);
VkImageUsageFlags usage_for_driver(VkImageUsageFlags usage);  // With what the faults need.
size_t bytes_read_by(VkDescriptorUpdateTemplate with);

// Whether the commands of a pass's secondaries are recorded into the primary.
bool inlines_secondaries();
// If so, this stands before each command of a command buffer. Null for any other command.
PFN_vkVoidFunction deferring_command(const char* core_name);

Offer drivers_offer(VkPhysicalDevice physical_device);
Offer offer_of(VkPhysicalDevice physical_device);
uint32_t host_memory_type(VkPhysicalDevice physical_device);
bool asks_for_hidden_features(const VkDeviceCreateInfo& info, const Offer& offer);
void unlink_simulated_features(DeviceRequest& request, const Offer& driver);
void commit_lazy_memory(VkDeviceMemory memory);

// Performance queries: what a command buffer does to them happens as it is submitted.
void forget_counter_commands(VkCommandBuffer commands);
void run_counter_commands(Submission& submission);

}  // namespace tileproof::layer
