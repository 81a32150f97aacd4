// Beginning, advancing and ending passes, of render pass objects and dynamic rendering alike.
#include <bit>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

void follow_discard(Recorder& recorder, const Attachment& attachment) {
  if (attachment.may_alias || attachment.layout_before != Layout()) return;
  fire(&Hooks::discarded, recorder, attachment.surface, attachment.layout_before);
}

VkSubpassContents contents_for_driver(VkSubpassContents contents) {
  return inlines_secondaries() ? VK_SUBPASS_CONTENTS_INLINE : contents;
}

VkSubpassBeginInfo begin_for_driver(VkSubpassBeginInfo begin) {
  begin.contents = contents_for_driver(begin.contents);
  return begin;
}

void before_pass(Recorder& recorder) {
  recorder.subpass_index = 0;
  recorder.of_pass = {};
  ++recorder.totals.passes;
  recorder.last.note(recorder.last.pass);
  const VkExtent2D size = recorder.pass.area.extent;
  for (Attachment& attachment : recorder.pass.attachments) {
    uint32_t& layers = attachment.surface.layer_mask;
    layers = recorder.pass.layers_used_of(recorder.pass.index_of(attachment));
    if (!layers) continue;
    const uint64_t bytes = uint64_t{size.width} * size.height * std::popcount(layers) *
                           attachment.samples * describe(attachment.format).total_bits() / 8;
    const bool loads = attachment.load == VK_ATTACHMENT_LOAD_OP_LOAD;
    const bool stores = attachment.store == VK_ATTACHMENT_STORE_OP_STORE;
    if (loads) recorder.totals.bytes_loaded += bytes;
    if (stores) recorder.totals.bytes_stored += bytes;
    if (attachment.surface.lazy_memory && (loads || stores)) {
      commit_lazy_memory(attachment.surface.lazy_memory);
    }
    follow_discard(recorder, attachment);
    fire(&Hooks::before_pass, recorder, attachment);
  }
  recorder.in_pass = true;
}

void start_subpass(Recorder& recorder) {
  recorder.of_subpass = {};
  if (recorder.query) ++recorder.query->subpasses_begun;
  recorder.last.note(recorder.last.subpass);
  fire(&Hooks::subpass_start, recorder);
}

template <class Record>
void begin_object(VkCommandBuffer commands, const VkRenderPassBeginInfo& info, Record record) {
  Recorder& recorder = recorder_of(commands);
  const Pass& pass = recorder.pass = pass_begun_by(info);
  before_pass(recorder);
  std::vector<VkClearValue> clears(pass.attachments.size());
  for (size_t i = 0; i < clears.size(); ++i) clears[i] = pass.attachments[i].clear;
  VkRenderPassBeginInfo edited = info;
  edited.clearValueCount = clears.size();
  edited.pClearValues = clears.data();
  record(recorder.device, edited);
  start_subpass(recorder);
}

// Ends a subpass through `record`, then starts the next one or finishes the pass.
template <class Record>
void advance(VkCommandBuffer commands, Record record) {
  Recorder& recorder = recorder_of(commands);
  recorder.release_held_clear();
  fire(&Hooks::subpass_end, recorder);
  record(recorder.device);
  if (recorder.subpass_index + 1 < recorder.pass.subpasses.size()) {
    ++recorder.subpass_index;
    return start_subpass(recorder);
  }
  recorder.in_pass = false;
  recorder.last.note(recorder.last.pass_end);
  recorder.last_area = recorder.pass.area;
  recorder.rezero_pass_buffers();
  for (Attachment& attachment : recorder.pass.attachments) {
    if (attachment.surface.layer_mask) fire(&Hooks::after_pass, recorder, attachment);
  }
}

void begin_pass(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                VkSubpassContents contents) {
  begin_object(commands, *info, [&](Device& device, const VkRenderPassBeginInfo& edited) {
    device.CmdBeginRenderPass(commands, &edited, contents_for_driver(contents));
  });
}

void begin_pass2(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                 const VkSubpassBeginInfo* begin) {
  begin_object(commands, *info, [&](Device& device, const VkRenderPassBeginInfo& edited) {
    const VkSubpassBeginInfo first = begin_for_driver(*begin);
    device.CmdBeginRenderPass2(commands, &edited, &first);
  });
}

void next_subpass(VkCommandBuffer commands, VkSubpassContents contents) {
  advance(commands,
          [&](Device& device) { device.CmdNextSubpass(commands, contents_for_driver(contents)); });
}

void next_subpass2(VkCommandBuffer commands, const VkSubpassBeginInfo* begin,
                   const VkSubpassEndInfo* end) {
  const VkSubpassBeginInfo next = begin_for_driver(*begin);
  advance(commands, [&](Device& device) { device.CmdNextSubpass2(commands, &next, end); });
}

void end_pass(VkCommandBuffer commands) {
  advance(commands, [&](Device& device) { device.CmdEndRenderPass(commands); });
}

void end_pass2(VkCommandBuffer commands, const VkSubpassEndInfo* end) {
  advance(commands, [&](Device& device) { device.CmdEndRenderPass2(commands, end); });
}

void end_rendering(VkCommandBuffer commands) {
  advance(commands, [&](Device& device) { device.CmdEndRendering(commands); });
}

