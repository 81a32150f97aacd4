// Legal drivers on which a picture that repeats need not repeat exactly. Vulkan promises no
// invariance under translation, even by whole pixels (app/invariance#invariance).
#include <bit>

#include "fault.h"
#include "recorder.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;
using spv::Decoration;

// The top bit of a hash, which has no period that a frame could share.
Value round_by_pixel(Code& code, Value exact) {
  Shader& shader = code.shader;
  const Value pixel = code.pixel();
  const auto mix = [&](Value value) {
    const Value spread = code.binary(Op::OpIMul, value, shader.integer(0x9E3779B1));
    return code.binary(Op::OpBitwiseXor, spread,
                       code.binary(Op::OpShiftRightLogical, spread, shader.integer(15)));
  };
  const Value hash = mix(code.binary(Op::OpIAdd, mix(code.lane(pixel, 0)), code.lane(pixel, 1)));
  const Value up = code.compare(Op::OpUGreaterThanEqual, mix(hash), shader.integer(1U << 31));
  return code.select(up, code.glsl(GLSLstd450Ceil, exact), code.glsl(GLSLstd450Floor, exact));
}

constexpr uint32_t subpixel_bits = 4;

bool truncate_positions(Pipeline& pipeline) {
  Shader& shader = pipeline.vertex;
  if (shader.body.empty()) return false;
  const Id vec4 = shader.vector_of(shader.float_type(), 4);
  const Id viewports = shader.add_buffer(vec4, pipeline.own_set, viewport_binding);
  shader.decorate(viewports, Decoration::NonWritable);
  return map_position(shader, [&](Code& code, Value given) {
    const Value viewport = code.load_element(viewports, shader.integer(0));
    const Value w = code.lane(given, 3);
    Value snapped = given;
    for (const uint32_t axis : {0, 1}) {
      const Value clip = code.lane(given, axis);
      const Value scale = code.binary(Op::OpFDiv, code.lane(viewport, axis), w);
      const Value steps =
          code.glsl(GLSLstd450Fma, clip, {scale.id, code.lane(viewport, 2 + axis).id});
      // A vertex on the grid must stay there, although this arithmetic may put it just below.
      const Value whole = code.glsl(GLSLstd450Floor, code.binary(Op::OpFAdd, steps, 1.0F / 32));
      const Value shift = code.binary(Op::OpFDiv, code.binary(Op::OpFSub, whole, steps), scale);
      snapped = code.with_lane(snapped, axis, code.binary(Op::OpFAdd, clip, shift));
    }
    const Value in_front = code.compare(Op::OpFOrdGreaterThan, w, shader.floats(w.type, {0}));
    return code.select(in_front, snapped, given);
  });
}

// Half its size and its centre, in subpixel steps.
bool give_viewport(Recorder& recorder, DrawCommand& draw) {
  constexpr float steps = 1 << subpixel_bits;
  const VkViewport& view = draw.state.viewport;
  const std::array<float, 4> lanes{view.width / 2 * steps, view.height / 2 * steps,
                                   (view.x + view.width / 2) * steps,
                                   (view.y + view.height / 2) * steps};
  recorder.use_constants(viewport_binding, std::bit_cast<std::array<uint32_t, 4>>(lanes));
  return false;
}

const Faults faults{
    // fundamentals#fundamentals-fpfixedconv: either of the two closest integers will do.
    {"round_by_position",
     legal,
     "A UNORM output between two codes takes either, by a hash of the pixel's position.",
     {.pipeline = [](Pipeline& p) { return round_outputs(p, 1, 16, round_by_pixel); }}},

    // limits#limits-subPixelPrecisionBits: four bits are enough, and no rounding is prescribed.
    {"vertices_truncated",
     legal,
     "Offers four bits of subpixel precision, and truncates vertices to 1/16 pixel.",
     {.own_descriptors = true,
      .offer =
          [](Offer& offer) {
            offer.properties.limits.subPixelPrecisionBits = subpixel_bits;
            return false;
          },
      .pipeline = truncate_positions,
      .draw = give_viewport}},
};

}  // namespace
}  // namespace tileproof::layer
