// The depth and stencil state with which engines mask lights, bias decals and reverse depth.
#include "axes.h"

namespace tileproof {
namespace {

const Axis<bool> kCulling{"faces", {{"two_sided", false}, {"culled", true}}};

// Hidden back faces count up and hidden front faces down, which marks what lies inside a volume.
CASE(Visibility, light_volume, every_path() * kCulling, quick(), about("stencil")) {
  Probe probe({.depth = t.depth_stencil_format()});
  std::vector<Command> draws;
  for (const int layer : {6, 4, 1}) {
    draws.emplace_back(probe.paint(probe.quad({0, 0, 7 * layer, 28}, layer), kOpaque));
  }
  Mesh volume = turned_over(*probe.triangle(0, 2));
  const Shared<Mesh> far_side = probe.triangle(1, 5);
  std::ranges::copy(far_side->vertices, std::back_inserter(volume.vertices));
  const StencilState front{.on_depth_fail = StencilOp::decrement};
  const StencilState back{.on_depth_fail = StencilOp::increment};
  Draw marking = probe.paint(volume, kDepthTestOnly);
  marking.targets = {{.mask = 0}, {.mask = 0}};
  marking.stencil = front;
  if (t[kCulling]) {
    marking.cull = Cull::back;
    draws.emplace_back(marking);
    marking.cull = Cull::front;
    marking.stencil = back;
  } else {
    marking.back_stencil = back;
  }
  Draw light = probe.paint(probe.everywhere());
  light.stencil = {Compare::less, static_cast<uint8_t>(probe.attachment(probe.stencil()).clear[0])};
  draws.insert(draws.end(), {marking, light});
  probe.add_step(draws);
  t.verify(probe);
}

// Each operation on each outcome, at both ends of the range, with the bits shared out by masks.
CASE(Visibility, stencil_operations, every_path(), quick(), about("stencil")) {
  using enum StencilOp;
  constexpr StencilState kStates[]{{Compare::always, 0, increment, decrement},
                                   {Compare::always, 0, increment_and_clamp, decrement_and_clamp},
                                   {Compare::less_or_equal, 0x5a, invert, zero, replace},
                                   {Compare::equal, 0xa5, replace, invert, zero, 0x0f, 0x3c}};
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .depth = t.depth_stencil_format()});
  std::vector<Command> commands{ClearRect{probe.depth(), {0, 14, 44, 14}, {Probe::depth_of(1)}}};
  for (int row = 0; row < 8; ++row) {
    constexpr double kStored[]{0, 0x5a, 0x65, 0xff};
    commands.emplace_back(
        ClearRect{probe.stencil(), {0, row / 4 * 14 + row % 4 * 3, 44, 3}, {kStored[row % 4]}});
  }
  for (int i = 0; i < 4; ++i) {
    Draw draw = probe.paint(probe.quad({11 * i, 0, 11, 28}), kDepthTestOnly);
    draw.stencil = kStates[i];
    commands.emplace_back(draw);
  }
  probe.add_step(commands);
  t.verify(probe);
}

// With depth reversed, the clear is 0 and the greater value wins.
CASE(Visibility, reversed_depth, every_path(), quick(), about("reversed_depth")) {
  Probe probe({.depth = Format::D32_SFLOAT});
  probe.attachment(probe.depth()).clear = {0};
  probe.add_step({probe.paint(probe.triangle(0, 3), {Compare::greater_or_equal, true}),
                  probe.paint(probe.triangle(1, 5), {Compare::greater, true}),
                  probe.paint(probe.triangle(2, 1), {Compare::greater_or_equal, true}),
                  probe.paint(probe.quad({0, 10, 44, 8}, 4), {Compare::less_or_equal})});
  t.verify(probe);
}

// A sky at the far plane ties with the clear, and each comparison settles that its own way.
CASE(Visibility, depth_ties, every_path(), quick()) {
  using enum Compare;
  Probe probe({.depth = Format::D16_UNORM, .size = {48, 8}});
  probe.attachment(probe.depth()).clear = {0};
  std::vector<Command> draws;
  for (const Compare test : {less, less_or_equal, greater, greater_or_equal, equal, not_equal}) {
    const int left = 8 * static_cast<int>(draws.size());
    draws.emplace_back(probe.paint(FlatMesh(probe.size()).quad({left, 0, 8, 8}, 0), {test}));
  }
  probe.add_step(draws);
  t.verify(probe);
}

// A slope bias moves depth in proportion, both for a decal and in a pass with no colour.
CASE(Visibility, depth_bias, every_path() * kWithColour, quick(), about("depth_bias")) {
  Probe probe({.depth = Format::D16_UNORM, .size = {32, 16}});
  const auto ramp = [&](Rect area, float bias) {
    Mesh mesh = *probe.quad(area);
    for (auto& [at, normal, material] : mesh.vertices) at[2] += at[0] / 8 + at[1] / 32;
    return probe.paint(mesh, {Compare::less, true, bias});
  };
  Step& step = probe.add_step({ramp({0, 0, 24, 16}, 4), ramp({8, 4, 24, 8}, -2)});
  if (!t[kWithColour]) step.outputs = {};
  probe.add_step({probe.paint(probe.everywhere(3), kDepthTestOnly)});
  t.verify(probe);
}

}  // namespace
}  // namespace tileproof
