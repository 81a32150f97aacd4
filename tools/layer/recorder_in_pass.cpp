// What the recorder adds inside a pass: clears, and draws as the faults have left them.
#include "fault.h"
#include "recorder.h"
#include "rects.h"

namespace tileproof::layer {
namespace {

constexpr auto graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;

}  // namespace

void Recorder::fill(uint32_t colour, const std::vector<VkRect2D>& rects, VkClearColorValue value) {
  const VkClearAttachment target{VK_IMAGE_ASPECT_COLOR_BIT, colour, {value}};
  for (const VkRect2D& rect : rects) {
    const VkClearRect layers{rect, 0, 1};
    device.CmdClearAttachments(commands, 1, &target, 1, &layers);
  }
}

void Recorder::release_held_clear() {
  if (held_clear.attachments.empty()) return;
  device.CmdClearAttachments(commands, held_clear.attachments.size(), held_clear.attachments.data(),
                             held_clear.rects.size(), held_clear.rects.data());
  held_clear = {};
}

void Recorder::clear_depth(float depth) {
  const VkClearAttachment target{VK_IMAGE_ASPECT_DEPTH_BIT, 0, {.depthStencil = {depth, 0}}};
  const VkClearRect layers{pass.area, 0, 1};
  device.CmdClearAttachments(commands, 1, &target, 1, &layers);
}

bool Recorder::divert(DrawCommand& draw, VkRect2D rect, VkPipeline stand_in) const {
  const VkRect2D reach = overlap(draw.state.scissor, pass.area);
  const VkRect2D struck = overlap(rect, reach);
  if (is_empty(struck)) return false;
  if (!pipeline->dynamic_states.has_scissor() && !around(struck, reach).empty()) return false;
  draw.struck = struck;
  draw.stand_in = stand_in;
  return true;
}

bool Recorder::use_twin(DrawCommand& draw, VkRect2D rect) const {
  const auto twin = pipeline->twins.find(running_fault);
  return twin != pipeline->twins.end() && divert(draw, rect, twin->second);
}

void Recorder::issue(const DrawCommand& draw) {
  const auto& [buffer, offset, draws, stride, count_buffer, count_offset] = draw.indirect;
  if (count_buffer) {
    (draw.indexed ? device.CmdDrawIndexedIndirectCount : device.CmdDrawIndirectCount)(
        commands, buffer, offset, count_buffer, count_offset, draws, stride);
  } else if (buffer) {
    (draw.indexed ? device.CmdDrawIndexedIndirect : device.CmdDrawIndirect)(commands, buffer,
                                                                            offset, draws, stride);
  } else if (draw.indexed) {
    device.CmdDrawIndexed(commands, draw.count, draw.instances, draw.first, draw.vertex_offset,
                          draw.first_instance);
  } else {
    device.CmdDraw(commands, draw.count, draw.instances, draw.first, draw.first_instance);
  }
}

void Recorder::issue_in_parts(const DrawCommand& draw) {
  const auto issue_within = [&](VkRect2D rect, void (*edit)(State&)) {
    State part = draw.state;
    part.scissor = rect;
    if (edit) edit(part);
    change_state(device, commands, *pipeline, draw.state, part);
    issue(draw);
    change_state(device, commands, *pipeline, part, draw.state);
  };
  for (const VkRect2D& rest : around(draw.struck, overlap(draw.state.scissor, pass.area))) {
    issue_within(rest, nullptr);
  }
  if (!draw.stand_in) return;
  device.CmdBindPipeline(commands, graphics, draw.stand_in);
  issue_within(draw.struck, draw.edit_stand_in);
  device.CmdBindPipeline(commands, graphics, pipeline->handle);
}

void Recorder::record(const DrawCommand& draw, const State& before_faults) {
  const Descriptors contents = next_contents_;
  next_contents_ = {};
  if (!draw.happens) return;
  const bool uses_own_set = device.own_set_layout && contents != Descriptors{};
  if (uses_own_set) {
    VkDescriptorSet set = descriptor_set(contents);
    device.CmdBindDescriptorSets(commands, graphics, pipeline->layout, pipeline->own_set, 1, &set,
                                 0, nullptr);
  }
  change_state(device, commands, *pipeline, before_faults, draw.state);
  if (is_empty(draw.struck)) {
    issue(draw);
  } else {
    issue_in_parts(draw);
  }
  change_state(device, commands, *pipeline, draw.state, before_faults);
  if (uses_own_set) restore_bindings(graphics, pipeline->own_set);
}

}  // namespace tileproof::layer
