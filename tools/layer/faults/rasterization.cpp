// Which pixels a primitive covers, and what it interpolates there.
#include "fault.h"
#include "recorder.h"
#include "rects.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool mirror_scissor(State& state) {
  const VkViewport& viewport = state.viewport;
  if (viewport.height >= 0) return false;
  const int top = static_cast<int>(viewport.y + viewport.height);
  const int bottom = static_cast<int>(viewport.y);
  VkRect2D& scissor = state.scissor;
  const bool inside = scissor.offset.y >= top && bottom_of(scissor) <= bottom;
  return set_if(inside, scissor.offset.y, std::max(top + bottom - bottom_of(scissor), 0));
}

bool is_point_size(const Shader& shader, Id pointer) {
  constexpr uint32_t built_in = word(spv::BuiltIn::PointSize);
  const Instruction chain = shader.definition(pointer);
  if (chain.op != Op::OpAccessChain) {
    return shader.decoration(pointer, spv::Decoration::BuiltIn) == built_in;
  }
  const Instruction index = shader.definition(chain.operands[1]);
  if (index.op != Op::OpConstant) return false;
  const Words member{shader.pointee(chain.operands[0]), index.operands[0],
                     word(spv::Decoration::BuiltIn), built_in};
  return std::ranges::any_of(shader.head, [&](const Instruction& note) {
    return note.op == Op::OpMemberDecorate && note.operands == member;
  });
}

bool shrink_points(Pipeline& pipeline) {
  if (pipeline.assembly.topology != VK_PRIMITIVE_TOPOLOGY_POINT_LIST ||
      !has_depth(pipeline.depth_format)) {
    return false;
  }
  Shader& shader = pipeline.vertex;
  return shader.rewrite([&](Code&, Instruction& store) {
    return store.op == Op::OpStore && is_point_size(shader, store.operands[0]) &&
           set_if(true, store.operands[1], shader.floats(shader.float_type(), {1}).id);
  });
}

bool interpolate_linearly(Pipeline& pipeline) {
  if (!pipeline.multisampled()) return false;
  Shader& shader = pipeline.fragment;
  bool changed = false;
  for (const Id input : shader.variables(spv::StorageClass::Input)) {
    const auto has = [&](spv::Decoration kind) { return shader.decoration(input, kind) != absent; };
    using enum spv::Decoration;
    if (!has(Location) || has(Flat) || has(NoPerspective)) continue;
    shader.decorate(input, NoPerspective);
    changed = true;
  }
  return changed;
}

// The negated position projects to the same point, and no plane clips it for its w.
Value project_from_behind(Code& code, Value position) {
  const Value w = code.lane(position, 3);
  const Value behind = code.compare(Op::OpFOrdLessThan, w, code.shader.floats(w.type, {0}));
  return code.select(behind, code.binary(Op::OpFMul, position, -1.0F), position);
}

Value clamp_to_guard_band(Code& code, Value position) {
  constexpr float viewports = 8;
  const Value w = code.glsl(GLSLstd450FAbs, code.lane(position, 3));
  const Value x = code.glsl(
      GLSLstd450FClamp, code.lane(position, 0),
      {code.binary(Op::OpFMul, w, -viewports).id, code.binary(Op::OpFMul, w, viewports).id});
  return code.with_lane(position, 0, x);
}

const Faults faults{
    // fragops#fragops-scissor: it is in framebuffer coordinates.
    {"flipped_viewport_mirrors_scissor",
     wrong,
     "A viewport of negative height turns a scissor within it upside down too.",
     {.state = mirror_scissor}},

    // primsrast#primsrast-points: the size is the shader's.
    {"point_size_lost_with_depth",
     wrong,
     "With a depth attachment, points are one pixel wide, whatever gl_PointSize says.",
     {.pipeline = shrink_points}},

    // primsrast#primsrast-lines: the width holds for every line topology.
    {"wide_line_strip_is_thin",
     wrong,
     "A line strip is one pixel wide, whatever the line width.",
     {.state =
          [](State& s) {
            return set_if(s.topology == VK_PRIMITIVE_TOPOLOGY_LINE_STRIP && s.line_width > 1,
                          s.line_width, 1);
          }}},

    // primsrast#primsrast-polygons-basic: the weights are divided by each vertex's w.
    {"multisampled_varyings_lose_perspective",
     wrong,
     "With multisampling, varyings are interpolated without perspective.",
     {.pipeline = interpolate_linearly}},

    // vertexpostproc#vertexpostproc-clipping: it comes before the division by w.
    {"vertex_behind_eye_projected",
     wrong,
     "A vertex behind the eye is divided by its negative w, and its primitive is not cut there.",
     {.pipeline = [](Pipeline& p) { return map_position(p.vertex, project_from_behind); }}},

    {"guard_band_clamps",
     wrong,
     "A vertex far to the left or right is moved to the guard band's edge, and not clipped.",
     {.pipeline = [](Pipeline& p) { return map_position(p.vertex, clamp_to_guard_band); }}},
};

}  // namespace
}  // namespace tileproof::layer
