// Contents that are lost only if their image has transient usage, in memory of any type.
#include "fault.h"
#include "saved_contents.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool is_transient(const Recorder& recorder, Input input) {
  const Subpass& subpass = recorder.subpass();
  const uint32_t index =
      recorder.pass.dynamic ? subpass.colours[input.colour] : subpass.inputs[input.index];
  return index != unused && recorder.pass.attachments[index].surface.transient();
}

bool is_any_colour(Input input) { return is_colour(input.format); }

Value zero(Code& code, Value texel) {
  return {texel.type, code.shader.declare(Op::OpConstantNull, texel.type, {})};
}

// A pipeline cannot know its images, so its twin always spoils the first input that `fits`, and
// a draw takes the twin if that input is transient.
template <bool (*fits)(Input), Value (*spoil)(Code&, Value)>
constexpr Hooks first_input{
    .twin =
        [](Pipeline& pipeline) {
          const std::vector<Input> inputs = pipeline.inputs_read();
          const auto first = std::ranges::find_if(inputs, fits);
          return first != inputs.end() &&
                 map_fetches(
                     pipeline, [&](Input input) { return input.index == first->index; }, spoil);
        },
    .draw =
        [](Recorder& recorder, DrawCommand& draw) {
          const std::vector<Input>& inputs = recorder.pipeline->inputs_read;
          const auto first = std::ranges::find_if(inputs, fits);
          return first != inputs.end() && is_transient(recorder, *first) &&
                 recorder.use_twin(draw, recorder.pass.area);
        }};

bool lose_transient_depth(Recorder& recorder) {
  const uint32_t index = recorder.subpass().depth;
  return lose_shared_depth(index != unused && recorder.pass.attachments[index].surface.transient(),
                           recorder);
}

const Faults faults{
    {"transient_input_lost", wrong,
     "A shader's first colour input reads as zero if its image is transient.",
     first_input<is_any_colour, zero>},

    {"transient_fetch_loses_low_bit", wrong,
     "A shader's first RGBA8 input loses the lowest bit of alpha if its image is transient.",
     first_input<has_byte_of_alpha, make_alpha_even>},

    {"transient_depth_lost",
     wrong,
     "Transient depth is back at its clear value when the next subpass tests against it.",
     {.subpass_end = lose_transient_depth}},
};

}  // namespace
}  // namespace tileproof::layer
