#include "gpu/frame_resources.h"

#include "plan/validate.h"

namespace tileproof::gpu {
namespace {

constexpr uint32_t kSetsInPool = 256;

Handle<VkSampler> make_sampler(const Device& device, VkFilter filter) {
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter,
                                 .minFilter = filter,
                                 .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                 .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                 .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
  return TILEPROOF_CREATE(device, Sampler, info);
}

// With room for the largest sets that a valid plan can have, so that it never runs out.
Handle<VkDescriptorPool> make_descriptor_pool(const Device& device) {
  constexpr uint32_t kInputs = limits::kColourAttachments + 1;
  const std::array<VkDescriptorPoolSize, 3> sizes{
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kSetsInPool},
       {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, (kInputs + limits::kTextures) * kSetsInPool},
       {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, kInputs * kSetsInPool}}};
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = kSetsInPool,
                                        .poolSizeCount = count_of(sizes),
                                        .pPoolSizes = sizes.data()};
  return TILEPROOF_CREATE(device, DescriptorPool, info);
}

}  // namespace

FrameResources::FrameResources(const Device& device, VkCommandPoolCreateFlags pool_flags)
    : images(device),
      uploads(device, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT),
      downloads(device, VK_MEMORY_PROPERTY_HOST_CACHED_BIT),
      commands(device, pool_flags),
      device_(device),
      nearest_(make_sampler(device, VK_FILTER_NEAREST)),
      linear_(make_sampler(device, VK_FILTER_LINEAR)) {}

void FrameResources::reset() {
  images.reset();
  uploads.reset();
  meshes.clear();
  downloads.reset();
  for (const auto& pool : descriptor_pools_) device_.vk.ResetDescriptorPool(device_, pool, 0);
  sets_ = 0;
}

VkDescriptorSet FrameResources::allocate_set(const Handle<VkDescriptorSetLayout>& layout) {
  const size_t pool = sets_++ / kSetsInPool;
  if (pool == descriptor_pools_.size()) descriptor_pools_.push_back(make_descriptor_pool(device_));
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               nullptr, descriptor_pools_[pool], 1,
                                               layout.address()};
  VkDescriptorSet set = VK_NULL_HANDLE;
  device_.vk.AllocateDescriptorSets(device_, &allocation, &set);
  return set;
}

}  // namespace tileproof::gpu
