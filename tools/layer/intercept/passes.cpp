// Render pass objects and dynamic rendering, both reduced to a Pass.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

struct FramebufferImage {
  Surface surface;
  bool made_for_load;
};

Registry<Pass> passes;
Registry<std::vector<FramebufferImage>> framebuffers;

template <class Reference>
std::vector<uint32_t> indices(const Reference* references, uint32_t count) {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; references && i < count; ++i) found.push_back(references[i].attachment);
  return found;
}

// Both versions of the create info share these members. Faults edit `descriptions`.
template <class Info, class Description>
Pass describe_pass(const Info& info, std::vector<Description>& descriptions) {
  Pass pass;
  for (Description& given : descriptions) {
    Attachment attachment{given.format,        given.samples,       given.loadOp,
                          given.storeOp,       given.stencilLoadOp, given.stencilStoreOp,
                          given.initialLayout, given.finalLayout};
    fire(&Hooks::operations, attachment);
    given.loadOp = attachment.load;
    given.storeOp = attachment.store;
    given.stencilLoadOp = attachment.stencil_load;
    given.stencilStoreOp = attachment.stencil_store;
    pass.attachments.push_back(attachment);
  }
  for (uint32_t i = 0; i < info.subpassCount; ++i) {
    const auto& given = info.pSubpasses[i];
    pass.subpasses.push_back(
        {indices(given.pColorAttachments, given.colorAttachmentCount),
         indices(given.pInputAttachments, given.inputAttachmentCount),
         indices(given.pResolveAttachments, given.colorAttachmentCount),
         {given.pPreserveAttachments, given.pPreserveAttachments + given.preserveAttachmentCount},
         given.pDepthStencilAttachment ? given.pDepthStencilAttachment->attachment : unused});
    for (const uint32_t index : pass.subpasses.back().resolves) {
      if (index != unused) pass.attachments[index].resolve_target = true;
    }
  }
  for (uint32_t i = 0; i < info.dependencyCount; ++i) {
    const auto& given = info.pDependencies[i];
    pass.dependencies.push_back({given.srcSubpass, given.dstSubpass,
                                 given.srcStageMask | given.dstStageMask,
                                 (given.dependencyFlags & VK_DEPENDENCY_BY_REGION_BIT) != 0});
  }
  return pass;
}

bool renders_to_single_sampled(const void* chain) {
  const auto* info = find_in_chain<VkMultisampledRenderToSingleSampledInfoEXT>(
      chain, VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT);
  return info && info->multisampledRenderToSingleSampledEnable;
}

bool disallows_merging(const void* chain) {
  const auto* control = find_in_chain<VkRenderPassCreationControlEXT>(
      chain, VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_CONTROL_EXT);
  return control && control->disallowMerging;
}

MergeReport merge(Pass& pass) {
  MergeReport report;
  fire(&Hooks::merge, pass, report);
  for (size_t i = 0; i < report.subpasses.size(); ++i) {
    pass.subpasses[i].merged =
        report.subpasses[i].subpassMergeStatus == VK_SUBPASS_MERGE_STATUS_MERGED_EXT;
  }
  return report;
}

// Fills in the application's feedback structures, and keeps them from the driver.
void give_feedback(const MergeReport& report, const VkRenderPassCreateInfo2& info,
                   ChainEdit& edit) {
  constexpr auto control = VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_CONTROL_EXT;
  constexpr auto of_pass = VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT;
  constexpr auto of_subpass = VK_STRUCTURE_TYPE_RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT;
  if (auto* asked = find_in_chain<VkRenderPassCreationFeedbackCreateInfoEXT>(info.pNext, of_pass)) {
    asked->pRenderPassFeedback->postMergeSubpassCount = report.count;
  }
  edit.unlink(&info, control);
  edit.unlink(&info, of_pass);
  for (uint32_t i = 0; i < info.subpassCount; ++i) {
    const VkSubpassDescription2& subpass = info.pSubpasses[i];
    if (auto* asked =
            find_in_chain<VkRenderPassSubpassFeedbackCreateInfoEXT>(subpass.pNext, of_subpass)) {
      *asked->pSubpassFeedback = report.subpasses[i];
    }
    edit.unlink(&subpass, control);
    edit.unlink(&subpass, of_subpass);
  }
}

VkResult create_pass(VkDevice handle, const VkRenderPassCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkRenderPass* out) {
  std::vector descriptions(info->pAttachments, info->pAttachments + info->attachmentCount);
  Pass pass = describe_pass(*info, descriptions);
  merge(pass);
  VkRenderPassCreateInfo edited = *info;
  edited.pAttachments = descriptions.data();
  const VkResult result = device_of(handle).CreateRenderPass(handle, &edited, allocator, out);
  if (result == VK_SUCCESS) passes[*out] = pass;
  return result;
}

