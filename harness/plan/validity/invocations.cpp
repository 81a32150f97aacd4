// Draws and dispatches: their programs, state and meshes.

#include <algorithm>
#include <cmath>

#include "plan/link.h"
#include "plan/use.h"
#include "plan/validity/parts.h"
#include "program/meanings.h"

namespace tileproof::validity {
namespace {

// Further out than this, a rasteriser's guard band and not Vulkan would decide the picture.
constexpr double kFurthestInTargets = 16;
// How far a transform's terms may outweigh w before single precision loses the position.
constexpr double kMostCancellation = 64;
constexpr uint32_t kMostGroups = 65535;

void check_program(const Program& program, ShaderStage stage) {
  const Interface& interface = program.interface();
  require(program.is_built(), "the program {} has no SPIR-V for this use", program.name());
  require(interface.stage == stage, "{} is not a {} program", program.name(), name_of(stage));
  for (const Read read : every<Read>()) {
    require(looks_like_spirv(program.spirv(read)), "the SPIR-V of {} is damaged", program.name());
  }
  for (const Constant& constant : interface.constants) {
    require(constant.count >= 1 && constant.count <= 4 && constant.offset % 4 == 0 &&
                constant.offset >= kFirstConstantOffset &&
                constant.offset <= kPushBytes - 4 * constant.count,
            "the constant {:.80} of {} has no valid place", constant.name, program.name());
  }
}

bool fits_constant(double value, Scalar type) {
  if (type != Scalar::integer)
    return value == 0 || (std::abs(value) >= 0x1p-100 && std::abs(value) <= 0x1p100);
  return value >= 0 && value <= UINT32_MAX && value == std::trunc(value);
}

void check_constants(const Invocation& invocation) {
  const Interface& interface = invocation.program.interface();
  for (const auto& given : invocation.constants) {
    require(interface.constant(given.first) != nullptr, "{} has no constant {:.80}",
            invocation.program.name(), given.first);
  }
  for (const Constant& constant : interface.constants) {
    const auto given = invocation.constants.find(constant.name);
    const auto fits = [&](double value) { return fits_constant(value, constant.type); };
    require(given != invocation.constants.end() && std::ssize(given->second) == constant.count &&
                std::ranges::all_of(given->second, fits),
            "the constant {:.80} needs {} {} value{}", constant.name, constant.count,
            name_of(constant.type), constant.count > 1 ? "s" : "");
  }
}

void check_invocation(const Plan& plan, const Invocation& invocation, ShaderStage stage,
                      Purpose purpose) {
  require(invocation.textures.size() <= limits::kTextures, "it can have up to {} textures",
          limits::kTextures);
  for (const auto [view, filter] : invocation.textures) {
    require_view(plan, view);
    const Format format = plan.format_of(view);
    require(is_color(format) && !plan.image_of(view).transient,
            "a texture must be colour that is not transient");
    require(filter == Filter::nearest ||
                (!info(format).is_integer() && plan.image_of(view).samples == 1),
            "integer and multisampled textures cannot be filtered");
    require(purpose == Purpose::rendering || !plan.views[view].format,
            "the reference reads no view of another format than its image's");
  }
  check_program(invocation.program, stage);
  check_constants(invocation);
  const bool has_buffer = invocation.program.interface().buffer != BufferUse::none;
  require(
      has_buffer ? is_index(invocation.buffer, plan.buffers.size()) : invocation.buffer == kUnused,
      "{} needs {} buffer", invocation.program.name(), has_buffer ? "a" : "no");
}

// The device transforms in single precision, and the reference in double.
bool transforms_precisely(const Mesh& mesh, const Vertex& vertex, double inverse_w) {
  for (int row = 0; row < 4; ++row) {
    double terms = std::abs(mesh.transform[12 + row]);
    for (int axis = 0; axis < 3; ++axis) {
      terms += std::abs(double{mesh.transform[4 * axis + row]} * vertex.position[axis]);
    }
    if (terms * inverse_w > kMostCancellation) return false;
  }
  return inverse_w >= 0x1p-20 && inverse_w <= 0x1p20;
}

// Without depth clamping, Vulkan leaves a depth outside 0 to 1 undefined.
void check_biased_depth(const Draw& draw, Size target) {
  for (size_t v = 0; v < draw.mesh->vertices.size(); v += 3) {
    const auto [p, q, r] = draw.mesh->project_triangle(v, target);
    const double area = twice_the_area(p.at, q.at, r.at);
    if (area == 0) continue;
    const double across = twice_the_area({p.depth, p.at.y}, {q.depth, q.at.y}, {r.depth, r.at.y});
    const double down = twice_the_area({p.at.x, p.depth}, {q.at.x, q.depth}, {r.at.x, r.depth});
    const double bias = draw.depth.slope_bias * std::hypot(across, down) / std::abs(area);
    const auto [nearest, furthest] = std::minmax({p.depth, q.depth, r.depth});
    require(nearest + bias >= 0 && furthest + bias <= 1,
            "its slope bias takes triangle {} out of the depth range", v / 3);
  }
}

void check_mesh(const Draw& draw, Size target) {
  const Mesh& mesh = *draw.mesh;
  require(!mesh.vertices.empty() && mesh.vertices.size() % 3 == 0,
          "its mesh needs three vertices for each triangle");
  const bool is_transformed = mesh.transform != kIdentity;
  for (size_t v = 0; v < mesh.vertices.size(); ++v) {
    const auto [at, depth, inverse_w, is_on_grid] = mesh.project(v, target);
    require(inverse_w > 0 && depth >= 0 && depth < 1 && std::isfinite(inverse_w),
            "vertex {} is not between the near and far planes, and the reference does not clip", v);
    require(!is_transformed || transforms_precisely(mesh, mesh.vertices[v], inverse_w),
            "single precision cannot transform vertex {} well enough", v);
    require(std::abs(at.x) <= kFurthestInTargets * target.width &&
                std::abs(at.y) <= kFurthestInTargets * target.height,
            "vertex {} lies too far outside the target", v);
    require(is_on_grid || draw.depth.slope_bias == 0,
            "with depth bias, vertex {} must lie on the grid of 1/16 pixel", v);
    for (int axis = 0; axis < 3; ++axis) {
      require(std::abs(mesh.vertices[v].normal[axis]) <= 0x1p10F,
              "the normal of vertex {} is too long", v);
      const double code = mesh.vertices[v].position[axis] * 65535.0;
      require(!mesh.unorm16_positions ||
                  (code >= 0 && code <= 65535 && std::abs(code - std::round(code)) < 0x1p-7),
              "the position of vertex {} is no UNORM16 value", v);
    }
  }
}

void check_state(const Plan& plan, const Pass& pass, const Step& step, const Draw& draw) {
  require(draw.targets.size() <= limits::kColourAttachments, "it can have up to {} targets",
          limits::kColourAttachments);
  for (size_t location = 0; location < draw.targets.size(); ++location) {
    const Target& target = draw.targets[location];
    require(target.mask <= kAllChannels, "a write mask is from 0 to 15");
    if (location >= step.outputs.size() || step.outputs[location] == kUnused) continue;
    require(target.op == BlendOp::off || !info(plan.format_of(step.outputs[location])).is_integer(),
            "it blends into an integer format");
  }
  require(draw.blend_constant >= 0 && draw.blend_constant <= 1,
          "its blend constant must be from 0 to 1");
  require(step.has_depth || (draw.depth == DepthState{} && !draw.stencil),
          "it has depth or stencil state in a step with no depth");
  require(draw.depth.test || !draw.depth.write, "it can write depth only with a depth test");
  require(std::abs(draw.depth.slope_bias) <= 16, "its slope bias must be within 16 of 0");
  require(!draw.stencil || plan.stencil_of(pass) != kUnused, "it tests stencil, and there is none");
  require(draw.stencil || !draw.back_stencil, "its back stencil state needs a front one");
  const std::vector<Scalar>& outputs = draw.program.interface().outputs;
  require(!draw.alpha_to_coverage || (!outputs.empty() && outputs[0] == Scalar::real),
          "alpha to coverage needs an output at location 0 that is no integer");
}

}  // namespace

void check_draw(const Plan& plan, const Pass& pass, const Step& step, const Draw& draw,
                Purpose purpose) {
  check_invocation(plan, draw, ShaderStage::fragment, purpose);
  check_program(draw.vertex_program, ShaderStage::vertex);
  const Interface& interface = draw.program.interface();
  require(fits(interface, plan, pass, step, draw) && interface.buffer != BufferUse::written,
          "{} was made for other outputs, inputs, textures or samples", draw.program.name());
  for (const Texture& texture : draw.textures) {
    const auto is_texture = [&](int view) {
      return plan.plane_of(view) == plan.plane_of(texture.view);
    };
    bool is_in_pass = std::ranges::any_of(pass.attachments, is_texture, &Attachment::view);
    for (const Step& each : pass.steps) {
      is_in_pass |= std::ranges::any_of(each.resolves, is_texture, &StepResolve::to);
    }
    require(!is_in_pass, "its texture is an attachment of the same pass");
  }
  check_state(plan, pass, step, draw);
  check_mesh(draw, plan.size_of(pass));
  if (draw.depth.slope_bias != 0) check_biased_depth(draw, plan.size_of(pass));
  // Only its meaning knows how far into a buffer a program reads.
  if (purpose == Purpose::rendering && interface.buffer == BufferUse::none) return;
  require(purpose == Purpose::rendering || draw.vertex_program.meaning().name == kMeshMeaning,
          "the reference does not know what {} means", draw.vertex_program.name());
  const auto make_shader = meaning_named(draw.program.meaning().name).for_draw;
  require(make_shader != nullptr, "the reference does not know what {} means", draw.program.name());
  make_shader({{plan, draw}, pass, step, draw});
}

void check_dispatch(const Plan& plan, const Dispatch& dispatch, Purpose purpose) {
  check_invocation(plan, dispatch, ShaderStage::compute, purpose);
  require(fits(dispatch.program.interface(), plan, dispatch),
          "{} was made for other textures, or writes no buffer", dispatch.program.name());
  require(
      std::ranges::min(dispatch.groups) >= 1 && std::ranges::max(dispatch.groups) <= kMostGroups,
      "it can have 1 to {} groups along each axis", kMostGroups);
  // Even where it is only rendered: its meaning knows how far the program writes.
  const auto make_shader = meaning_named(dispatch.program.meaning().name).for_dispatch;
  require(make_shader != nullptr, "the reference does not know what {} means",
          dispatch.program.name());
  make_shader({{plan, dispatch}, dispatch});
}

}  // namespace tileproof::validity
