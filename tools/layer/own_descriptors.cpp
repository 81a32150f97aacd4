// The descriptor set through which the layer feeds the code that it adds to shaders.
#include <bit>
#include <cstring>

#include "recorder.h"

namespace tileproof::layer {
namespace {

constexpr uint32_t sets_per_pool = 64;
constexpr uint32_t constants_per_block = 256;
constexpr uint32_t constants_alignment = 256;  // The most that a device may ask for.

}  // namespace

VkDescriptorSetLayout create_own_set_layout(const Device& device) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (uint32_t binding = 0; binding < own_binding_count; ++binding) {
    if (binding < memo_binding) {
      bindings.push_back(
          {binding, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT});
    } else if (binding == viewport_binding) {
      bindings.push_back(
          {binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT});
    } else {
      bindings.push_back({binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                          VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT});
    }
  }
  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  must(device.CreateDescriptorSetLayout(device.handle, &info, nullptr, &layout));
  return layout;
}

void Recorder::use_buffer(uint32_t binding, VkBuffer buffer) {
  next_contents_[binding] = {.buffer = buffer};
}

void Recorder::use_constants(uint32_t binding, std::array<uint32_t, 4> words) {
  const size_t offset = constants_.size() % constants_per_block * constants_alignment;
  const size_t first_word = offset / sizeof(uint32_t);
  Descriptor& place = constants_[words];
  if (!place.buffer) {
    if (offset == 0) constants_block_ = host_buffer(constants_per_block * constants_alignment);
    std::ranges::copy(words, constants_block_.words + first_word);
    place = {.buffer = constants_block_.handle, .offset = offset};
  }
  next_contents_[binding] = place;
}

void Recorder::use_input(uint32_t binding, const Attachment& attachment,
                         VkImageAspectFlags aspect) {
  next_contents_[binding] = {view(attachment.surface, aspect), attachment.layout_before.of(aspect)};
}

VkImageView Recorder::view(const Surface& surface, VkImageAspectFlags aspect) {
  const uint32_t layers = std::bit_width(surface.layer_mask);
  const VkImageSubresourceRange range{aspect, surface.level, 1, surface.layer, layers};
  for (const View& made : views_) {
    if (made.image == surface.image && made.format == surface.format &&
        std::memcmp(&made.range, &range, sizeof range) == 0) {
      return made.handle;
    }
  }
  // The view's format may lack a feature that the image's other usages need.
  const VkImageViewUsageCreateInfo as_input{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                            VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT};
  const VkImageViewCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .pNext = &as_input,
      .image = surface.image,
      .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
      .format = surface.format,
      .subresourceRange = range};
  views_.push_back({surface.image, surface.format, range});
  must(device.CreateImageView(device.handle, &info, nullptr, &views_.back().handle));
  return views_.back().handle;
}

void Recorder::keep_binding(VkPipelineBindPoint point, KeptBinding binding) {
  std::erase_if(kept_bindings_[point], [&](const KeptBinding& old) {
    return old.first_set >= binding.first_set && old.end_set <= binding.end_set &&
           (binding.pushed == 0 || old.pushed == binding.pushed);
  });
  kept_bindings_[point].push_back(binding);
}

// All in their order, since binding one set can disturb the others.
void Recorder::restore_bindings(VkPipelineBindPoint point, uint32_t displaced_set) {
  const auto displaced = [&](const KeptBinding& kept) { return kept.end_set > displaced_set; };
  if (std::ranges::none_of(kept_bindings_[point], displaced)) return;
  for (const KeptBinding& kept : kept_bindings_[point]) kept.call(commands);
}

VkDescriptorSet Recorder::descriptor_set(const Descriptors& contents) {
  if (contents == last_contents_) return last_set_;
  last_contents_ = contents;
  if (sets_made_++ % sets_per_pool == 0) {
    const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, memo_binding * sets_per_pool},
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, (own_binding_count - memo_binding) * sets_per_pool}};
    const VkDescriptorPoolCreateInfo pool_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = sets_per_pool,
        .poolSizeCount = 2,
        .pPoolSizes = sizes};
    must(device.CreateDescriptorPool(device.handle, &pool_info, nullptr, &pools_.emplace_back()));
  }
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         pools_.back(), 1, &device.own_set_layout};
  must(device.AllocateDescriptorSets(device.handle, &info, &last_set_));
  for (uint32_t binding = 0; binding < own_binding_count; ++binding) {
    const Descriptor& given = contents[binding];
    if (given == Descriptor{}) continue;
    const VkDescriptorImageInfo image{VK_NULL_HANDLE, given.view, given.layout};
    const VkDescriptorBufferInfo buffer{given.buffer, given.offset, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = last_set_,
                                     .dstBinding = binding,
                                     .descriptorCount = 1,
                                     .descriptorType = given.view
                                                           ? VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                                                           : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pImageInfo = &image,
                                     .pBufferInfo = &buffer};
    device.UpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
  }
  return last_set_;
}

}  // namespace tileproof::layer
