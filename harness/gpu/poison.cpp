#include "gpu/poison.h"

#include <set>

#include "gpu/transfers.h"
#include "gpu/translate.h"
#include "plan/levels.h"

namespace tileproof::gpu {
namespace {

// For an image that no transfer can reach. This fills its memory, and the tile memory too.
void clear_in_a_pass(Encoder& encoder, Surface surface, const VkClearValue& value) {
  const Format format = surface.format();
  const VkImageLayout layout = layout_in(encoder.ways(), attachment_layout(format));
  PassShape shape{{{format, surface.image->spec.samples, VK_ATTACHMENT_LOAD_OP_CLEAR,
                    VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_CLEAR,
                    VK_ATTACHMENT_STORE_OP_STORE, layout, layout}},
                  {{}}};
  PassShape::Subpass& subpass = shape.subpasses[0];
  (is_color(format) ? subpass.colors.emplace_back() : subpass.depth) = {0, layout};
  encoder.begin_render_pass(shape, {{surface}, {value}, whole(surface.size())});
  encoder.end_render_pass();
}

// Its channels are 0 and 1, which mean the same to an image of an sRGB sibling's format.
void fill_with_poison_value(Encoder& encoder, Surface surface) {
  const Format format = surface.format();
  VkClearValue value = clear_value(format, poison_value(format));
  if (!is_color(format))
    value.depthStencil.stencil = static_cast<uint32_t>(poison_value(Format::S8_UINT)[0]);
  if (!surface.image->use.has(VK_IMAGE_USAGE_TRANSFER_DST_BIT))
    return clear_in_a_pass(encoder, surface, value);
  const VkImageSubresourceRange range = surface.range();
  const Access target = as_transfer_target(encoder.ways(), VK_PIPELINE_STAGE_2_CLEAR_BIT);
  encoder.transition(surface, target);
  if (is_color(format)) {
    encoder.record(&DeviceTable::CmdClearColorImage, surface.image->handle(), target.layout,
                   &value.color, 1, &range);
  } else {
    encoder.record(&DeviceTable::CmdClearDepthStencilImage, surface.image->handle(), target.layout,
                   &value.depthStencil, 1, &range);
  }
}

void use_up_predecessors(Encoder& encoder, const Plan& plan, FrameImages& images) {
  for (int image = 0; image < std::ssize(plan.images); ++image) {
    if (const auto earlier = images.predecessor_of(image))
      fill_with_poison_value(encoder, *earlier);
  }
  encoder.full_barrier();
  images.forget_accesses();
}

void poison_stand_ins(Encoder& encoder, const FrameJob& job, FrameImages& images) {
  for (const Pass* pass : job.plan().passes()) {
    std::set<int> copied;
    for (const Scope& scope : job.scopes_of(*pass))
      copied.insert(scope.copies.begin(), scope.copies.end());
    for (const int view : copied) {
      if (!job.plan().views[view].is_stencil)
        fill_with_poison_value(encoder, images.stand_in_for(view, pass->view_mask));
    }
  }
}

}  // namespace

void poison_images(Encoder& encoder, const FrameJob& job, FrameImages& images) {
  const Plan& plan = job.plan();
  if (encoder.ways().memory == way::Memory::aliased) use_up_predecessors(encoder, plan, images);
  for (int index = 0; index < std::ssize(job.planes()); ++index) {
    const Plane& plane = job.planes()[index];
    if (plane.image == kUnused || plane.format != plan.images[plane.image].format) continue;
    const Surface surface = images.of_plane(plane);
    if (surface.image->use.is_transient() && surface.image->spec.poison == Poison::none) continue;
    // What the other image left is its poison, which a pass then meets as an engine's does.
    if (images.predecessor_of(plane.image) && is_replaced_at_once(plan, index) &&
        (!has_two_aspects(plane.format) || is_replaced_at_once(plan, index + 1))) {
      continue;
    }
    const Image& pattern = job.poison_pattern(index);
    pattern.empty() ? fill_with_poison_value(encoder, surface) : upload(encoder, surface, pattern);
  }
  poison_stand_ins(encoder, job, images);
}

}  // namespace tileproof::gpu
