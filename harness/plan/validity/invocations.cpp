// Draws and dispatches: their programs, textures and state.

#include <algorithm>
#include <cmath>

#include "plan/link.h"
#include "plan/use.h"
#include "plan/validity/parts.h"
#include "program/meanings.h"

namespace tileproof::validity {
namespace {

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

void check_texture(const Plan& plan, const Texture& texture, Purpose purpose) {
  require_view(plan, texture.view);
  const View& view = plan.views[texture.view];
  const ImageSpec& image = plan.images[view.image];
  const Format format = plan.format_of(texture.view);
  require(!image.transient, "a texture must not be transient");
  const bool is_filtered =
      texture.filter == Filter::linear || texture.between_levels == Filter::linear;
  require(!is_filtered || (!info(format).is_integer() && image.samples == 1),
          "integer and multisampled textures cannot be filtered");
  require(texture.kind == TextureKind::flat || image.samples == 1,
          "a multisampled texture is flat");
  require(texture.kind != TextureKind::cube || (image.is_cube && view.layer + 6 <= image.layers),
          "a cube texture needs six layers of a cube");
  require(!texture.has_border ||
              (!texture.repeats && texture.kind != TextureKind::cube && !info(format).is_integer()),
          "a texture with a border does not repeat, is no cube and holds no integers");
  require(!texture.compare || (is_depth(format) && texture.kind == TextureKind::flat),
          "only a flat texture of depth can be compared with");
  require(purpose == Purpose::rendering || !view.format,
          "the reference reads no view of another format than its image's");
}

void check_invocation(const Plan& plan, const Invocation& invocation, ShaderStage stage,
                      Purpose purpose) {
  require(invocation.textures.size() <= limits::kTextures, "it can have up to {} textures",
          limits::kTextures);
  for (const Texture& texture : invocation.textures) check_texture(plan, texture, purpose);
  check_program(invocation.program, stage);
  check_constants(invocation);
}

void require_buffer(const Plan& plan, const Invocation& invocation, bool has_buffer) {
  require(
      has_buffer ? is_index(invocation.buffer, plan.buffers.size()) : invocation.buffer == kUnused,
      "{} needs {} buffer", invocation.program.name(), has_buffer ? "a" : "no");
}

bool is_unit(float value) { return value >= 0 && value <= 1; }

void check_window(const Plan& plan, const Pass& pass, const Draw& draw) {
  require(!draw.scissor || plan.area_of(pass).contains(*draw.scissor),
          "its scissor must lie within the render area");
  if (!draw.viewport) return;
  // The least viewportBoundsRange and maxViewportDimensions.
  constexpr Rect kBounds{-4096, -4096, 8192, 8192};
  const auto& [area, flipped, min_depth, max_depth] = *draw.viewport;
  require(kBounds.contains(area) && std::max(area.width, area.height) <= 4096 &&
              is_unit(min_depth) && is_unit(max_depth),
          "its viewport must be up to 4,096 pixels a side and as near to the origin, with depths "
          "from 0 to 1");
}

// What Vulkan leaves open, or to a property of the device, beside these effects.
void check_effect(const Plan& plan, const Draw& draw) {
  const Effect effect = draw.program.meaning().effect;
  require(effect != Effect::depth_output ||
              (!draw.depth.clamp && (!draw.viewport || draw.viewport->has_usual_depths())),
          "a program that writes depth needs the usual depth range, and no clamp");
  require(draw.query == kUnused || is_index(draw.query, plan.queries.size()),
          "there is no query {}", draw.query);
  require(
      effect != Effect::early_discard || (draw.query == kUnused && draw.sample_mask == kAllSamples),
      "a program that discards after early tests can have no query and no sample mask");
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
  require(std::ranges::all_of(draw.blend_constant, is_unit),
          "its blend constant must be from 0 to 1");
  require(step.has_depth || (draw.depth == DepthState{} && !draw.stencil),
          "it has depth or stencil state in a step with no depth");
  require(draw.depth.test || !draw.depth.write, "it can write depth only with a depth test");
  require(plan.depth_of(pass) != kUnused || draw.depth == DepthState{},
          "it has depth state, and there is only stencil");
  require(std::abs(draw.depth.slope_bias) <= 16 && std::abs(draw.depth.constant_bias) <= 0x1p23 &&
              std::abs(draw.depth.bias_clamp) <= 1,
          "its slope bias must be within 16 of 0, its constant bias 2^23, and their clamp 1");
  require(!draw.depth.bounds || std::ranges::all_of(*draw.depth.bounds, is_unit),
          "its depth bounds must be from 0 to 1");
  require(!draw.stencil || plan.stencil_of(pass) != kUnused, "it tests stencil, and there is none");
  require(draw.stencil || !draw.back_stencil, "its back stencil state needs a front one");
  const std::vector<Scalar>& outputs = draw.program.interface().outputs;
  require(!draw.alpha_to_coverage || (!outputs.empty() && outputs[0] == Scalar::real),
          "alpha to coverage needs an output at location 0 that is no integer");
}

void check_vertex_program(const Plan& plan, const Draw& draw) {
  check_program(draw.vertex_program, ShaderStage::vertex);
  const Interface& own = draw.vertex_program.interface();
  const Interface& given = draw.program.interface();
  const auto textures_of = [](const Interface& each) {
    return std::tuple(each.textures, each.first_texture(), each.sampling, each.multisampled,
                      each.separate_samplers);
  };
  require_buffer(plan, draw, own.buffer != BufferUse::none || given.buffer != BufferUse::none);
  require((own.textures.empty() || textures_of(own) == textures_of(given)) &&
              (own.constants.empty() || own.constants == given.constants),
          "its vertex program needs textures or constants that the draw lacks");
  for (const int plane : own.textures.empty() ? std::vector<int>{} : plan.textures_of(draw)) {
    for (const Pass* pass : plan.passes()) {
      require(!std::ranges::count(plan.planes_of(*pass), plane),
              "its vertex program reads a texture that a pass draws to");
    }
  }
}

void check_target(const Plan& plan, const Dispatch& dispatch) {
  using enum Format;
  require_view(plan, dispatch.target);
  const ImageSpec& image = plan.image_of(dispatch.target);
  require(
      std::ranges::count(
          std::array{R8G8B8A8_UNORM, R16G16B16A16_SFLOAT, R32G32B32A32_SFLOAT, R32G32B32A32_UINT},
          image.format) &&
          image.samples == 1 && !image.transient && !plan.views[dispatch.target].format,
      "its target must be a stored image of one sample, in RGBA8, RGBA16F, RGBA32F or RGBA32UI");
  require(!std::ranges::count(plan.textures_of(dispatch), plan.plane_of(dispatch.target)),
          "its target is also its texture");
}

}  // namespace

void check_draw(const Plan& plan, const Pass& pass, const Step& step, const Draw& draw,
                Purpose purpose) {
  check_invocation(plan, draw, ShaderStage::fragment, purpose);
  check_vertex_program(plan, draw);
  const Interface& interface = draw.program.interface();
  require(fits(interface, plan, pass, step, draw) && !interface.storage_image &&
              (purpose == Purpose::rendering || !draw.stores()),
          "{} was made for other outputs, inputs, textures or samples", draw.program.name());
  for (const Texture& texture : draw.textures) {
    // Depth and stencil share their layout.
    const int other_aspect = !has_two_aspects(plan.image_of(texture.view).format) ? 0
                             : plan.views[texture.view].is_stencil                ? -1
                                                                                  : 1;
    const std::vector<int> attached = plan.planes_of(pass);
    const bool is_in_pass = std::ranges::any_of(plan.planes_of(texture), [&](int plane) {
      return std::ranges::count(attached, plane) ||
             std::ranges::count(attached, plane + other_aspect);
    });
    require(!is_in_pass, "its texture is an attachment of the same pass");
  }
  check_state(plan, pass, step, draw);
  check_window(plan, pass, draw);
  check_effect(plan, draw);
  check_mesh(plan, pass, draw);
  // Only its meaning knows how far into a buffer a program reads.
  if (purpose == Purpose::rendering && interface.buffer == BufferUse::none) return;
  const Meaning& of_vertices = draw.vertex_program.meaning();
  require(purpose == Purpose::rendering || of_vertices.name == kMeshMeaning ||
              (of_vertices.tree && draw.program.meaning().tree),
          "the reference does not know what {} means", draw.vertex_program.name());
  const auto make_shader = meaning_named(draw.program.meaning().name).for_draw;
  require(make_shader != nullptr, "the reference does not know what {} means", draw.program.name());
  make_shader({{plan, draw}, pass, step, draw});
}

void check_dispatch(const Plan& plan, const Dispatch& dispatch, Purpose purpose) {
  check_invocation(plan, dispatch, ShaderStage::compute, purpose);
  require_buffer(plan, dispatch, dispatch.program.interface().buffer != BufferUse::none);
  if (dispatch.target != kUnused) check_target(plan, dispatch);
  require(purpose == Purpose::rendering || dispatch.target == kUnused ||
              dispatch.program.interface().buffer != BufferUse::written,
          "the reference lets it write its target or its buffer, and not both");
  require(fits(dispatch.program.interface(), plan, dispatch),
          "{} was made for other textures, or for another target", dispatch.program.name());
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