// The layout of whichever aspects are attached. Without one, the other stands for it.
Layout layout_of(bool has_main, VkImageLayout main, bool has_stencil, VkImageLayout stencil) {
  return {has_main ? main : stencil, has_stencil ? stencil : main};
}

Attachment& attach(Pass& pass, VkImageView main, VkImageView stencil, Layout layout) {
  Surface surface = surface_of(main ? main : stencil);
  if (!main) surface.aspects &= VK_IMAGE_ASPECT_STENCIL_BIT;
  if (!stencil) surface.aspects &= ~VK_IMAGE_ASPECT_STENCIL_BIT;
  pass.attachments.push_back({surface.format, surface.samples, VK_ATTACHMENT_LOAD_OP_NONE,
                              VK_ATTACHMENT_STORE_OP_NONE, VK_ATTACHMENT_LOAD_OP_NONE,
                              VK_ATTACHMENT_STORE_OP_NONE, layout, layout});
  pass.attachments.back().surface = surface;
  return pass.attachments.back();
}

VkImageView resolve_view(const VkRenderingAttachmentInfo& given) {
  return given.imageView && given.resolveMode ? given.resolveImageView : VK_NULL_HANDLE;
}

// Adds an attachment of dynamic rendering, and its resolve target. Returns the former's index.
uint32_t add_attachment(Pass& pass, const VkRenderingAttachmentInfo& main,
                        const VkRenderingAttachmentInfo& stencil) {
  if (!main.imageView && !stencil.imageView) return unused;
  const uint32_t index = pass.attachments.size();
  Attachment& attachment =
      attach(pass, main.imageView, stencil.imageView,
             layout_of(main.imageView, main.imageLayout, stencil.imageView, stencil.imageLayout));
  if (main.imageView) {
    attachment.load = main.loadOp;
    attachment.store = main.storeOp;
    attachment.clear = main.clearValue;
  }
  if (stencil.imageView) {
    attachment.stencil_load = stencil.loadOp;
    attachment.stencil_store = stencil.storeOp;
    attachment.clear.depthStencil.stencil = stencil.clearValue.depthStencil.stencil;
  }
  if (resolve_view(main) || resolve_view(stencil)) {
    pass.subpasses[0].resolves.push_back(pass.attachments.size());
    Attachment& target = attach(pass, resolve_view(main), resolve_view(stencil),
                                layout_of(resolve_view(main), main.resolveImageLayout,
                                          resolve_view(stencil), stencil.resolveImageLayout));
    target.resolve_target = true;
    target.store = VK_ATTACHMENT_STORE_OP_STORE;
  }
  return index;
}

void begin_rendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
  Recorder& recorder = recorder_of(commands);
  Pass& pass = recorder.pass = {
      .dynamic = true, .subpasses = {{}}, .area = info->renderArea, .layers = info->layerCount};
  Subpass& subpass = pass.subpasses[0];
  subpass.view_mask = info->viewMask;
  subpass.renders_to_single_sampled = renders_to_single_sampled(info->pNext);
  std::vector colours(info->pColorAttachments,
                      info->pColorAttachments + info->colorAttachmentCount);
  VkRenderingAttachmentInfo depth{};
  VkRenderingAttachmentInfo stencil{};
  if (info->pDepthAttachment) depth = *info->pDepthAttachment;
  if (info->pStencilAttachment) stencil = *info->pStencilAttachment;
  for (const auto& colour : colours) subpass.colours.push_back(add_attachment(pass, colour, {}));
  subpass.depth = add_attachment(pass, depth, stencil);
  if (subpass.depth != unused) subpass.depth_layout = pass.attachments[subpass.depth].layout_before;
  for (Attachment& attachment : pass.attachments) {
    if (!attachment.resolve_target) fire(&Hooks::operations, pass, attachment);
  }
  before_pass(recorder);

  const auto apply = [&](uint32_t index, VkRenderingAttachmentInfo& out, bool to_stencil) {
    if (index == unused) return;
    const Attachment& attachment = pass.attachments[index];
    out.loadOp = to_stencil ? attachment.stencil_load : attachment.load;
    out.storeOp = to_stencil ? attachment.stencil_store : attachment.store;
    out.clearValue = attachment.clear;
    out.imageLayout = to_stencil ? attachment.layout_before.stencil : attachment.layout_before.main;
  };
  for (size_t i = 0; i < colours.size(); ++i) apply(subpass.colours[i], colours[i], false);
  apply(subpass.depth, depth, false);
  apply(subpass.depth, stencil, true);
  VkRenderingInfo edited = *info;
  if (inlines_secondaries()) edited.flags &= ~VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
  edited.pColorAttachments = colours.data();
  if (info->pDepthAttachment) edited.pDepthAttachment = &depth;
  if (info->pStencilAttachment) edited.pStencilAttachment = &stencil;
  recorder.device.CmdBeginRendering(commands, &edited);
  start_subpass(recorder);
}

const Intercepts intercepts{
    {"vkCmdBeginRenderPass", begin_pass},     {"vkCmdBeginRenderPass2", begin_pass2},
    {"vkCmdNextSubpass", next_subpass},       {"vkCmdNextSubpass2", next_subpass2},
    {"vkCmdEndRenderPass", end_pass},         {"vkCmdEndRenderPass2", end_pass2},
    {"vkCmdBeginRendering", begin_rendering}, {"vkCmdEndRendering", end_rendering},
};

}  // namespace
}  // namespace tileproof::layer
