// Where geometry lands: perspective, the planes of the view volume, viewports and scissors.
#include "axes.h"

namespace tileproof {
namespace {

constexpr Size kViewTarget{64, 32};

const Axis<bool> kReversed{"depth_direction", {{"forward", false}, {"reversed", true}}};
const Axis<Format> kThreeDepths = kDepthFormat.where([](Format format) {
  return format == Format::D16_UNORM || format == Format::D24_UNORM_S8_UINT ||
         format == Format::D32_SFLOAT;
});
const Axis<Viewport> kViewport{"viewport_kind",
                               {{"offset", {{13, 5, 38, 22}}},
                                {"oversize", {{-40, -21, 150, 70}}},
                                {"flipped", {whole(kViewTarget), true}},
                                {"flipped_offset", {{9, 3, 32, 16}, true}},
                                {"depth_range", {whole(kViewTarget), false, 0.25, 0.75}},
                                {"reversed", {whole(kViewTarget), false, 1, 0}},
                                {"one_depth", {whole(kViewTarget), false, 0.375, 0.375}}}};

Matrix projection(bool is_reversed) {
  Camera camera{kViewTarget, 2.0 / kViewTarget.width, 1, 12};
  if (is_reversed) std::swap(camera.near, camera.far);
  return camera.projection();
}

// A floor and a wall that come from behind the eye and end beyond the far plane, a panel across
// the near one, and panels across each side.
Mesh corridor(bool is_reversed) {
  Mesh mesh{.transform = projection(is_reversed)};
  add_panel(mesh, {0.2, -0.4, -6}, {3, 0.1, 0}, {0, 0, -9}, 0);
  add_panel(mesh, {-1.6, 0.5, -6}, {0.3, 0, -9}, {0, 0.8, 0}, 1);
  add_panel(mesh, {0.5, 0.15, -1.2}, {0.3, 0.02, 0.6}, {0, 0.2, 0}, 2);
  add_panel(mesh, {3, 1.6, -4}, {2, 0.5, 0}, {-0.3, 0.9, 0}, 3);
  add_panel(mesh, {0, 1, -12}, {1.5, 0, 2}, {0, 1.2, 0}, 4);
  add_panel(mesh, {0, 0, 3}, {2, 0, 0}, {0, 2, 0}, 5);
  return mesh;
}

void light_left_part(Probe& probe) {
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 20, 32});
}

// Only what lies in the view volume is drawn, with the depths that it had before it was clipped.
CASE(Geometry, clipping, every_path() * kReversed * kOneOrFourSamples, quick({"1x"}),
     about("clipping")) {
  Probe probe({.depth = Format::D32_SFLOAT, .samples = t[kOneOrFourSamples], .size = kViewTarget});
  probe.attachment(probe.depth()).clear = {t[kReversed] ? 0.0 : 1.0};
  probe.add_step({probe.paint(corridor(t[kReversed]),
                              {t[kReversed] ? Compare::greater : Compare::less, true})});
  light_left_part(probe);
  t.verify(probe);
}

// Beyond its guard band a rasteriser has to clip after all, and the edges must keep their slopes.
CASE(Geometry, guard_band, both_kinds_of_pass() * kOneOrFourSamples, quick({"1x"}),
     about("clipping")) {
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kOneOrFourSamples], .size = kViewTarget});
  std::vector<Command> draws;
  for (const Point far : {Point{-600, 190}, {1900, -350}, {330, -880}, {-150, 300}}) {
    const auto number = static_cast<int>(draws.size());
    const Point near{20.3 + 7 * number, 9.2 + 3 * number};
    const Point beside{near.x + (number < 2 ? 3 : 9), near.y + (number < 2 ? 8 : 1)};
    draws.emplace_back(probe.paint(
        FlatMesh(kViewTarget).triangle(near, beside, far, Probe::depth_of(number)), kOpaque));
  }
  probe.add_step(draws);
  light_left_part(probe);
  t.verify(probe);
}

// A sky lies exactly on the far plane, and ties with the clear. An overlay lies on the near one.
CASE(Geometry, on_the_planes, both_kinds_of_pass() * kReversed * kThreeDepths, quick({"d16"})) {
  const double far = t[kReversed] ? 0 : 1;
  const DepthState state{t[kReversed] ? Compare::greater_or_equal : Compare::less_or_equal, true};
  Probe probe({.depth = t[kThreeDepths], .size = kViewTarget});
  probe.attachment(probe.depth()).clear = {far};
  Mesh dome{.transform = projection(false)};
  for (int column = 0; column < 4; ++column)
    dome.transform[4 * column + 2] = static_cast<float>(far) * dome.transform[4 * column + 3];
  add_panel(dome, {2, 0, -3}, {2, 0, 0.7}, {0, 3, -0.4}, 0);
  Mesh slope = *probe.quad({24, 20, 16, 12});
  for (Vertex& vertex : slope.vertices) vertex.position[2] = vertex.position[0] > 0 ? 1 : 0;
  probe.add_step({probe.paint(probe.triangle(1, 3), state),
                  probe.paint(FlatMesh(kViewTarget).quad({0, 0, 32, 32}, far), state),
                  probe.paint(dome, state),
                  probe.paint(FlatMesh(kViewTarget).quad({0, 0, 64, 5}, 1 - far), state),
                  probe.paint(slope, {Compare::always, true})});
  light_left_part(probe);
  t.verify(probe);
}

