// Render pass objects and framebuffers, reduced to a Pass.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

struct FramebufferImage {
  Surface surface;  // None if the framebuffer is imageless.
  bool made_for_load;
};

struct Framebuffer {
  std::vector<FramebufferImage> images;
  uint32_t layers = 1;
  bool imageless = false;
};

Registry<Pass> passes;
Registry<Framebuffer> framebuffers;

template <class Reference>
Layout layout_of(const Reference& reference) {
  if constexpr (requires { reference.pNext; }) {
    if (const auto* stencil = find_in_chain<VkAttachmentReferenceStencilLayout>(
            reference.pNext, VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_STENCIL_LAYOUT)) {
      return {reference.layout, stencil->stencilLayout};
    }
  }
  return reference.layout;
}

template <class Description>
Subpass describe_subpass(const Description& given, std::vector<Attachment>& attachments) {
  const auto take = [&](const auto* references, uint32_t count) {
    std::vector<uint32_t> found;
    for (uint32_t i = 0; references && i < count; ++i) {
      found.push_back(references[i].attachment);
      if (found[i] != unused) attachments[found[i]].last_used_in = references[i].layout;
    }
    return found;
  };
  Subpass subpass{
      take(given.pColorAttachments, given.colorAttachmentCount),
      take(given.pInputAttachments, given.inputAttachmentCount),
      take(given.pResolveAttachments, given.colorAttachmentCount),
      {given.pPreserveAttachments, given.pPreserveAttachments + given.preserveAttachmentCount}};
  for (const uint32_t index : subpass.resolves) {
    if (index != unused) attachments[index].resolve_target = true;
  }
  if (given.pDepthStencilAttachment) {
    subpass.depth = take(given.pDepthStencilAttachment, 1)[0];
    subpass.depth_layout = layout_of(*given.pDepthStencilAttachment);
  }
  return subpass;
}

// Both versions of the create info share these members.
template <class Info>
Pass describe_pass(const Info& info) {
  Pass pass;
  for (const auto& given : std::span(info.pAttachments, info.attachmentCount)) {
    pass.attachments.push_back({given.format, given.samples, given.loadOp, given.storeOp,
                                given.stencilLoadOp, given.stencilStoreOp, given.initialLayout,
                                given.finalLayout});
    pass.attachments.back().may_alias = given.flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT;
  }
  for (const auto& given : std::span(info.pSubpasses, info.subpassCount)) {
    pass.subpasses.push_back(describe_subpass(given, pass.attachments));
  }
  for (const auto& given : std::span(info.pDependencies, info.dependencyCount)) {
    pass.dependencies.push_back({given.srcSubpass, given.dstSubpass,
                                 given.srcStageMask | given.dstStageMask,
                                 (given.dependencyFlags & VK_DEPENDENCY_BY_REGION_BIT) != 0});
  }
  return pass;
}

// The attachments' descriptions, with the operations that the faults leave.
template <class Description>
std::vector<Description> edit_operations(Pass& pass, const Description* given) {
  std::vector edited(given, given + pass.attachments.size());
  for (size_t i = 0; i < edited.size(); ++i) {
    Attachment& attachment = pass.attachments[i];
    fire(&Hooks::operations, pass, attachment);
    edited[i].loadOp = attachment.load;
    edited[i].storeOp = attachment.store;
    edited[i].stencilLoadOp = attachment.stencil_load;
    edited[i].stencilStoreOp = attachment.stencil_store;
  }
  return edited;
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
  Pass pass = describe_pass(*info);
  const auto* views = find_in_chain<VkRenderPassMultiviewCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  for (uint32_t i = 0; views && i < views->subpassCount; ++i) {
    pass.subpasses[i].view_mask = views->pViewMasks[i];
  }
  const std::vector descriptions = edit_operations(pass, info->pAttachments);
  merge(pass);
  VkRenderPassCreateInfo edited = *info;
  edited.pAttachments = descriptions.data();
  const VkResult result = device_of(handle).CreateRenderPass(handle, &edited, allocator, out);
  if (result == VK_SUCCESS) passes[*out] = pass;
  return result;
}

