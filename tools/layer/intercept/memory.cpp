// Memory and what is bound to it, with simulated types on top of one of the driver's.
#include <sys/mman.h>

#include <cstring>
#include <mutex>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

struct Allocation {
  VkDeviceSize size = 0;
  VkMemoryPropertyFlags simulated_flags = 0;
  bool committed = false;
  // Non-coherent memory: the application maps `cache`, which meets `bytes` only when told to.
  char* cache = nullptr;
  char* bytes = nullptr;

  bool lazy() const { return simulated_flags & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT; }
};

struct Placement {
  VkImage image;
  VkDeviceMemory memory;
  VkDeviceSize begin;
  VkDeviceSize end;
};

Registry<Allocation> allocations;
std::mutex placements_mutex;
std::vector<Placement> placements;  // Of the living images.

void offer_types(const Device& device, VkImage image, VkMemoryRequirements& needs) {
  const auto& types = device.offer.memory_types;
  if (types.empty()) return;
  const bool transient = image && surface_of(image).transient();
  needs.memoryTypeBits = 0;
  for (size_t i = 0; i < types.size(); ++i) {
    if (transient || !(types[i] & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT)) {
      needs.memoryTypeBits |= 1U << i;
    }
  }
}

void image_needs(VkDevice handle, VkImage image, VkMemoryRequirements* out) {
  device_of(handle).GetImageMemoryRequirements(handle, image, out);
  offer_types(device_of(handle), image, *out);
}

void image_needs2(VkDevice handle, const VkImageMemoryRequirementsInfo2* info,
                  VkMemoryRequirements2* out) {
  device_of(handle).GetImageMemoryRequirements2(handle, info, out);
  offer_types(device_of(handle), info->image, out->memoryRequirements);
}

void buffer_needs(VkDevice handle, VkBuffer buffer, VkMemoryRequirements* out) {
  device_of(handle).GetBufferMemoryRequirements(handle, buffer, out);
  offer_types(device_of(handle), VK_NULL_HANDLE, *out);
}

void buffer_needs2(VkDevice handle, const VkBufferMemoryRequirementsInfo2* info,
                   VkMemoryRequirements2* out) {
  device_of(handle).GetBufferMemoryRequirements2(handle, info, out);
  offer_types(device_of(handle), VK_NULL_HANDLE, out->memoryRequirements);
}

