// VK_EXT_shader_tile_image, emulated by input attachments with local read and rasterization order.
#include <cstring>

#include "fault.h"
#include "pipeline.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using spv::Capability;
using spv::Decoration;
using spv::ExecutionMode;
using spv::StorageClass;

constexpr const char* needed_extensions[] = {"VK_KHR_dynamic_rendering_local_read",
                                             "VK_EXT_rasterization_order_attachment_access"};

bool declares_tile_images(const Instruction& note) {
  switch (note.op) {
    case Op::OpCapability:
      return note.operands[0] >= word(Capability::TileImageColorReadAccessEXT) &&
             note.operands[0] <= word(Capability::TileImageStencilReadAccessEXT);
    case Op::OpExecutionMode:
      return note.operands[1] >= word(ExecutionMode::NonCoherentColorAttachmentReadEXT) &&
             note.operands[1] <= word(ExecutionMode::NonCoherentStencilAttachmentReadEXT);
    case Op::OpExtension:
      return std::strcmp(reinterpret_cast<const char*>(note.operands.data()),
                         "SPV_EXT_shader_tile_image") == 0;
    default: return false;
  }
}

// Removes the tile image types and whatever is made of them.
void remove_tile_images(Shader& shader) {
  std::vector<Id> removed;
  for (auto* section : {&shader.globals, &shader.body}) {
    for (Instruction& instruction : *section) {
      const auto& [op, type, id, operands] = instruction;
      if (contains(removed, type) ||
          (op == Op::OpTypeImage && operands[1] == word(spv::Dim::TileImageDataEXT)) ||
          (op == Op::OpTypeArray && contains(removed, operands[0])) ||
          (op == Op::OpTypePointer && contains(removed, operands[1]))) {
        removed.push_back(id);
        instruction = {};
      }
    }
  }
  for (Instruction& note : shader.head) {
    const bool names_an_id = note.op == Op::OpDecorate || note.op == Op::OpName;
    if (declares_tile_images(note) || (names_an_id && contains(removed, note.operands[0]))) {
      note = {};
    } else if (note.op == Op::OpEntryPoint) {
      Words& listed = note.operands;
      const size_t name_words = std::strlen(reinterpret_cast<const char*>(&listed[2])) / 4 + 1;
      for (size_t i = listed.size(); i-- > 2 + name_words;) {
        if (contains(removed, listed[i])) listed.erase(listed.begin() + i);
      }
    }
  }
}

bool offer_tile_images(Offer& offer) {
  for (const char* extension : needed_extensions) {
    if (!offer.has(extension)) return false;
  }
  offer.add(VK_EXT_SHADER_TILE_IMAGE_EXTENSION_NAME);
  return false;
}

bool describe_tile_images(VkBaseOutStructure& link) {
  if (auto* features = as<VkPhysicalDeviceShaderTileImageFeaturesEXT>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_TILE_IMAGE_FEATURES_EXT)) {
    *features = {link.sType, link.pNext, VK_TRUE, VK_TRUE, VK_TRUE};
  }
  if (auto* properties = as<VkPhysicalDeviceShaderTileImagePropertiesEXT>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_TILE_IMAGE_PROPERTIES_EXT)) {
    *properties = {link.sType, link.pNext, VK_TRUE, VK_TRUE, VK_FALSE};
  }
  return false;
}

// The application's structure of this type, or else one of the layer's, added to the chain.
template <class Features>
Features& chained(DeviceRequest& request, VkStructureType type) {
  if (auto* given = find_in_chain<Features>(request.info.pNext, type)) return *given;
  thread_local Features added;
  added = {type, const_cast<void*>(request.info.pNext)};
  request.info.pNext = &added;
  return added;
}

bool enable_emulation(DeviceRequest& request) {
  for (const char* extension : needed_extensions) {
    std::erase_if(request.extensions,
                  [&](const char* other) { return std::strcmp(other, extension) == 0; });
    request.extensions.push_back(extension);
  }
  auto* core = find_in_chain<VkPhysicalDeviceVulkan14Features>(
      request.info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES);
  request.edit.enable(
      core ? core->dynamicRenderingLocalRead
           : chained<VkPhysicalDeviceDynamicRenderingLocalReadFeatures>(
                 request, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_LOCAL_READ_FEATURES)
                 .dynamicRenderingLocalRead);
  auto& order = chained<VkPhysicalDeviceRasterizationOrderAttachmentAccessFeaturesEXT>(
      request,
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT);
  request.edit.enable(order.rasterizationOrderColorAttachmentAccess);
  request.edit.enable(order.rasterizationOrderDepthAttachmentAccess);
  request.edit.enable(order.rasterizationOrderStencilAttachmentAccess);
  return false;
}

// A view's layers share a layout, also those in the gaps of a view mask.
Surface with_all_layers(Surface surface) {
  surface.layer_mask = surface.layers_in_view < 32 ? (1U << surface.layers_in_view) - 1 : ~0U;
  return surface;
}

