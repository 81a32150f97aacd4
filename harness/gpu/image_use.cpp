#include "gpu/image_use.h"

#include <algorithm>

#include "base/visit.h"
#include "plan/levels.h"

namespace tileproof::gpu {
namespace {

// What a plan itself does with an image.
struct Needs {
  bool is_attached = false;
  bool is_input = false;
  bool is_read_while_attached = false;
  bool is_on_chip = false;
  bool is_texture = false;
  bool is_source = false;
  bool is_target = false;
  bool is_storage = false;
  bool is_converted = false;  // By a command that goes by the image's own format.
};

void note_pass(const Plan& plan, const Pass& pass, int image, Needs& needs) {
  for (const Step& step : pass.steps) {
    for (const StepResolve& each : step.resolves)
      needs.is_attached |= plan.views[each.to].image == image;
    for (const Attachment& each : pass.attachments) {
      if (plan.views[each.view].image != image) continue;
      needs.is_attached = true;
      needs.is_on_chip |= pass.on_chip_samples.has_value();
      needs.is_input |= plan.reads(step, each.view);
      needs.is_read_while_attached |= plan.reads(step, each.view) && plan.attaches(step, each.view);
    }
  }
}

Needs needs_of(const Plan& plan, int image) {
  Needs needs;
  const auto is_own = [&](int view) { return plan.views[view].image == image; };
  const auto note_transfer = [&](const ViewTransfer& transfer, bool converts) {
    needs.is_source |= is_own(transfer.from);
    needs.is_target |= is_own(transfer.to);
    needs.is_converted |= converts && (is_own(transfer.from) || is_own(transfer.to));
  };
  for (const Operation& operation : plan.operations) {
    match(
        operation, [&](const Pass& pass) { note_pass(plan, pass, image, needs); },
        [&](const Copy& copy) { note_transfer(copy, false); },
        [&](const Blit& blit) {
          if (!blit.by_dispatch) return note_transfer(blit, true);
          needs.is_texture |= is_own(blit.from);
          needs.is_storage |= is_own(blit.to);
        },
        [&](const Resolve& resolve) { note_transfer(resolve, true); },
        [&](const Dispatch& dispatch) {
          needs.is_storage |= dispatch.target != kUnused && is_own(dispatch.target);
        });
  }
  for (const Invocation* each : plan.invocations())
    needs.is_texture |= std::ranges::any_of(each->textures, is_own, &Texture::view);
  return needs;
}

bool shows_a_pattern(const Plan& plan, int image) {
  if (!has_poison_pattern(plan.images[image])) return false;
  const std::vector<Plane> planes = plan.planes();
  for (int plane = 0; plane < std::ssize(planes); ++plane) {
    if (planes[plane].image == image && !is_replaced_at_once(plan, plane)) return true;
  }
  return false;
}

// The same bytes, as engines view them to turn the sRGB conversion on and off.
Format sibling_of(Format format) {
  using enum Format;
  for (const auto& [linear, srgb] :
       {std::pair{R8G8B8A8_UNORM, R8G8B8A8_SRGB}, std::pair{B8G8R8A8_UNORM, B8G8R8A8_SRGB}}) {
    if (format == linear) return srgb;
    if (format == srgb) return linear;
  }
  return format;
}

VkImageUsageFlags usage_of(const Plan& plan, int image, Read read, const Needs& needs,
                           const Ways& ways) {
  const bool is_least = ways.usage == way::Usage::least_usage;
  const ImageSpec& spec = plan.images[image];
  const VkImageUsageFlags attachment = is_color(spec.format)
                                           ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                           : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  VkImageUsageFlags usage = 0;
  const auto add = [&](bool applies, VkImageUsageFlags more) { usage |= applies ? more : 0; };
  add(needs.is_input && read == Read::input, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
  // What is read as a texture has to be stored, whatever the plan would like.
  const bool is_texture = needs.is_texture || (needs.is_input && read == Read::texture);
  if (spec.transient && !is_texture)
    return usage | attachment | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
  const bool is_source = needs.is_source || (needs.is_read_while_attached && read == Read::texture);
  add(!is_least || needs.is_attached || spec.samples > 1, attachment);
  // The read-only layout of depth and stencil is for attachments, also when it is only sampled.
  add(ways.layouts == way::Layouts::read_only && !is_color(spec.format), attachment);
  add(needs.is_storage, VK_IMAGE_USAGE_STORAGE_BIT);
  const bool needs_transfer = spec.samples == 1 && is_read_back_only_by_transfer(spec.format);
  add(!is_least || is_source || needs_transfer, VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  add(!is_least || needs.is_target || !needs.is_attached || shows_a_pattern(plan, image),
      VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  // A shader reads back what no transfer can.
  add(is_texture || spec.samples > 1 || !(usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT),
      VK_IMAGE_USAGE_SAMPLED_BIT);
  return usage;
}

}  // namespace

ImageUse use_of(const Plan& plan, int image, Read read, const Ways& ways) {
  const ImageSpec& spec = plan.images[image];
  const Needs needs = needs_of(plan, image);
  ImageUse use{.usage = usage_of(plan, image, read, needs, ways), .format = spec.format};
  if (spec.is_cube) use.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  if (needs.is_on_chip) use.flags |= VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
  std::vector<VkFormat> formats{vulkan_format(spec.format)};
  const auto allow = [&](Format format) {
    use.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    if (!std::ranges::count(formats, vulkan_format(format)))
      formats.push_back(vulkan_format(format));
  };
  for (const View& view : plan.views) {
    if (view.image == image && view.format) allow(*view.format);
  }
  const bool is_mutable =
      ways.formats == way::Formats::mutable_format && is_color(spec.format) && !needs.is_storage;
  if (is_mutable) allow(sibling_of(spec.format));
  if (is_mutable && !needs.is_converted) use.format = sibling_of(spec.format);
  // A list lets a driver keep compression, so both with and without one are routes of their own.
  if (ways.framebuffers == way::Framebuffers::imageless || (is_mutable && image % 2 == 1))
    use.view_formats = std::move(formats);
  return use;
}

bool is_replaced_at_once(const Plan& plan, int plane) {
  const auto is_among = [&](const std::vector<int>& planes) {
    return std::ranges::count(planes, plane) > 0;
  };
  const auto in_pass = [&](const Pass& pass) -> std::optional<bool> {
    const bool is_whole = plan.area_of(pass) == whole(plan.size_of(pass));
    for (const int index : pass.view_indices()) {
      for (const Attachment& each : pass.attachments) {
        if (plan.plane_of(each.view, index) != plane) continue;
        return is_whole && plan.uses(pass, each.view) && each.starts_afresh();
      }
    }
    if (is_among(plan.planes_of(pass))) return is_whole;
    for (const Step& step : pass.steps) {
      for (const Draw* draw : step.draws()) {
        if (is_among(plan.textures_of(*draw))) return false;
      }
    }
    return std::nullopt;
  };
  const auto in_transfer = [&](const ViewTransfer& transfer) -> std::optional<bool> {
    for (int layer = 0; layer < transfer.layers; ++layer) {
      if (is_among({plan.plane_of(transfer.from, layer), plan.plane_of(transfer.to, layer)}))
        return false;
    }
    return std::nullopt;
  };
  const auto in_dispatch = [&](const Dispatch& dispatch) {
    return is_among(plan.textures_of(dispatch)) || plan.plane_written_by(dispatch) == plane
               ? std::optional(false)
               : std::nullopt;
  };
  for (const Operation& operation : plan.operations) {
    if (const auto answer = match(operation, in_pass, in_transfer, in_dispatch)) return *answer;
  }
  return false;
}

}  // namespace tileproof::gpu
