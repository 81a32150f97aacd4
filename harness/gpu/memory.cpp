#include "gpu/memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/errors.h"

namespace tileproof::gpu {
namespace {

constexpr int kMostSmallFrames = 16;

// Those that an unusually large frame needed, and the last frame did not.
void drop_idle_blocks(std::deque<MemoryBlock>& blocks) {
  while (blocks.size() > 1 && blocks.back().used == 0) blocks.pop_back();
}

void reset_blocks(std::deque<MemoryBlock>& blocks) {
  for (MemoryBlock& block : blocks) block.used = block.flushed = 0;
}

VkMappedMemoryRange range_of(const HostSpan& span) {
  return {VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, span.memory, span.offset,
          HostArena::aligned(span.size)};
}

}  // namespace

std::optional<uint32_t> find_memory_type(const Capabilities& capabilities, uint32_t allowed_types,
                                         VkMemoryPropertyFlags required,
                                         VkMemoryPropertyFlags preferred) {
  for (const VkMemoryPropertyFlags wanted : {required | preferred, required}) {
    for (uint32_t type = 0; type < capabilities.memory.memoryTypeCount; ++type) {
      const VkMemoryPropertyFlags flags = capabilities.memory.memoryTypes[type].propertyFlags;
      if (((allowed_types >> type) & 1) && (flags & wanted) == wanted) return type;
    }
  }
  return std::nullopt;
}

Handle<VkDeviceMemory> allocate(const Device& device, uint32_t type, VkDeviceSize bytes) {
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, bytes, type};
  return create(device, device.vk.AllocateMemory, device.vk.FreeMemory, info);
}

std::optional<VkDeviceSize> MemoryBlock::take(VkDeviceSize bytes, VkDeviceSize alignment) {
  const VkDeviceSize offset = (used + alignment - 1) / alignment * alignment;
  if (offset + bytes > size) return std::nullopt;
  used = offset + bytes;
  return offset;
}

void ImageArena::bind(std::span<const VkImage> images, const VkMemoryRequirements& needs) {
  const auto type = find_memory_type(device_.capabilities, needs.memoryTypeBits, 0,
                                     VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (!type) throw DriverError("an image allows no memory type", "vkGetImageMemoryRequirements");
  wanted_ += needs.size + needs.alignment;
  for (size_t i = 0;; ++i) {
    if (i == blocks_.size()) {
      const VkDeviceSize size = std::max(needs.size, i == 0 ? first_block_ : kBlockBytes);
      blocks_.push_back({allocate(device_, *type, size), *type, size});
    }
    if (blocks_[i].type != *type) continue;
    if (const auto offset = blocks_[i].take(needs.size, needs.alignment)) {
      for (VkImage image : images)
        device_.vk.BindImageMemory(device_, image, blocks_[i].memory, *offset);
      return;
    }
  }
}

// Large frames of several shapes take turns, so they get one block that serves them all. It goes
// once small frames have done without it for a while.
void ImageArena::reset() {
  const bool was_small = wanted_ <= kBlockBytes;
  small_frames_ = was_small ? small_frames_ + 1 : 0;
  if (wanted_ > first_block_ || (small_frames_ > kMostSmallFrames && first_block_ > kBlockBytes)) {
    first_block_ = std::max(wanted_, kBlockBytes);
    blocks_.clear();
  }
  wanted_ = 0;
  drop_idle_blocks(blocks_);
  reset_blocks(blocks_);
}

void HostArena::add_block(VkDeviceSize bytes) {
  MemoryBlock block{.size = std::max(aligned(bytes), least_block_)};
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = block.size,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
               VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
  block.buffer = TILEPROOF_CREATE(device_, Buffer, info);
  VkMemoryRequirements needs{};
  device_.vk.GetBufferMemoryRequirements(device_, block.buffer, &needs);
  const auto type = find_memory_type(device_.capabilities, needs.memoryTypeBits,
                                     VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, preferred_);
  if (!type)
    throw DriverError("a buffer allows no host-visible memory type",
                      "vkGetBufferMemoryRequirements");
  block.memory = allocate(device_, *type, needs.size);
  device_.vk.BindBufferMemory(device_, block.buffer, block.memory, 0);
  void* mapped = nullptr;
  device_.vk.MapMemory(device_, block.memory, 0, VK_WHOLE_SIZE, 0, &mapped);
  block.mapped = static_cast<uint8_t*>(mapped);
  blocks_.push_back(std::move(block));
}

HostSpan HostArena::take(VkDeviceSize bytes) {
  for (size_t i = 0;; ++i) {
    if (i == blocks_.size()) add_block(bytes);
    if (const auto offset = blocks_[i].take(bytes, kAlignment)) {
      return {blocks_[i].buffer, *offset, bytes, blocks_[i].mapped + *offset, blocks_[i].memory};
    }
  }
}

HostSpan HostArena::copy_of(const void* data, VkDeviceSize bytes) {
  const HostSpan span = take(bytes);
  std::memcpy(span.data, data, bytes);
  return span;
}

void HostArena::flush() {
  for (MemoryBlock& block : blocks_) {
    const VkDeviceSize first = std::exchange(block.flushed, aligned(block.used));
    flush({.offset = first, .size = block.flushed - first, .memory = block.memory});
  }
}

void HostArena::flush(const HostSpan& span) const {
  const VkMappedMemoryRange range = range_of(span);
  if (span.size > 0) device_.vk.FlushMappedMemoryRanges(device_, 1, &range);
}

void HostArena::invalidate(const HostSpan& span) const {
  const VkMappedMemoryRange range = range_of(span);
  if (span.size > 0) device_.vk.InvalidateMappedMemoryRanges(device_, 1, &range);
}

// Large and small frames take turns, so the blocks stay for a while.
void HostArena::reset() {
  const bool has_idle_block = blocks_.size() > 1 && blocks_.back().used == 0;
  idle_frames_ = has_idle_block ? idle_frames_ + 1 : 0;
  if (idle_frames_ > kMostSmallFrames) drop_idle_blocks(blocks_);
  reset_blocks(blocks_);
}

}  // namespace tileproof::gpu
