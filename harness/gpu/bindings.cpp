#include "gpu/bindings.h"

namespace tileproof::gpu {
namespace {

VkDescriptorType descriptor_type_of(way::Constants constants) {
  if (constants == way::Constants::storage) return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  return constants == way::Constants::dynamic_offset ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                                                     : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

std::vector<SetShape> shapes_of(const Bindings& bindings) {
  std::vector<SetShape> sets(bindings.has_several_sets ? kMostSets : 1);
  const auto add = [&](uint32_t binding, VkDescriptorType type, VkShaderStageFlags stages) {
    sets[bindings.set_of(binding)].entries.push_back({binding, type, stages});
  };
  add(0,
      bindings.constants == way::Constants::dynamic_offset
          ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
          : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      bindings.constant_stages());
  const VkShaderStageFlags sampling_stages =
      bindings.gives_vertices_textures ? bindings.constant_stages() : bindings.stage;
  for (uint32_t image = 0; 1 + image < kUniformBinding; ++image) {
    if ((bindings.input_attachments >> image) & 1)
      add(1 + image, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, bindings.stage);
    if ((bindings.separate_samplers >> image) & 1) {
      add(1 + image, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, sampling_stages);
      add(kFirstSamplerBinding + image, VK_DESCRIPTOR_TYPE_SAMPLER, sampling_stages);
    } else if ((bindings.textures >> image) & 1) {
      add(1 + image, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, sampling_stages);
    }
    if ((bindings.storage_images >> image) & 1)
      add(1 + image, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, bindings.stage);
  }
  if (bindings.has_uniforms)
    add(kUniformBinding, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, bindings.constant_stages());
  if (bindings.constants != way::Constants::pushed)
    add(kConstantsBinding, descriptor_type_of(bindings.constants), bindings.constant_stages());
  sets[0].is_pushed = bindings.constants >= way::Constants::push_descriptor;
  return sets;
}

Handle<VkDescriptorUpdateTemplate> make_template(const Device& device,
                                                 const PipelineLayout& layout) {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  for (const auto& [binding, type, stages] : layout.sets[0]->shape.entries) {
    const size_t member =
        Descriptor::takes_image(type) ? offsetof(Descriptor, image) : offsetof(Descriptor, buffer);
    entries.push_back(
        {binding, 0, 1, type, entries.size() * sizeof(Descriptor) + member, sizeof(Descriptor)});
  }
  const VkDescriptorUpdateTemplateCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = count_of(entries),
      .pDescriptorUpdateEntries = entries.data(),
      .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS,
      .pipelineBindPoint = layout.bindings.bind_point(),
      .pipelineLayout = layout.handle};
  return TILEPROOF_CREATE(device, DescriptorUpdateTemplate, info);
}

}  // namespace

Bindings Bindings::of(const Interface& interface, Read read, const Ways& ways) {
  uint32_t inputs = uint32_t{interface.reads_depth} << interface.inputs.size();
  for (size_t i = 0; i < interface.inputs.size(); ++i) {
    inputs |= uint32_t{interface.inputs[i] != Scalar::unused} << i;
  }
  const uint32_t textures = all_ones(static_cast<int>(interface.textures.size()))
                            << interface.first_texture();
  return {
      read == Read::input ? inputs : 0,
      textures | (read == Read::texture ? inputs : 0),
      VkShaderStageFlags(interface.stage == ShaderStage::compute ? VK_SHADER_STAGE_COMPUTE_BIT
                                                                 : VK_SHADER_STAGE_FRAGMENT_BIT),
      ways.constants,
      ways.sets == way::Sets::several_sets,
      uint32_t{interface.storage_image.has_value()} << interface.storage_image_number(),
      interface.separate_samplers ? textures : 0,
      interface.uniforms};
}

void Bindings::add_vertex_program(const Interface& interface) {
  has_uniforms |= interface.uniforms;
  gives_vertices_textures = !interface.textures.empty();
}

uint32_t Bindings::set_of(uint32_t binding) const {
  if (!has_several_sets || binding == kConstantsBinding) return 0;
  return binding == 0 ? 1 : 2;
}

VkShaderStageFlags Bindings::constant_stages() const {
  return stage == VK_SHADER_STAGE_FRAGMENT_BIT ? stage | VK_SHADER_STAGE_VERTEX_BIT : stage;
}

VkPipelineBindPoint Bindings::bind_point() const {
  return stage == VK_SHADER_STAGE_COMPUTE_BIT ? VK_PIPELINE_BIND_POINT_COMPUTE
                                              : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

bool Descriptor::takes_image(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT || type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
}

bool Descriptor::operator==(const Descriptor& other) const {
  const auto members = [](const Descriptor& each) {
    return std::tie(each.image.sampler, each.image.imageView, each.image.imageLayout,
                    each.buffer.buffer, each.buffer.offset, each.buffer.range);
  };
  return members(*this) == members(other);
}

const SetLayout& PipelineLayouts::set_layout(const SetShape& shape) {
  SetLayout& layout = sets_[shape];
  if (layout.handle != VK_NULL_HANDLE) return layout;
  std::vector<VkDescriptorSetLayoutBinding> list;
  list.reserve(shape.entries.size());
  for (const auto& [binding, type, stages] : shape.entries)
    list.push_back({binding, type, 1, stages});
  VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                       0, count_of(list), list.data()};
  if (shape.is_pushed) info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT;
  return layout = {shape, TILEPROOF_CREATE(device_, DescriptorSetLayout, info)};
}

const PipelineLayout& PipelineLayouts::get(const Bindings& bindings) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = layouts_.find(bindings); found != layouts_.end()) return found->second;
  PipelineLayout layout{bindings};
  std::vector<VkDescriptorSetLayout> sets;
  for (const SetShape& shape : shapes_of(bindings))
    sets.push_back(layout.sets.emplace_back(&set_layout(shape))->handle);
  const VkPushConstantRange push{bindings.constant_stages(), 0, kPushBytes};
  const VkPipelineLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = count_of(sets),
      .pSetLayouts = sets.data(),
      .pushConstantRangeCount = bindings.constants == way::Constants::pushed ? 1U : 0U,
      .pPushConstantRanges = &push};
  layout.handle = TILEPROOF_CREATE(device_, PipelineLayout, info);
  if (bindings.constants == way::Constants::push_template)
    layout.push_template = make_template(device_, layout);
  return layouts_[bindings] = std::move(layout);
}

}  // namespace tileproof::gpu
