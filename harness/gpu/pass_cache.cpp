#include "gpu/pass_cache.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "base/text.h"
#include "gpu/dependencies.h"
#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

struct Version1 {
  using Attachment = VkAttachmentDescription;
  using Reference = VkAttachmentReference;
  using Subpass = VkSubpassDescription;
  using Dependency = VkSubpassDependency;
  using Info = VkRenderPassCreateInfo;
};

struct Version2 {
  using Attachment = VkAttachmentDescription2;
  using Reference = VkAttachmentReference2;
  using Subpass = VkSubpassDescription2;
  using Dependency = VkSubpassDependency2;
  using Info = VkRenderPassCreateInfo2;
};

// Only the second version's structures carry their type.
template <class T>
T blank([[maybe_unused]] VkStructureType type) {
  T value{};
  if constexpr (requires { value.sType; }) value.sType = type;
  return value;
}

// The create info of a shape, and all that it points to. Vulkan 1.1 may have only version 1.
template <class Version>
class Description {
 public:
  explicit Description(const PassShape& shape) : shape_(shape) {
    for (const PassShape::Attachment& attachment : shape.attachments) add(attachment);
    for (const PassShape::Subpass& subpass : shape.subpasses) add(subpass);
    for (const SubpassDependency& dependency : dependencies_of(shape)) add(dependency);
    info.attachmentCount = count_of(attachments_);
    info.pAttachments = attachments_.data();
    info.subpassCount = count_of(subpasses);
    info.pSubpasses = subpasses.data();
    info.dependencyCount = count_of(dependencies_);
    info.pDependencies = dependencies_.data();
  }

  const typename Version::Reference* refer_to(const std::vector<PassShape::Reference>& list) {
    return refer_to(list, shape_.named_aspects);
  }

  const typename Version::Reference* refer_to(const std::vector<PassShape::Reference>& list,
                                              [[maybe_unused]] NamedAspects named) {
    auto& references = references_.emplace_back();
    for (const auto& [attachment, layout] : list) {
      auto& reference = references.emplace_back(
          blank<typename Version::Reference>(VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2));
      reference.attachment = attachment;
      reference.layout = layout;
      if constexpr (std::is_same_v<Version, Version2>) {
        if (attachment == VK_ATTACHMENT_UNUSED || named == NamedAspects::none) continue;
        const Format format = shape_.attachments[attachment].format;
        reference.aspectMask = named == NamedAspects::all ? aspects_of(format) : one_aspect(format);
      }
    }
    return references.empty() ? nullptr : references.data();
  }

  typename Version::Info info = blank<typename Version::Info>(
      std::is_same_v<Version, Version2> ? VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2
                                        : VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO);
  std::vector<typename Version::Subpass> subpasses;

 private:
  void add(const PassShape::Attachment& from) {
    auto& to = attachments_.emplace_back(
        blank<typename Version::Attachment>(VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2));
    to.format = vulkan_format(from.format);
    to.samples = static_cast<VkSampleCountFlagBits>(from.samples);
    to.loadOp = from.load;
    to.storeOp = from.store;
    to.stencilLoadOp = from.stencil_load;
    to.stencilStoreOp = from.stencil_store;
    to.initialLayout = from.first_layout;
    to.finalLayout = from.last_layout;
  }

  void add(const PassShape::Subpass& from) {
    auto& to = subpasses.emplace_back(
        blank<typename Version::Subpass>(VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2));
    if (from.raster_order) {
      to.flags = VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT;
    }
    to.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS;
    to.inputAttachmentCount = count_of(from.inputs);
    to.pInputAttachments = refer_to(from.inputs, NamedAspects::first);
    to.colorAttachmentCount = count_of(from.colors);
    to.pColorAttachments = refer_to(from.colors);
    to.pResolveAttachments = refer_to(from.resolves);
    if (from.depth.attachment != VK_ATTACHMENT_UNUSED) {
      to.pDepthStencilAttachment = refer_to({from.depth});
    }
    to.preserveAttachmentCount = count_of(from.preserved);
    to.pPreserveAttachments = from.preserved.data();
    if constexpr (std::is_same_v<Version, Version2>) to.viewMask = shape_.view_mask;
  }

  void add(const SubpassDependency& from) {
    auto& to = dependencies_.emplace_back(
        blank<typename Version::Dependency>(VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2));
    to.srcSubpass = from.from;
    to.dstSubpass = from.to;
    to.srcStageMask = from.barrier.from_stages;
    to.dstStageMask = from.barrier.to_stages;
    to.srcAccessMask = from.barrier.writes;
    to.dstAccessMask = from.barrier.accesses;
    to.dependencyFlags = from.barrier.flags;
  }

  const PassShape& shape_;
  std::vector<typename Version::Attachment> attachments_;
  std::vector<std::vector<typename Version::Reference>> references_;
  std::vector<typename Version::Dependency> dependencies_;
};

Handle<VkRenderPass> create_version1(const Device& device, const PassShape& shape) {
  Description<Version1> description(shape);
  const std::vector<uint32_t> masks(shape.subpasses.size(), shape.view_mask);
  VkRenderPassMultiviewCreateInfo multiview{
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
      .subpassCount = count_of(masks),
      .pViewMasks = masks.data(),
      .correlationMaskCount = 1,
      .pCorrelationMasks = &shape.view_mask};
  if (shape.view_mask) chain(description.info, multiview);
  return TILEPROOF_CREATE(device, RenderPass, description.info);
}