VkResult create_pass2(VkDevice handle, const VkRenderPassCreateInfo2* info,
                      const VkAllocationCallbacks* allocator, VkRenderPass* out) {
  std::vector descriptions(info->pAttachments, info->pAttachments + info->attachmentCount);
  Pass pass = describe_pass(*info, descriptions);
  pass.disallows_merging = disallows_merging(info->pNext);
  for (uint32_t i = 0; i < info->subpassCount; ++i) {
    const VkSubpassDescription2& given = info->pSubpasses[i];
    Subpass& subpass = pass.subpasses[i];
    subpass.view_mask = given.viewMask;
    subpass.renders_to_single_sampled = renders_to_single_sampled(given.pNext);
    subpass.disallows_merging = disallows_merging(given.pNext);
    const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(
        given.pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    const auto* target = resolve ? resolve->pDepthStencilResolveAttachment : nullptr;
    if (target && target->attachment != unused) {
      pass.attachments[target->attachment].resolve_target = true;
      subpass.resolves.push_back(target->attachment);
    }
  }
  VkRenderPassCreateInfo2 edited = *info;
  edited.pAttachments = descriptions.data();
  ChainEdit edit;
  if (wanted(&Hooks::merge)) give_feedback(merge(pass), edited, edit);
  const VkResult result = device_of(handle).CreateRenderPass2(handle, &edited, allocator, out);
  if (result == VK_SUCCESS) passes[*out] = pass;
  return result;
}

VkResult create_framebuffer(VkDevice handle, const VkFramebufferCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkFramebuffer* out) {
  if (info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT) return VK_ERROR_UNKNOWN;
  const VkResult result = device_of(handle).CreateFramebuffer(handle, info, allocator, out);
  if (result != VK_SUCCESS) return result;
  auto& images = framebuffers[*out] = {};
  for (uint32_t i = 0; i < info->attachmentCount; ++i) {
    images.push_back({surface_of(info->pAttachments[i]),
                      passes[info->renderPass].attachments[i].load == VK_ATTACHMENT_LOAD_OP_LOAD});
  }
  return VK_SUCCESS;
}

void before_pass(Recorder& recorder) {
  recorder.subpass_index = 0;
  recorder.of_pass = {};
  ++recorder.totals.passes;
  const VkExtent2D size = recorder.pass.area.extent;
  for (Attachment& attachment : recorder.pass.attachments) {
    const uint64_t bytes = uint64_t{size.width} * size.height * attachment.samples *
                           describe(attachment.format).total_bits() / 8;
    const bool loads = attachment.load == VK_ATTACHMENT_LOAD_OP_LOAD;
    const bool stores = attachment.store == VK_ATTACHMENT_STORE_OP_STORE;
    if (loads) recorder.totals.bytes_loaded += bytes;
    if (stores) recorder.totals.bytes_stored += bytes;
    if (attachment.surface.lazy_memory && (loads || stores)) {
      commit_lazy_memory(attachment.surface.lazy_memory);
    }
    fire(&Hooks::before_pass, recorder, attachment);
  }
  recorder.in_pass = true;
}

void start_subpass(Recorder& recorder) {
  recorder.of_subpass = {};
  fire(&Hooks::subpass_start, recorder);
}

template <class Record>
void begin_object(VkCommandBuffer commands, const VkRenderPassBeginInfo& info, Record record) {
  Recorder& recorder = recorder_of(commands);
  Pass& pass = recorder.pass = passes[info.renderPass];
  pass.area = info.renderArea;
  const auto& images = framebuffers[info.framebuffer];
  for (size_t i = 0; i < images.size(); ++i) {
    pass.attachments[i].surface = images[i].surface;
    pass.attachments[i].framebuffer_made_for_load = images[i].made_for_load;
    if (info.pClearValues && i < info.clearValueCount) {
      pass.attachments[i].clear = info.pClearValues[i];
    }
  }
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
  for (Attachment& attachment : recorder.pass.attachments) {
    fire(&Hooks::after_pass, recorder, attachment);
  }
}

void begin_pass(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                VkSubpassContents contents) {
  begin_object(commands, *info, [&](Device& device, const VkRenderPassBeginInfo& edited) {
    device.CmdBeginRenderPass(commands, &edited, contents);
  });
}

void begin_pass2(VkCommandBuffer commands, const VkRenderPassBeginInfo* info,
                 const VkSubpassBeginInfo* begin) {
  begin_object(commands, *info, [&](Device& device, const VkRenderPassBeginInfo& edited) {
    device.CmdBeginRenderPass2(commands, &edited, begin);
  });
}

void next_subpass(VkCommandBuffer commands, VkSubpassContents contents) {
  advance(commands, [&](Device& device) { device.CmdNextSubpass(commands, contents); });
}

void next_subpass2(VkCommandBuffer commands, const VkSubpassBeginInfo* begin,
                   const VkSubpassEndInfo* end) {
  advance(commands, [&](Device& device) { device.CmdNextSubpass2(commands, begin, end); });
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

// Adds an attachment of dynamic rendering, and its resolve target. Returns the former's index.
uint32_t add_attachment(Pass& pass, const VkRenderingAttachmentInfo& main,
                        const VkRenderingAttachmentInfo& stencil) {
  const VkRenderingAttachmentInfo& given = main.imageView ? main : stencil;
  if (!given.imageView) return unused;
  const auto add = [&](VkImageView view, VkImageLayout layout) -> Attachment& {
    const Surface& surface = surface_of(view);
    return pass.attachments.emplace_back(Attachment{
        surface.format, surface.samples, VK_ATTACHMENT_LOAD_OP_NONE, VK_ATTACHMENT_STORE_OP_NONE,
        VK_ATTACHMENT_LOAD_OP_NONE, VK_ATTACHMENT_STORE_OP_NONE, layout, layout, false, surface});
  };
  const uint32_t index = pass.attachments.size();
  Attachment& attachment = add(given.imageView, given.imageLayout);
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
  fire(&Hooks::operations, attachment);
  if (given.resolveMode != VK_RESOLVE_MODE_NONE && given.resolveImageView) {
    pass.subpasses[0].resolves.push_back(pass.attachments.size());
    Attachment& target = add(given.resolveImageView, given.resolveImageLayout);
    target.resolve_target = true;
    target.store = VK_ATTACHMENT_STORE_OP_STORE;
  }
  return index;
}

void begin_rendering(VkCommandBuffer commands, const VkRenderingInfo* info) {
  Recorder& recorder = recorder_of(commands);
  Pass& pass = recorder.pass = {.dynamic = true, .subpasses = {{}}, .area = info->renderArea};
  Subpass& subpass = pass.subpasses[0];
  subpass.renders_to_single_sampled = renders_to_single_sampled(info->pNext);
  std::vector colours(info->pColorAttachments,
                      info->pColorAttachments + info->colorAttachmentCount);
  VkRenderingAttachmentInfo depth{};
  VkRenderingAttachmentInfo stencil{};
  if (info->pDepthAttachment) depth = *info->pDepthAttachment;
  if (info->pStencilAttachment) stencil = *info->pStencilAttachment;
  for (const auto& colour : colours) subpass.colours.push_back(add_attachment(pass, colour, {}));
  subpass.depth = add_attachment(pass, depth, stencil);
  before_pass(recorder);

  const auto apply = [&](uint32_t index, VkRenderingAttachmentInfo& out, bool to_stencil) {
    if (index == unused) return;
    const Attachment& attachment = pass.attachments[index];
    out.loadOp = to_stencil ? attachment.stencil_load : attachment.load;
    out.storeOp = to_stencil ? attachment.stencil_store : attachment.store;
    out.clearValue = attachment.clear;
    if (attachment.layout_before != attachment.layout_after) {
      out.imageLayout = attachment.layout_before;
    }
  };
  for (size_t i = 0; i < colours.size(); ++i) apply(subpass.colours[i], colours[i], false);
  apply(subpass.depth, depth, false);
  apply(subpass.depth, stencil, true);
  VkRenderingInfo edited = *info;
  edited.pColorAttachments = colours.data();
  if (info->pDepthAttachment) edited.pDepthAttachment = &depth;
  if (info->pStencilAttachment) edited.pStencilAttachment = &stencil;
  recorder.device.CmdBeginRendering(commands, &edited);
  start_subpass(recorder);
}

const Intercepts intercepts{
    {"vkCreateRenderPass", create_pass},         {"vkCreateRenderPass2", create_pass2},
    {"vkCreateFramebuffer", create_framebuffer}, {"vkCmdBeginRenderPass", begin_pass},
    {"vkCmdBeginRenderPass2", begin_pass2},      {"vkCmdNextSubpass", next_subpass},
    {"vkCmdNextSubpass2", next_subpass2},        {"vkCmdEndRenderPass", end_pass},
    {"vkCmdEndRenderPass2", end_pass2},          {"vkCmdBeginRendering", begin_rendering},
    {"vkCmdEndRendering", end_rendering},
};

}  // namespace

Pass& pass_of(VkRenderPass pass) { return passes[pass]; }

}  // namespace tileproof::layer
