#include "gpu/frame_resources.h"

#include "gpu/translate.h"
#include "plan/validate.h"

namespace tileproof::gpu {
namespace {

constexpr uint32_t kSetsInPool = 256;

Handle<VkSampler> make_sampler(const Device& device, const Texture& texture) {
  const VkSamplerAddressMode outside = texture.has_border ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER
                                       : texture.repeats  ? VK_SAMPLER_ADDRESS_MODE_REPEAT
                                                          : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
  const bool has_levels = texture.kind == TextureKind::mipmapped;
  const VkSamplerCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = to_vulkan(texture.filter),
      .minFilter = to_vulkan(texture.filter),
      .mipmapMode = has_levels && texture.between_levels == Filter::linear
                        ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                        : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = outside,
      .addressModeV = outside,
      .addressModeW = outside,
      .compareEnable = texture.compare.has_value(),
      .compareOp = to_vulkan(texture.compare.value_or(Compare::never)),
      .maxLod = has_levels ? VK_LOD_CLAMP_NONE : 0,
      .borderColor = texture.has_border ? VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE : VkBorderColor{}};
  return TILEPROOF_CREATE(device, Sampler, info);
}

// With room for the largest sets that a valid plan can have, so that it never runs out.
Handle<VkDescriptorPool> make_descriptor_pool(const Device& device) {
  constexpr uint32_t kInputs = limits::kColourAttachments + 1;
  const std::array<VkDescriptorPoolSize, 9> sizes{
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * kSetsInPool},
       {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, kSetsInPool},
       {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kSetsInPool},
       {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, limits::kTextures * kSetsInPool},
       {VK_DESCRIPTOR_TYPE_SAMPLER, limits::kTextures * kSetsInPool},
       {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 2 * kSetsInPool},
       {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, kSetsInPool},
       {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, (kInputs + limits::kTextures) * kSetsInPool},
       {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, kInputs * kSetsInPool}}};
  const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = kSetsInPool,
                                        .poolSizeCount = count_of(sizes),
                                        .pPoolSizes = sizes.data()};
  return TILEPROOF_CREATE(device, DescriptorPool, info);
}

}  // namespace

FrameResources::FrameResources(const Device& device, VkCommandPoolCreateFlags pool_flags,
                               VkDeviceSize least_host_block)
    : images(device),
      uploads(device, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, least_host_block),
      downloads(device, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, least_host_block),
      commands(device, pool_flags),
      device_(device) {}

void FrameResources::reset() {
  images.reset();
  uploads.reset();
  spare_ = {};
  downloads.reset();
  for (const auto& pool : descriptor_pools_) device_.vk.ResetDescriptorPool(device_, pool, 0);
  sets_ = 0;
}

const CommandPool& FrameResources::pool_of_thread(size_t number) {
  while (thread_pools_.size() <= number)
    thread_pools_.emplace_back(device_, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT);
  return thread_pools_[number];
}

VkSampler FrameResources::sampler(const Texture& texture) {
  const std::scoped_lock lock(mutex_);
  const bool has_levels = texture.kind == TextureKind::mipmapped;
  Handle<VkSampler>& kept =
      samplers_[{texture.filter, has_levels ? std::optional(texture.between_levels) : std::nullopt,
                 texture.repeats, texture.compare, texture.has_border}];
  if (kept == VK_NULL_HANDLE) kept = make_sampler(device_, texture);
  return kept;
}

HostSpan FrameResources::spare_buffer() {
  const std::scoped_lock lock(mutex_);
  if (spare_.size == 0) spare_ = uploads.take(sizeof(Codes));
  return spare_;
}

VkDescriptorSet FrameResources::allocate_set(const Handle<VkDescriptorSetLayout>& layout) {
  const std::scoped_lock lock(mutex_);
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