VkResult allocate(VkDevice handle, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* out) {
  const Device& device = device_of(handle);
  VkMemoryAllocateInfo edited = *info;
  Allocation allocation{info->allocationSize};
  if (!device.offer.memory_types.empty()) {
    allocation.simulated_flags = device.offer.memory_types[info->memoryTypeIndex];
    edited.memoryTypeIndex = device.host_memory_type;
  }
  if (const VkResult result = device.AllocateMemory(handle, &edited, allocator, out)) return result;

  const bool cached = (allocation.simulated_flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) &&
                      !(allocation.simulated_flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  void* bytes = nullptr;
  if (wanted(&Hooks::fresh_memory) && edited.memoryTypeIndex == device.host_memory_type) {
    must(device.MapMemory(handle, *out, 0, VK_WHOLE_SIZE, 0, &bytes));
    fire(&Hooks::fresh_memory, bytes, allocation.size);
    device.UnmapMemory(handle, *out);
  }
  if (cached) {
    must(device.MapMemory(handle, *out, 0, VK_WHOLE_SIZE, 0, &bytes));
    void* cache =
        mmap(nullptr, allocation.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(cache == MAP_FAILED ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS);
    allocation.bytes = static_cast<char*>(bytes);
    allocation.cache = static_cast<char*>(cache);
  }
  allocations[*out] = allocation;
  return VK_SUCCESS;
}

void free_memory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  if (const Allocation& freed = allocations[memory]; freed.cache) munmap(freed.cache, freed.size);
  allocations.erase(memory);
  device_of(handle).FreeMemory(handle, memory, allocator);
}

VkResult map(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
             VkMemoryMapFlags flags, void** out) {
  char* cache = allocations[memory].cache;
  if (!cache) return device_of(handle).MapMemory(handle, memory, offset, size, flags, out);
  *out = cache + offset;
  return VK_SUCCESS;
}

void unmap(VkDevice handle, VkDeviceMemory memory) {
  if (!allocations[memory].cache) device_of(handle).UnmapMemory(handle, memory);
}

template <bool to_device>
VkResult synchronise(VkDevice handle, uint32_t count, const VkMappedMemoryRange* ranges) {
  for (uint32_t i = 0; i < count; ++i) {
    const Allocation& allocation = allocations[ranges[i].memory];
    if (!allocation.cache) continue;
    const VkDeviceSize rest = allocation.size - ranges[i].offset;
    char* cache = allocation.cache + ranges[i].offset;
    char* bytes = allocation.bytes + ranges[i].offset;
    std::memcpy(to_device ? bytes : cache, to_device ? cache : bytes,
                ranges[i].size < rest ? ranges[i].size : rest);
  }
  const Device& device = device_of(handle);
  return to_device ? device.FlushMappedMemoryRanges(handle, count, ranges)
                   : device.InvalidateMappedMemoryRanges(handle, count, ranges);
}

void note_binding(const Device& device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  Surface& surface = surface_of(image);
  if (allocations[memory].lazy()) surface.lazy_memory = memory;
  VkMemoryRequirements needs;
  device.GetImageMemoryRequirements(device.handle, image, &needs);
  const std::lock_guard lock(placements_mutex);
  for (const Placement& other : placements) {
    surface.aliases |=
        other.memory == memory && other.begin < offset + needs.size && offset < other.end;
  }
  placements.push_back({image, memory, offset, offset + needs.size});
}

VkResult bind(VkDevice handle, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  note_binding(device_of(handle), image, memory, offset);
  return device_of(handle).BindImageMemory(handle, image, memory, offset);
}

VkResult bind2(VkDevice handle, uint32_t count, const VkBindImageMemoryInfo* infos) {
  for (const VkBindImageMemoryInfo& info : std::span(infos, count)) {
    note_binding(device_of(handle), info.image, info.memory, info.memoryOffset);
  }
  return device_of(handle).BindImageMemory2(handle, count, infos);
}

void destroy_image(VkDevice handle, VkImage image, const VkAllocationCallbacks* allocator) {
  {
    const std::lock_guard lock(placements_mutex);
    std::erase_if(placements, [&](const Placement& placed) { return placed.image == image; });
  }
  device_of(handle).DestroyImage(handle, image, allocator);
}

void get_commitment(VkDevice handle, VkDeviceMemory memory, VkDeviceSize* out) {
  const Allocation& allocation = allocations[memory];
  if (!allocation.lazy()) return device_of(handle).GetDeviceMemoryCommitment(handle, memory, out);
  *out = allocation.committed ? allocation.size : 0;
}

const Intercepts intercepts{
    {"vkGetImageMemoryRequirements", image_needs},
    {"vkGetImageMemoryRequirements2", image_needs2},
    {"vkGetBufferMemoryRequirements", buffer_needs},
    {"vkGetBufferMemoryRequirements2", buffer_needs2},
    {"vkAllocateMemory", allocate},
    {"vkFreeMemory", free_memory},
    {"vkMapMemory", map},
    {"vkUnmapMemory", unmap},
    {"vkFlushMappedMemoryRanges", synchronise<true>},
    {"vkInvalidateMappedMemoryRanges", synchronise<false>},
    {"vkBindImageMemory", bind},
    {"vkBindImageMemory2", bind2},
    {"vkDestroyImage", destroy_image},
    {"vkGetDeviceMemoryCommitment", get_commitment},
};

}  // namespace

void commit_lazy_memory(VkDeviceMemory memory) { allocations[memory].committed = true; }

}  // namespace tileproof::layer
