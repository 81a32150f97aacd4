#include "gpu/state_commands.h"

#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

class StateCommands {
 public:
  StateCommands(const Encoder& encoder, const DrawState& wanted, const DrawState* known)
      : encoder_(encoder), wanted_(wanted), known_(known) {}

  void set_window(bool with_count) const {
    const VkViewport viewport = to_vulkan(wanted_.viewport);
    const VkRect2D scissor = to_vulkan(wanted_.scissor);
    if (with_count) {
      set(&DrawState::viewport, &DeviceTable::CmdSetViewportWithCount, 1, &viewport);
      set(&DrawState::scissor, &DeviceTable::CmdSetScissorWithCount, 1, &scissor);
    } else {
      set(&DrawState::viewport, &DeviceTable::CmdSetViewport, 0, 1, &viewport);
      set(&DrawState::scissor, &DeviceTable::CmdSetScissor, 0, 1, &scissor);
    }
  }

  void set_core() const {
    const DrawState& to = wanted_;
    set(&DrawState::line_width, &DeviceTable::CmdSetLineWidth, to.line_width);
    set(&DrawState::bias, &DeviceTable::CmdSetDepthBias, to.bias[0], to.bias[1], to.bias[2]);
    set(&DrawState::blend_constant, &DeviceTable::CmdSetBlendConstants, to.blend_constant.data());
    set(&DrawState::bounds, &DeviceTable::CmdSetDepthBounds, to.bounds[0], to.bounds[1]);
    set_by_face(&DrawState::compare_masks, &DeviceTable::CmdSetStencilCompareMask);
    set_by_face(&DrawState::write_masks, &DeviceTable::CmdSetStencilWriteMask);
    set_by_face(&DrawState::references, &DeviceTable::CmdSetStencilReference);
  }

  void set_extended() const {
    const DrawState& to = wanted_;
    set(&DrawState::cull, &DeviceTable::CmdSetCullMode, to_vulkan(to.cull));
    set(&DrawState::clockwise, &DeviceTable::CmdSetFrontFace, front_face_of(to));
    set(&DrawState::topology, &DeviceTable::CmdSetPrimitiveTopology, to_vulkan(to.topology));
    set(&DrawState::depth_test, &DeviceTable::CmdSetDepthCompareOp, to_vulkan(to.depth_test));
    set_switch(&DrawState::restarts, &DeviceTable::CmdSetPrimitiveRestartEnable);
    set_switch(&DrawState::discards, &DeviceTable::CmdSetRasterizerDiscardEnable);
    set_switch(&DrawState::is_biased, &DeviceTable::CmdSetDepthBiasEnable);
    set_switch(&DrawState::tests_depth, &DeviceTable::CmdSetDepthTestEnable);
    set_switch(&DrawState::writes_depth, &DeviceTable::CmdSetDepthWriteEnable);
    set_switch(&DrawState::tests_bounds, &DeviceTable::CmdSetDepthBoundsTestEnable);
    set_switch(&DrawState::tests_stencil, &DeviceTable::CmdSetStencilTestEnable);
    for_changed_faces(&DrawState::stencil_ops, [&](VkStencilFaceFlags faces, const auto& ops) {
      encoder_.record(&DeviceTable::CmdSetStencilOp, faces, to_vulkan(ops.on_fail),
                      to_vulkan(ops.on_pass), to_vulkan(ops.on_depth_fail), to_vulkan(ops.test));
    });
  }

  void set_third(int samples, bool has_other_samples) const {
    set_switch(&DrawState::clamps_depth, &DeviceTable::CmdSetDepthClampEnableEXT);
    set_switch(&DrawState::alpha_to_coverage, &DeviceTable::CmdSetAlphaToCoverageEnableEXT);
    if (has_other_samples || differs(&DrawState::sample_mask)) {
      encoder_.record(&DeviceTable::CmdSetSampleMaskEXT,
                      static_cast<VkSampleCountFlagBits>(samples), &wanted_.sample_mask);
    }
    const bool has_same_count = known_ && known_->targets.size() == wanted_.targets.size();
    for (uint32_t i = 0; i < wanted_.targets.size(); ++i) {
      if (has_same_count && known_->targets[i] == wanted_.targets[i]) continue;
      const VkPipelineColorBlendAttachmentState to = blend_state(wanted_.targets[i]);
      const VkColorBlendEquationEXT equation{to.srcColorBlendFactor, to.dstColorBlendFactor,
                                             to.colorBlendOp,        to.srcAlphaBlendFactor,
                                             to.dstAlphaBlendFactor, to.alphaBlendOp};
      encoder_.record(&DeviceTable::CmdSetColorWriteMaskEXT, i, 1, &to.colorWriteMask);
      encoder_.record(&DeviceTable::CmdSetColorBlendEnableEXT, i, 1, &to.blendEnable);
      encoder_.record(&DeviceTable::CmdSetColorBlendEquationEXT, i, 1, &equation);
    }
  }

 private:
  template <class Value>
  bool differs(Value DrawState::* member) const {
    return !known_ || known_->*member != wanted_.*member;
  }

  template <class Value, class Command, class... Operands>
  void set(Value DrawState::* member, Command command, Operands... operands) const {
    if (differs(member)) encoder_.record(command, operands...);
  }

  template <class Command>
  void set_switch(bool DrawState::* member, Command command) const {
    set(member, command, VkBool32{wanted_.*member});
  }

  template <class Values, class Record>
  void for_changed_faces(Values DrawState::* member, Record record) const {
    const auto& [front, back] = wanted_.*member;
    const bool front_differs = !known_ || (known_->*member)[0] != front;
    const bool back_differs = !known_ || (known_->*member)[1] != back;
    if (front_differs && back_differs && front == back)
      return record(VK_STENCIL_FACE_FRONT_AND_BACK, front);
    if (front_differs) record(VK_STENCIL_FACE_FRONT_BIT, front);
    if (back_differs) record(VK_STENCIL_FACE_BACK_BIT, back);
  }

  template <class Command>
  void set_by_face(DrawState::ByFace DrawState::* member, Command command) const {
    for_changed_faces(member, [&](VkStencilFaceFlags faces, uint32_t value) {
      encoder_.record(command, faces, value);
    });
  }

  const Encoder& encoder_;
  const DrawState& wanted_;
  const DrawState* known_;
};

}  // namespace

void set_state(Encoder& encoder, const DrawState& wanted, way::State level, int samples) {
  Bound& bound = encoder.bound;
  // A pipeline that holds a piece of state replaces what a command set.
  if (level == way::State::static_state) return bound.state.reset();
  const StateCommands commands(encoder, wanted, bound.state ? &*bound.state : nullptr);
  commands.set_window(sets_extended_state(level));
  if (sets_core_state(level)) commands.set_core();
  if (sets_extended_state(level)) commands.set_extended();
  if (level == way::State::extended_state3) commands.set_third(samples, samples != bound.samples);
  bound.state = wanted;
  bound.samples = samples;
}

}  // namespace tileproof::gpu
