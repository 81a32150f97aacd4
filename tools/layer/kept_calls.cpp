#include "kept_calls.h"

#include <cstdio>
#include <cstdlib>

namespace tileproof::layer {

const void* Copies::of_bytes(const void* bytes, size_t size) {
  if (!bytes || size == 0) return nullptr;
  const auto* first = static_cast<const char*>(bytes);
  return blocks_.emplace_back(first, first + size).data();
}

void Copies::keep_writes(const VkWriteDescriptorSet*& writes, uint32_t count) {
  VkWriteDescriptorSet* write = keep(writes, count);
  // Vulkan lets the two pointers that a type does not use dangle.
  for (uint32_t i = 0; i < count; ++i, ++write) {
    if (describes_buffer(write->descriptorType)) {
      keep(write->pBufferInfo, write->descriptorCount);
    } else if (describes_texels(write->descriptorType)) {
      keep(write->pTexelBufferView, write->descriptorCount);
    } else {
      keep(write->pImageInfo, write->descriptorCount);
    }
  }
}

void Copies::refuse_chain(const void* chain) {
  if (chain) cannot_keep("a command with a pNext chain");
}

void cannot_keep(const char* what) {
  std::fprintf(stderr, "tileproof fault layer: it cannot keep %s for later\n", what);
  std::abort();
}

bool describes_buffer(VkDescriptorType type) {
  return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
         type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

bool describes_texels(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

}  // namespace tileproof::layer