// Draws that overlap in depth and face both ways, between two in the usual viewport.
CASE(Geometry, viewport, both_kinds_of_pass() * kViewport * kOneOrFourSamples,
     quick({"flipped_offset_1x", "reversed_1x"}), about("viewport")) {
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kOneOrFourSamples], .size = kViewTarget});
  Mesh beyond = FlatMesh(kViewTarget).triangle({-30, 20}, {70, -8}, {90, 45}, 0.9).mesh();
  const float slope = t[kOneOrFourSamples] == 1 ? 0.025F : 0;
  for (Vertex& vertex : beyond.vertices) vertex.position[2] -= (vertex.position[0] + 2) * slope;
  std::vector<Command> draws{probe.paint(probe.quad({0, 12, 64, 6}, 4), kOpaque)};
  for (const Mesh& mesh : {beyond, *probe.triangle(1, 1), turned_over(*probe.triangle(2, 3))}) {
    Draw draw = probe.paint(mesh, {draws.size() == 1 ? Compare::always : Compare::less, true});
    draw.viewport = t[kViewport];
    draw.cull = draws.size() == 1 ? Cull::none : Cull::front;
    // At one depth the later draws would tie with the first.
    if (t[kViewport].min_depth == t[kViewport].max_depth) draw.depth.test = Compare::always;
    draws.emplace_back(draw);
  }
  draws.emplace_back(probe.paint(probe.quad({28, 0, 8, 32}, 4), kDepthTestOnly));
  probe.add_step(draws);
  light_left_part(probe);
  t.verify(probe);
  t.verify(probe).recording.ways = ways_of({"static_state"});
}

// Each draw has its own scissor, down to one pixel. A clear ignores them.
CASE(Geometry, scissors, every_path() * kOneOrFourSamples, quick({"1x"}), about("scissor")) {
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kOneOrFourSamples], .size = kViewTarget});
  std::vector<Command> draws;
  for (const Rect scissor :
       {Rect{3, 2, 29, 17}, {16, 16, 32, 16}, {45, 7, 1, 1}, {50, 0, 14, 13}}) {
    Draw draw = draws.size() == 1
                    ? probe.fold(probe.everywhere(4), kOpaque)
                    : probe.paint(probe.everywhere(5 - static_cast<int>(draws.size())), kOpaque);
    draw.scissor = scissor;
    draws.emplace_back(draw);
  }
  draws.insert(draws.begin() + 3, ClearRect{1, {6, 22, 52, 4}, {0, 1, 0, 1}});
  probe.add_step(draws);
  light_left_part(probe);
  t.verify(probe);
  t.verify(probe).recording.ways = ways_of({"static_state"});
}

// Shadow casters before the near plane and beyond the far one are flattened onto them.
CASE(Geometry, depth_clamp, both_kinds_of_pass() * ways_of_state(), quick({"static_state"}),
     about("depth_clamp")) {
  Probe probe({.depth = Format::D32_SFLOAT, .size = kViewTarget});
  std::vector<Command> draws;
  for (int row = 0; row < 4; ++row) {
    Mesh ramp = *probe.quad({0, 8 * row, 64, 8});
    for (Vertex& vertex : ramp.vertices) vertex.position[2] = 0.5F + vertex.position[0];
    Draw draw =
        probe.paint(ramp, {.test = Compare::less_or_equal, .write = true, .clamp = row != 1});
    if (row > 1) draw.viewport = {whole(kViewTarget), false, row == 2 ? 0.25F : 0.75F, 0.5};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe).recording.ways = t[ways_of_state()];
}

// A light reaches only surfaces within its range of depths, whatever its own depth is.
Probe bounded_lights(Format format) {
  Probe probe({.depth = format, .size = kViewTarget});
  std::vector<Command> surfaces;
  surfaces.reserve(7);
  for (int layer = 0; layer < 7; ++layer)
    surfaces.emplace_back(probe.paint(probe.quad({8 * layer, 0, 8, 32}, layer), kOpaque));
  probe.add_step(surfaces);
  Step& lighting = probe.add_reading_step();
  lighting.has_depth = true;
  const Draw light = *lighting.draws()[0];
  lighting.commands.clear();
  const std::optional<std::array<float, 2>> ranges[]{{{0.2, 0.6}}, {{0.7, 1}}, {}, {{0, 0.1}}};
  for (const auto& bounds : ranges) {
    Draw draw = light;
    draw.mesh = probe.quad({0, 8 * static_cast<int>(lighting.commands.size()), 64, 7}, 3);
    draw.depth.bounds = bounds;
    if (probe.stencil() != kUnused)
      draw.stencil = {.on_pass = StencilOp::increment, .on_fail = StencilOp::zero};
    lighting.commands.emplace_back(draw);
  }
  return probe;
}