// Any dynamic pass may turn out to read tile images, so all need a layout that allows input reads.
bool enter_readable_layout(Recorder& recorder, Attachment& attachment) {
  const Layout layout = attachment.layout_before;
  // The application may be sampling a read-only attachment, and names the layout to do so.
  const bool read_only = layout.is_read_only(VK_IMAGE_ASPECT_DEPTH_BIT) &&
                         layout.is_read_only(VK_IMAGE_ASPECT_STENCIL_BIT);
  if (recorder.pass.dynamic && !attachment.resolve_target && !read_only &&
      layout != VK_IMAGE_LAYOUT_GENERAL && layout != VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ) {
    attachment.layout_before = VK_IMAGE_LAYOUT_GENERAL;
    recorder.transition(with_all_layers(attachment.surface), layout, attachment.layout_before);
  }
  return false;
}

bool leave_readable_layout(Recorder& recorder, Attachment& attachment) {
  if (recorder.pass.dynamic && attachment.layout_before != attachment.layout_after) {
    recorder.transition(with_all_layers(attachment.surface), attachment.layout_before,
                        attachment.layout_after);
  }
  return false;
}

bool bind_attachments(Recorder& recorder, DrawCommand&) {
  if (!recorder.pipeline->reads_tile_images) return false;
  const auto bind = [&](uint32_t binding, uint32_t index, VkImageAspectFlags aspect) {
    if (index == unused) return;
    const Attachment& attachment = recorder.pass.attachments[index];
    if (attachment.surface.aspects & aspect) recorder.use_input(binding, attachment, aspect);
  };
  const Subpass& subpass = recorder.subpass();
  for (uint32_t i = 0; i < subpass.colours.size(); ++i) {
    bind(i, subpass.colours[i], VK_IMAGE_ASPECT_COLOR_BIT);
  }
  bind(depth_binding, subpass.depth, VK_IMAGE_ASPECT_DEPTH_BIT);
  bind(stencil_binding, subpass.depth, VK_IMAGE_ASPECT_STENCIL_BIT);

  // Rasterization order already implies this barrier, but the validator does not know that.
  // With multiview it would have to be view-local, which the validator refuses here.
  if (subpass.view_mask) return true;
  const VkMemoryBarrier barrier{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
      VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
      VK_ACCESS_INPUT_ATTACHMENT_READ_BIT};
  recorder.device.CmdPipelineBarrier(
      recorder.commands,
      VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT | VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
          VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT,
      VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_DEPENDENCY_BY_REGION_BIT, 1, &barrier, 0, nullptr,
      0, nullptr);
  return true;
}

const Faults faults{
    {"tile_image",
     Kind::tiler,
     "Offers VK_EXT_shader_tile_image, with colour, depth, stencil and multisampled reads.",
     {.own_descriptors = true,
      .offer = offer_tile_images,
      .query = describe_tile_images,
      .create_device = enable_emulation,
      .pipeline = lower_tile_images,
      .before_pass = enter_readable_layout,
      .after_pass = leave_readable_layout,
      .draw = bind_attachments}},
};

}  // namespace

bool lower_tile_images(Pipeline& pipeline) {
  Shader& shader = pipeline.fragment;
  bool declared = false;
  for (const Instruction& note : shader.head) declared |= declares_tile_images(note);
  if (!declared) return false;

  Id variables[memo_binding] = {};
  pipeline.reads_tile_images = shader.rewrite([&](Code& code, Instruction& read) {
    const bool colour = read.op == Op::OpColorAttachmentReadEXT;
    const bool depth = read.op == Op::OpDepthAttachmentReadEXT;
    if (!colour && !depth && read.op != Op::OpStencilAttachmentReadEXT) return false;
    uint32_t binding = depth ? depth_binding : stencil_binding;
    if (colour) binding = shader.image_slot(read.operands[0], Decoration::Location);
    must(binding == absent ? VK_ERROR_FEATURE_NOT_PRESENT : VK_SUCCESS);  // A variable index.

    const Id scalar = shader.scalar_of(read.type);
    Id& variable = variables[binding];
    if (!variable) {
      const Id image = shader.declare(
          Op::OpTypeImage, 0,
          {scalar, word(spv::Dim::SubpassData), 0, 0, pipeline.multisampled(), 2, 0});
      variable =
          shader.add_resource(image, StorageClass::UniformConstant, pipeline.own_set, binding);
      if (colour) shader.decorate(variable, Decoration::InputAttachmentIndex, {binding});
    }
    const Id zero = shader.integer(0).id;
    const Id here = shader.declare(Op::OpConstantComposite, shader.vector_of(shader.uint_type(), 2),
                                   {zero, zero});
    Words operands{code.load(variable).id, here};
    if (pipeline.multisampled()) {
      operands.push_back(word(spv::ImageOperandsMask::Sample));
      operands.push_back(read.operands.size() > (colour ? 1 : 0) ? read.operands.back() : zero);
    }
    const Value texel = code.emit(Op::OpImageRead, shader.vector_of(scalar, 4), operands);
    read = {Op::OpCopyObject, read.type, read.id, {colour ? texel.id : code.lane(texel, 0).id}};
    return true;
  });
  remove_tile_images(shader);
  shader.add_capability(Capability::InputAttachment);

  pipeline.blend_flags |=
      VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT;
  if (!shader.has_mode(ExecutionMode::EarlyFragmentTests)) {
    pipeline.depth.flags |=
        VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT |
        VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT;
  }
  return true;
}

}  // namespace tileproof::layer