struct SubpassExtensions {
  VkSubpassDescriptionDepthStencilResolve depth_resolve{
      VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE};
  VkMultisampledRenderToSingleSampledInfoEXT on_chip{
      VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_TRUE};
  VkRenderPassCreationControlEXT control{VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_CONTROL_EXT,
                                         nullptr, VK_TRUE};
  VkRenderPassSubpassFeedbackCreateInfoEXT request{
      VK_STRUCTURE_TYPE_RENDER_PASS_SUBPASS_FEEDBACK_CREATE_INFO_EXT};
  VkRenderPassSubpassFeedbackInfoEXT feedback{
      static_cast<VkSubpassMergeStatusEXT>(kMergeNotWritten), {}, kMergeNotWritten};
};

Handle<VkRenderPass> create_version2(const Device& device, const PassShape& shape,
                                     MergeFeedback* feedback) {
  Description<Version2> description(shape);
  description.info.correlatedViewMaskCount = shape.view_mask ? 1 : 0;
  description.info.pCorrelatedViewMasks = &shape.view_mask;
  std::vector<SubpassExtensions> extensions(shape.subpasses.size());
  for (size_t i = 0; i < extensions.size(); ++i) {
    const PassShape::Subpass& from = shape.subpasses[i];
    VkSubpassDescription2& subpass = description.subpasses[i];
    SubpassExtensions& more = extensions[i];
    if (from.depth_resolve_mode != VK_RESOLVE_MODE_NONE) {
      more.depth_resolve.depthResolveMode = from.depth_resolve_mode;
      if (has_stencil(shape.attachments[from.depth.attachment].format)) {
        more.depth_resolve.stencilResolveMode = from.depth_resolve_mode;
      }
      if (from.depth_resolve.attachment != VK_ATTACHMENT_UNUSED) {
        more.depth_resolve.pDepthStencilResolveAttachment =
            description.refer_to({from.depth_resolve});
      }
      chain(subpass, more.depth_resolve);
    }
    more.on_chip.rasterizationSamples = static_cast<VkSampleCountFlagBits>(shape.on_chip_samples);
    if (shape.on_chip_samples) chain(subpass, more.on_chip);
    if (from.disallow_merging) chain(subpass, more.control);
    more.request.pSubpassFeedback = &more.feedback;
    if (feedback) chain(subpass, more.request);
  }

  VkRenderPassCreationControlEXT control = SubpassExtensions().control;
  if (shape.disallow_merging) chain(description.info, control);
  VkRenderPassCreationFeedbackInfoEXT answer{kMergeNotWritten};
  VkRenderPassCreationFeedbackCreateInfoEXT request{
      VK_STRUCTURE_TYPE_RENDER_PASS_CREATION_FEEDBACK_CREATE_INFO_EXT, nullptr, &answer};
  if (feedback) chain(description.info, request);

  auto pass =
      create(device, device.vk.CreateRenderPass2, device.vk.DestroyRenderPass, description.info);
  if (feedback) {
    feedback->count = answer.postMergeSubpassCount;
    for (const SubpassExtensions& more : extensions) {
      const std::string_view words = driver_text(more.feedback.description);
      uint32_t status = 0;  // Not read as the enumeration: a broken driver may leave its range.
      std::memcpy(&status, &more.feedback.subpassMergeStatus, sizeof status);
      feedback->subpasses.push_back({status, more.feedback.postMergeIndex, std::string(words),
                                     words.size() < VK_MAX_DESCRIPTION_SIZE});
    }
  }
  return pass;
}

}  // namespace

Duties PassShape::Subpass::duties_of(uint32_t attachment) const {
  const auto is_among = [&](const std::vector<Reference>& references) {
    return std::ranges::count(references, attachment, &Reference::attachment) > 0;
  };
  const bool is_depth_buffer = depth.attachment == attachment;
  return {.is_drawn = is_among(colors) || is_depth_buffer,
          .is_input = is_among(inputs),
          .is_resolved = is_among(resolves) || depth_resolve.attachment == attachment ||
                         (is_depth_buffer && depth_resolve_mode != VK_RESOLVE_MODE_NONE)};
}

PassShape PassShape::compatible() const {
  PassShape result = *this;
  for (Attachment& attachment : result.attachments) {
    attachment.load = attachment.stencil_load = VK_ATTACHMENT_LOAD_OP_LOAD;
    attachment.store = attachment.stencil_store = VK_ATTACHMENT_STORE_OP_STORE;
  }
  return result;
}

VkRenderPass PassCache::get(const PassShape& shape) {
  const std::scoped_lock lock(mutex_);
  Handle<VkRenderPass>& pass = passes_[shape];
  if (pass == VK_NULL_HANDLE) {
    pass = device_.capabilities.render_pass2 ? create_version2(device_, shape, nullptr)
                                             : create_version1(device_, shape);
    device_.name(
        VK_OBJECT_TYPE_RENDER_PASS, pass,
        text("{} subpasses, {} attachments", shape.subpasses.size(), shape.attachments.size()));
  }
  return pass;
}

MergeFeedback PassCache::merge_feedback(const PassShape& shape) const {
  MergeFeedback feedback;
  create_version2(device_, shape, &feedback);
  return feedback;
}

}  // namespace tileproof::gpu
