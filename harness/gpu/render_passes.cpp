// An encoder's instances of render pass objects, with their framebuffers and layouts.
#include <bit>

#include "gpu/encoder.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

VkSubpassBeginInfo subpass_begin(bool has_secondaries) {
  return {
      VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, nullptr,
      has_secondaries ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE};
}

constexpr VkSubpassEndInfo kSubpassEnd{VK_STRUCTURE_TYPE_SUBPASS_END_INFO};

bool replaces(VkAttachmentLoadOp load) {
  return load == VK_ATTACHMENT_LOAD_OP_CLEAR || load == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
}

// What an engine's pass leaves an image ready for.
Access access_after_pass(const Ways& ways, Surface surface, VkImageLayout last_layout) {
  Access access{last_layout, kReadingStages,
                VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_SHADER_READ_BIT};
  if (surface.image->use.has(VK_IMAGE_USAGE_SAMPLED_BIT)) {
    access.layout = as_texture(ways, surface.format(), 0).layout;
  } else if (surface.image->use.has(VK_IMAGE_USAGE_TRANSFER_SRC_BIT)) {
    access.layout = as_transfer_source(ways, 0).layout;
  }
  return access;
}

}  // namespace

// One without images serves every pass that has the same kinds of them.
VkFramebuffer Encoder::framebuffer_for(const PassShape& shape,
                                       const std::vector<Surface>& surfaces) {
  const bool is_imageless = ways_.framebuffers == way::Framebuffers::imageless;
  const VkExtent3D extent = extent_of(surfaces[0].size());
  std::vector<VkImageView> views;
  std::vector<VkFramebufferAttachmentImageInfo> kinds;
  std::vector<uint64_t> key{is_imageless ? 0 : made_.size(), extent.width, extent.height};
  for (const Surface& each : surfaces) {
    const ImageUse& use = each.image->use;
    views.push_back(each.view());
    kinds.push_back({VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO, nullptr, use.flags,
                     use.usage, extent.width, extent.height, each.range().layerCount,
                     count_of(use.view_formats), use.view_formats.data()});
    key.insert(key.end(), {use.flags, use.usage, use.view_formats.size()});
    key.insert(key.end(), use.view_formats.begin(), use.view_formats.end());
  }
  VkFramebufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                               .renderPass = passes_.get(shape.compatible()),
                               .attachmentCount = count_of(views),
                               .pAttachments = is_imageless ? nullptr : views.data(),
                               .width = extent.width,
                               .height = extent.height,
                               .layers = 1};
  VkFramebufferAttachmentsCreateInfo imageless{
      VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, nullptr, count_of(kinds),
      kinds.data()};
  if (is_imageless) {
    info.flags = VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT;
    chain(info, imageless);
  }
  Handle<VkFramebuffer>& framebuffer = made_[{info.renderPass, key}];
  if (framebuffer == VK_NULL_HANDLE) framebuffer = TILEPROOF_CREATE(device_, Framebuffer, info);
  return framebuffers_.emplace_back(framebuffer);
}

void Encoder::begin_render_pass(const PassShape& shape, const PassStart& start) {
  PassShape begun = shape;
  std::vector<VkImageView> views;
  for (uint32_t i = 0; i < start.surfaces.size(); ++i) {
    const Surface& surface = start.surfaces[i];
    PassShape::Attachment& attachment = begun.attachments[i];
    const bool has_gaps = shape.view_mask && std::popcount(shape.view_mask) < surface.layer_count;
    const bool is_replaced = start.area == whole(surface.size()) && !has_gaps &&
                             replaces(attachment.load) && replaces(attachment.stencil_load);
    Duties duties;
    for (const PassShape::Subpass& subpass : shape.subpasses) {
      duties.is_input |= subpass.duties_of(i).is_input;
      duties.is_resolved |= subpass.duties_of(i).is_resolved;
    }
    Access access = as_attachment(ways_, surface.format(), attachment.first_layout, duties);
    // Synchronization validation does not carry what lies outside the render area through the
    // dependencies, where depth is resolved or no layout changes.
    const bool is_misjudged = start.area != whole(surface.size()) &&
                              ((duties.is_resolved && !is_color(surface.format())) ||
                               ways_.layouts == way::Layouts::general);
    if (shape.has_external_dependencies && !has_gaps && !is_misjudged &&
        surface.has_one_last_access()) {
      attachment.first_layout =
          is_replaced ? VK_IMAGE_LAYOUT_UNDEFINED : surface.last_access().layout;
      access = access_after_pass(ways_, surface, attachment.last_layout);
      attachment.last_layout = access.layout;
    } else {
      transition(surface, access, is_replaced);
      // The pass moves only the layers in its mask, so it must move them back to the others'
      // layout.
      if (has_gaps) {
        attachment.last_layout = attachment.first_layout;
        access.stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;  // None of its own covers that move.
      }
      access.layout = attachment.last_layout;
    }
    for (const Surface& layer : surface.singles()) layer.last_access() = access;
    views.push_back(surface.view());
  }
  VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                              .renderPass = passes_.get(begun),
                              .framebuffer = framebuffer_for(shape, start.surfaces),
                              .renderArea = to_vulkan(start.area),
                              .clearValueCount = count_of(start.clears),
                              .pClearValues = start.clears.data()};
  VkRenderPassAttachmentBeginInfo images{VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
                                         nullptr, count_of(views), views.data()};
  if (ways_.framebuffers == way::Framebuffers::imageless) chain(begin, images);
  const VkSubpassBeginInfo first = subpass_begin(start.has_secondaries);
  if (ways_.has_commands2()) return record(&DeviceTable::CmdBeginRenderPass2, &begin, &first);
  record(&DeviceTable::CmdBeginRenderPass, &begin, first.contents);
}

void Encoder::next_subpass(bool has_secondaries) const {
  const VkSubpassBeginInfo next = subpass_begin(has_secondaries);
  if (ways_.has_commands2()) return record(&DeviceTable::CmdNextSubpass2, &next, &kSubpassEnd);
  record(&DeviceTable::CmdNextSubpass, next.contents);
}

void Encoder::end_render_pass() const {
  if (ways_.has_commands2()) return record(&DeviceTable::CmdEndRenderPass2, &kSubpassEnd);
  record(&DeviceTable::CmdEndRenderPass);
}

}  // namespace tileproof::gpu