VkResult create_pass2(VkDevice handle, const VkRenderPassCreateInfo2* info,
                      const VkAllocationCallbacks* allocator, VkRenderPass* out) {
  Pass pass = describe_pass(*info);
  for (uint32_t i = 0; i < info->attachmentCount; ++i) {
    const auto* stencil = find_in_chain<VkAttachmentDescriptionStencilLayout>(
        info->pAttachments[i].pNext, VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT);
    if (!stencil) continue;
    pass.attachments[i].layout_before.stencil = stencil->stencilInitialLayout;
    pass.attachments[i].layout_after.stencil = stencil->stencilFinalLayout;
  }
  for (uint32_t i = 0; i < info->dependencyCount; ++i) {
    const auto* barrier = find_in_chain<VkMemoryBarrier2>(info->pDependencies[i].pNext,
                                                          VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
    if (barrier) pass.dependencies[i].stages = barrier->srcStageMask | barrier->dstStageMask;
  }
  pass.disallows_merging = disallows_merging(info->pNext);
  for (uint32_t i = 0; i < info->subpassCount; ++i) {
    const VkSubpassDescription2& given = info->pSubpasses[i];
    Subpass& subpass = pass.subpasses[i];
    subpass.view_mask = given.viewMask;
    if (given.pDepthStencilAttachment)
      subpass.named_depth_aspects = given.pDepthStencilAttachment->aspectMask;
    subpass.renders_to_single_sampled = renders_to_single_sampled(given.pNext);
    subpass.disallows_merging = disallows_merging(given.pNext);
    const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(
        given.pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    const auto* target = resolve ? resolve->pDepthStencilResolveAttachment : nullptr;
    if (target && target->attachment != unused) {
      pass.attachments[target->attachment].resolve_target = true;
      pass.attachments[target->attachment].last_used_in = target->layout;
      subpass.resolves.push_back(target->attachment);
    }
  }
  const std::vector descriptions = edit_operations(pass, info->pAttachments);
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
  const bool imageless = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT;
  ChainEdit edit;
  const auto* promised = find_in_chain<VkFramebufferAttachmentsCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO);
  for (uint32_t i = 0; imageless && promised && i < promised->attachmentImageInfoCount; ++i) {
    const VkImageUsageFlags& usage = promised->pAttachmentImageInfos[i].usage;
    edit.set(usage, usage_for_driver(usage));
  }
  const VkResult result = device_of(handle).CreateFramebuffer(handle, info, allocator, out);
  if (result != VK_SUCCESS) return result;
  Framebuffer& made = framebuffers[*out] = {.layers = info->layers, .imageless = imageless};
  for (uint32_t i = 0; i < info->attachmentCount; ++i) {
    made.images.push_back(
        {imageless ? Surface{} : surface_of(info->pAttachments[i]),
         passes[info->renderPass].attachments[i].load == VK_ATTACHMENT_LOAD_OP_LOAD});
  }
  return VK_SUCCESS;
}

const Intercepts intercepts{
    {"vkCreateRenderPass", create_pass},
    {"vkCreateRenderPass2", create_pass2},
    {"vkCreateFramebuffer", create_framebuffer},
};

}  // namespace

Pass& pass_of(VkRenderPass pass) { return passes[pass]; }

Pass pass_begun_by(const VkRenderPassBeginInfo& info) {
  Pass pass = passes[info.renderPass];
  const Framebuffer& framebuffer = framebuffers[info.framebuffer];
  pass.area = info.renderArea;
  pass.layers = framebuffer.layers;
  pass.imageless = framebuffer.imageless;
  const auto* views = find_in_chain<VkRenderPassAttachmentBeginInfo>(
      info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  for (size_t i = 0; i < framebuffer.images.size(); ++i) {
    Attachment& attachment = pass.attachments[i];
    attachment.surface =
        pass.imageless ? surface_of(views->pAttachments[i]) : framebuffer.images[i].surface;
    attachment.framebuffer_made_for_load = framebuffer.images[i].made_for_load;
    if (info.pClearValues && i < info.clearValueCount) attachment.clear = info.pClearValues[i];
  }
  return pass;
}

bool renders_to_single_sampled(const void* chain) {
  const auto* info = find_in_chain<VkMultisampledRenderToSingleSampledInfoEXT>(
      chain, VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT);
  return info && info->multisampledRenderToSingleSampledEnable;
}

}  // namespace tileproof::layer
