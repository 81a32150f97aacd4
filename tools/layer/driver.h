// The next layer or the driver, and small tools for Vulkan's structures.
#pragma once

#include <registry/commands.h>
#include <vulkan/vulkan_core.h>

#include <vector>

namespace tileproof::layer {

// A version of Vulkan, or else an extension, that brings a command or a structure.
struct Provider {
  uint32_t version;
  const char* extension;
};

// What a physical device says of itself, once the faults have edited it.
struct Offer {
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceFeatures features;
  std::vector<VkExtensionProperties> extensions;
  std::vector<VkMemoryPropertyFlags> memory_types;  // Empty: the driver's own.
  bool timestamps = true;

  bool has(const char* extension) const;
  bool has(Provider provider) const;
  void add(const char* extension);
  void hide(const char* extension);
};

struct DeviceCommands {
#define TILEPROOF_MEMBER(name) PFN_vk##name name = nullptr;
  TILEPROOF_DEVICE_COMMANDS(TILEPROOF_MEMBER)
#undef TILEPROOF_MEMBER
};

// Its own commands go down the chain.
struct Device : DeviceCommands {
  DeviceCommands followed;  // These go through the layer first.
  PFN_vkGetDeviceProcAddr GetDeviceProcAddr = nullptr;
  VkDevice handle = VK_NULL_HANDLE;
  Offer offer;
  uint32_t host_memory_type = 0;  // The driver's; it backs all simulated types and scratch space.
  VkDescriptorSetLayout own_set_layout = VK_NULL_HANDLE;
  bool separate_layouts = false;  // Depth and stencil may each have their own.
  bool lost = false;
  bool hung = false;
  bool profiling_lock = false;
  int64_t submitted_at = 0;  // In nanoseconds; 0 once the work was waited for.
};

// Ends the process if one of the layer's own calls fails: going on would fake a result.
void must(VkResult result);

int64_t nanoseconds_now();

template <class T>
T* find_in_chain(const void* chain, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain));
  while (link && link->sType != type) link = link->pNext;
  return reinterpret_cast<T*>(link);
}

template <class T>
T* as(VkBaseOutStructure& link, VkStructureType type) {
  return link.sType == type ? reinterpret_cast<T*>(&link) : nullptr;
}

// Changes to the application's structures that last for one call down the chain. A chain may hold
// structures of unknown size, so it cannot be copied.
class ChainEdit {
 public:
  ChainEdit() = default;
  ChainEdit(const ChainEdit&) = delete;
  ChainEdit& operator=(const ChainEdit&) = delete;
  ~ChainEdit() {
    for (auto old = links_.rbegin(); old != links_.rend(); ++old) *old->place = old->value;
    for (auto old = words_.rbegin(); old != words_.rend(); ++old) *old->place = old->value;
  }

  void unlink(const void* owner, VkStructureType type) {
    auto* link = static_cast<VkBaseOutStructure*>(const_cast<void*>(owner));
    while (link->pNext && link->pNext->sType != type) link = link->pNext;
    if (!link->pNext) return;
    links_.push_back({&link->pNext, link->pNext});
    link->pNext = link->pNext->pNext;
  }

  void set(const uint32_t& place, uint32_t value) {
    if (place == value) return;
    words_.push_back({const_cast<uint32_t*>(&place), place});
    *words_.back().place = value;
  }

  void enable(VkBool32& flag) { set(flag, VK_TRUE); }

 private:
  struct Link {
    VkBaseOutStructure** place;
    VkBaseOutStructure* value;
  };
  struct Word {
    uint32_t* place;
    uint32_t value;
  };
  std::vector<Link> links_;
  std::vector<Word> words_;
};

// Vulkan's two-call idiom, from the answering side.
template <class T>
VkResult enumerate(const std::vector<T>& all, uint32_t* count, T* out) {
  if (!out || *count > all.size()) *count = all.size();
  for (uint32_t i = 0; out && i < *count; ++i) out[i] = all[i];
  return *count < all.size() ? VK_INCOMPLETE : VK_SUCCESS;
}

}  // namespace tileproof::layer