CASE(Geometry, depth_bounds, both_kinds_of_pass() * ways_of_state(), quick({"static_state"}),
     about("depth_bounds")) {
  t.verify(bounded_lights(Format::D16_UNORM)).recording.ways = t[ways_of_state()];
}

// A sample that is out of bounds takes no stencil operation.
CASE(Geometry, bounds_before_stencil, both_kinds_of_pass(), about("depth_bounds")) {
  t.verify(bounded_lights(t.depth_stencil_format()));
}

Probe biased(Format format, const std::vector<DepthState>& states) {
  Probe probe({.depth = format, .size = kViewTarget});
  std::vector<Command> draws;
  for (const DepthState& state : states) {
    Mesh ramp = *probe.quad({0, 8 * static_cast<int>(draws.size()), 64, 8}, 5);
    for (Vertex& vertex : ramp.vertices) vertex.position[2] += vertex.position[0] / 8;
    draws.emplace_back(probe.paint(ramp, state));
  }
  probe.add_step(draws);
  return probe;
}

// A constant bias counts in steps of the format, and floats' steps go with the triangle's depth.
CASE(Geometry, constant_bias, both_kinds_of_pass() * kThreeDepths, quick(), about("depth_bias")) {
  const float units = t[kThreeDepths] == Format::D16_UNORM ? 200 : 50000;
  const Probe probe = biased(t[kThreeDepths], {{Compare::less, true, 0, units},
                                               {Compare::less, true, 0, -3 * units},
                                               kOpaque,
                                               {Compare::less, true, 2, units}});
  t.verify(probe);
  t.verify(probe).recording.ways = ways_of({"dynamic_state", "bound_once"});
}

// In floats the step is that of a triangle's greatest depth, whichever way it or the range runs.
CASE(Geometry, bias_across_exponents, both_kinds_of_pass(), about("depth_bias")) {
  Probe probe({.depth = Format::D32_SFLOAT, .size = kViewTarget});
  std::vector<Command> draws;
  for (int row = 0; row < 4; ++row) {
    Mesh ramp = *probe.quad({0, 8 * row, 64, 8});
    const float slope = row % 2 ? 0.125F : -0.125F;
    for (Vertex& vertex : ramp.vertices) vertex.position[2] = 0.5F + vertex.position[0] * slope;
    Draw draw = probe.paint(ramp, {Compare::less, true, 0, 50000});
    if (row > 1) draw.viewport = {whole(kViewTarget), false, 1, 0};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe);
}

// A clamp limits a bias of its own sign, and leaves the other alone.
CASE(Geometry, bias_clamp, on({Path::subpass}) * ways_of_state(), about("depth_bias")) {
  t.verify(biased(Format::D16_UNORM, {{Compare::less, true, 8, 0, 0.0078125},
                                      {Compare::less, true, -8, -100, -0.015625},
                                      {Compare::less, true, -8, 0, 0.0078125},
                                      {Compare::less, true, 8, 0, 0}}))
      .recording.ways = t[ways_of_state()];
}

// Each mode of culling with each winding, and the back face's stencil state with them.
CASE(Geometry, faces, on({Path::subpass}) * ways_of_state()) {
  Probe probe({.depth = t.depth_stencil_format(), .size = kViewTarget});
  std::vector<Command> draws;
  for (int i = 0; i < 8; ++i) {
    Mesh mesh = turned_over(*probe.quad({8 * i, 0, 7, 15}));
    std::ranges::copy(probe.quad({8 * i, 16, 7, 15})->vertices, std::back_inserter(mesh.vertices));
    Draw draw = probe.paint(mesh);
    draw.cull = every<Cull>()[i % 4];
    draw.clockwise = i >= 4;
    draw.stencil = {Compare::always, 0x31, StencilOp::replace};
    draw.back_stencil = {Compare::always, 0x4c, StencilOp::replace};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  t.verify(probe).recording.ways = t[ways_of_state()];
}

// Only the samples in a pipeline's mask are tested and written. One draw has alpha to coverage too.
CASE(Msaa, sample_mask, both_kinds_of_pass() * ways_of_state(), quick({"static_state"}),
     about("sample_mask")) {
  Probe probe({.depth = Format::D16_UNORM, .samples = 4, .size = kViewTarget});
  std::vector<Command> draws;
  for (const uint8_t mask : {0b0101, 0b1100, 0b0000, 0b1111, 0b0010}) {
    const auto number = static_cast<int>(draws.size());
    Draw draw = probe.paint(probe.quad({10 * number, 2 * number, 20, 20}, 6 - number), kOpaque);
    draw.sample_mask = mask;
    draw.alpha_to_coverage = number == 3;
    draw.constants["narrow_channels"] = {8};
    draws.emplace_back(draw);
  }
  probe.add_step(draws);
  light_left_part(probe);
  t.verify(probe).recording.ways = t[ways_of_state()];
}

}  // namespace
}  // namespace tileproof
