#pragma once

#include <deque>
#include <optional>
#include <span>

#include "gpu/device.h"

namespace tileproof::gpu {

// The first memory type that has all of `required`, and `preferred` too if one does.
std::optional<uint32_t> find_memory_type(const Capabilities& capabilities, uint32_t allowed_types,
                                         VkMemoryPropertyFlags required,
                                         VkMemoryPropertyFlags preferred = 0);
Handle<VkDeviceMemory> allocate(const Device& device, uint32_t type, VkDeviceSize bytes);

inline constexpr VkDeviceSize kBlockBytes = VkDeviceSize{8} << 20;

struct MemoryBlock {
  Handle<VkDeviceMemory> memory;
  uint32_t type = 0;
  VkDeviceSize size = 0;
  VkDeviceSize used = 0;
  Handle<VkBuffer> buffer;
  uint8_t* mapped = nullptr;
  VkDeviceSize flushed = 0;

  std::optional<VkDeviceSize> take(VkDeviceSize bytes, VkDeviceSize alignment);
};

// Memory for one frame's images, used again by the next: allocating is slow on real drivers.
class ImageArena {
 public:
  explicit ImageArena(const Device& device) : device_(device) {}

  // Gives all the images the same memory.
  void bind(std::span<const VkImage> images, const VkMemoryRequirements& needs);
  void reset();

 private:
  const Device& device_;
  std::deque<MemoryBlock> blocks_;
  VkDeviceSize first_block_ = kBlockBytes;
  VkDeviceSize wanted_ = 0;  // By this frame.
  int small_frames_ = 0;     // In a row.
};

struct HostSpan {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize size = 0;
  uint8_t* data = nullptr;
  VkDeviceMemory memory = VK_NULL_HANDLE;

  bool operator==(const HostSpan&) const = default;
};

// Likewise for mapped buffers, which need not be coherent.
class HostArena {
 public:
  // To the largest that nonCoherentAtomSize and the buffer offset alignments may be.
  static constexpr VkDeviceSize kAlignment = 256;
  static constexpr VkDeviceSize aligned(VkDeviceSize bytes) {
    return (bytes + kAlignment - 1) / kAlignment * kAlignment;
  }

  HostArena(const Device& device, VkMemoryPropertyFlags preferred, VkDeviceSize least_block)
      : device_(device), preferred_(preferred), least_block_(least_block) {}

  HostSpan take(VkDeviceSize bytes);
  HostSpan copy_of(const void* data, VkDeviceSize bytes);
  // Only what was taken since the last time, as the device may be writing to the rest.
  void flush();
  void flush(const HostSpan& span) const;
  void invalidate(const HostSpan& span) const;
  void reset();

 private:
  void add_block(VkDeviceSize bytes);

  const Device& device_;
  VkMemoryPropertyFlags preferred_;
  VkDeviceSize least_block_;
  int idle_frames_ = 0;  // Of the last block.
  std::deque<MemoryBlock> blocks_;
};

}  // namespace tileproof::gpu
