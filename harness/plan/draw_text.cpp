#include "plan/draw_text.h"

#include "base/text.h"

namespace tileproof {
namespace {

std::string stencil_text(const StencilState& state) {
  std::string words = text("{} {}", name_of(state.test), state.reference);
  for (const auto& [when, op] : {std::pair{"pass", state.on_pass},
                                 {"depth fail", state.on_depth_fail},
                                 {"fail", state.on_fail}}) {
    if (op != StencilOp::keep) words += text(", {} on {}", name_of(op), when);
  }
  if (state.compare_mask != 0xff) words += text(", compare mask {:#x}", state.compare_mask);
  if (state.write_mask != 0xff) words += text(", write mask {:#x}", state.write_mask);
  return words;
}

void add_targets_text(const Draw& draw, std::vector<std::string>& all) {
  for (size_t location = 0; location < draw.targets.size(); ++location) {
    const Target& target = draw.targets[location];
    std::string channels;
    for (int c = 0; c < 4; ++c) channels.append(target.mask >> c & 1, "RGBA"[c]);
    if (target.mask != kAllChannels)
      all.push_back(text("output {} writes {}", location, target.mask ? channels : "nothing"));
    if (target.op == BlendOp::off) continue;
    all.push_back(text("output {} blends by {} ({}, {}; alpha {}, {})", location,
                       name_of(target.op), name_of(target.source), name_of(target.destination),
                       name_of(target.source_alpha), name_of(target.destination_alpha)));
  }
  const auto [r, g, b, a] = draw.blend_constant;
  if (r != 0 || g != 0 || b != 0 || a != 0)
    all.push_back("blend constant " + numbers_text(Vec4{r, g, b, a}));
}

void add_depth_text(const DepthState& depth, std::vector<std::string>& all) {
  if (depth.test) all.push_back(text("depth test {}", name_of(*depth.test)));
  if (depth.write) all.emplace_back("depth write");
  if (depth.is_biased()) {
    all.push_back(text("depth bias (constant {}, slope {}, clamp {})", depth.constant_bias,
                       depth.slope_bias, depth.bias_clamp));
  }
  if (depth.clamp) all.emplace_back("depth clamp");
  if (const auto& bounds = depth.bounds)
    all.push_back(text("depth bounds {} to {}", (*bounds)[0], (*bounds)[1]));
}

}  // namespace

std::string text_of(Size size) { return text("{}x{}", size.width, size.height); }

std::string text_of(const Rect& area) {
  return text("{}x{} at ({}, {})", area.width, area.height, area.x, area.y);
}

std::string numbers_text(std::span<const double> numbers) {
  std::vector<std::string> each;
  for (const double number : numbers)
    each.push_back(number == static_cast<float>(number) || number > 1e6 ? text("{:.10g}", number)
                                                                        : text("{:g}", number));
  return each.size() == 1 ? each[0] : text("({})", joined(each));
}

std::vector<std::string> resources_text(const Plan& plan, const Invocation& invocation) {
  std::vector<std::string> all;
  for (const Texture& texture : invocation.textures) {
    std::vector<std::string> how{std::string(name_of(texture.filter))};
    if (texture.kind != TextureKind::flat) how.emplace_back(name_of(texture.kind));
    if (texture.between_levels == Filter::linear) how.emplace_back("linear between levels");
    if (texture.repeats) how.emplace_back("repeats");
    if (texture.has_border) how.emplace_back("border");
    if (texture.compare) how.push_back(text("compares {}", name_of(*texture.compare)));
    all.push_back(text("texture {} ({})", plan.views[texture.view].name, joined(how)));
  }
  if (invocation.buffer != kUnused) all.push_back("buffer " + plan.buffers[invocation.buffer].name);
  return all;
}

std::vector<std::string> unusual_state_text(const Plan& plan, const Draw& draw) {
  std::vector<std::string> all = resources_text(plan, draw);
  add_targets_text(draw, all);
  add_depth_text(draw.depth, all);
  if (draw.stencil) all.push_back("stencil " + stencil_text(*draw.stencil));
  if (draw.back_stencil) all.push_back("back stencil " + stencil_text(*draw.back_stencil));
  if (draw.cull != Cull::none) all.push_back(text("culls {}", name_of(draw.cull)));
  if (draw.clockwise) all.emplace_back("clockwise front");
  if (draw.alpha_to_coverage) all.emplace_back("alpha to coverage");
  if (const auto& viewport = draw.viewport) {
    all.push_back(text("{}viewport {}, depths {} to {}", viewport->flipped ? "flipped " : "",
                       text_of(viewport->area), viewport->min_depth, viewport->max_depth));
  }
  if (draw.scissor) all.push_back("scissor " + text_of(*draw.scissor));
  if (draw.line_width != 1) all.push_back(text("line width {}", draw.line_width));
  if (draw.sample_mask != kAllSamples) all.push_back(text("sample mask {:#x}", draw.sample_mask));
  if (draw.rasterizer_discard) all.emplace_back("rasterizer discard");
  if (draw.query != kUnused) {
    const Query& query = plan.queries[draw.query];
    all.push_back(text("{}query {}", query.is_precise ? "precise " : "", query.name));
  }
  return all;
}

std::string mesh_text(const Mesh& mesh) {
  return text("{} vertices as {}{}{}", with_commas(mesh.vertices.size()), name_of(mesh.topology),
              mesh.restarts.empty() ? "" : " with restarts",
              mesh.unorm16_positions ? " in UNORM16" : "");
}

}  // namespace tileproof
