// Strips, fans, lines and points, which fill a G-buffer that is then lit.
#include "axes.h"

namespace tileproof {
namespace {

constexpr Size kShapeTarget{64, 32};

struct Shape {
  Topology topology;
  bool restarts = false;
};
const Axis<Shape> kShape{"topology",
                         {{"strip", {Topology::triangle_strip}},
                          {"strip_restart", {Topology::triangle_strip, true}},
                          {"fan", {Topology::triangle_fan}},
                          {"fan_restart", {Topology::triangle_fan, true}},
                          {"lines", {Topology::lines}},
                          {"line_strip", {Topology::line_strip}},
                          {"line_strip_restart", {Topology::line_strip, true}},
                          {"points", {Topology::points}}}};

Point place_in(Topology topology, uint32_t i) {
  if (topology == Topology::triangle_strip)
    return {2 + 4.25 * i, i % 2 ? 29.0 - i % 3 : 2.0 + i % 5};
  if (topology == Topology::triangle_fan) {
    constexpr Point kFan[]{{15, 16}, {2, 3},  {14, 1}, {29, 4}, {30, 18}, {24, 30}, {9, 29},
                           {47, 15}, {34, 2}, {50, 3}, {62, 9}, {61, 27}, {46, 30}, {35, 24}};
    return kFan[i];
  }
  // Along both axes and slanted, between the centres of pixels.
  constexpr Point kPath[]{{2, 2},   {28, 2},  {28, 14}, {4, 20}, {9, 29},  {33, 26}, {33, 4},
                          {38, 29}, {61, 29}, {61, 3},  {39, 9}, {44, 24}, {57, 13}, {48, 12}};
  return {kPath[i].x + 0.5, kPath[i].y + 0.5};
}

// Each vertex has a material of its own, which shows the provoking one. With an odd number before
// a restart, the second strip starts with the other winding unless the driver starts again.
Mesh mesh_of(Shape shape, int layer, double point_size = 1, bool slopes = false) {
  const bool is_one_fan = shape.topology == Topology::triangle_fan && !shape.restarts;
  FlatMesh mesh(kShapeTarget, shape.topology);
  for (uint32_t i = 0; i < (is_one_fan ? 7 : 14); ++i) {
    if (shape.restarts && i == 7) mesh.restart();
    const double size = point_size == 1 ? 1 : point_size - i % 4;
    mesh.vertex(place_in(shape.topology, i), Probe::depth_of(layer) + (slopes ? i / 512.0 : 0), i,
                {size});
  }
  return mesh.mesh();
}

Probe lit(Probe probe, std::vector<Command> surfaces) {
  probe.add_step(std::move(surfaces));
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 20, 32});
  return probe;
}

// One mesh is culled from each side, and a band of nearer depth hides part of both. Lines and
// points have no back to cull.
Frame culled_twice(Shape shape, int samples) {
  Probe probe({.depth = Format::D16_UNORM, .samples = samples, .size = kShapeTarget});
  std::vector<Command> draws{probe.paint(probe.quad({0, 22, 64, 3}, 0), kOpaque)};
  for (const Cull cull : {Cull::back, Cull::front}) {
    Draw draw = probe.paint(mesh_of(shape, cull == Cull::back ? 4 : 2, 1, samples == 1), kOpaque);
    draw.cull = cull;
    if (cull == Cull::front) draw.scissor = Rect{0, 0, 64, 12};
    draws.emplace_back(draw);
  }
  return lit(probe, draws).frame();
}

CASE(Geometry, topology, both_kinds_of_pass() * kShape * kOneOrFourSamples,
     quick({"strip_restart_1x", "fan_4x", "line_strip_1x", "points_1x"})) {
  const Frame frame = culled_twice(t[kShape], t[kOneOrFourSamples]);
  for (const char* way : {"direct", "indexed16", "indexed32"})
    t.verify(frame).recording.ways = ways_of({way});
}

CASE(Geometry, indirect_topology, on({Path::subpass}) * kShape,
     about("recorded.indexed_indirect")) {
  const Frame frame = culled_twice(t[kShape], 1);
  for (const char* way : {"indexed_indirect", "indirect"})
    t.verify(frame).recording.ways = ways_of({way});
}

// The same with topology and restart set by command, in a pipeline that stays bound.
CASE(Geometry, topology_by_command, both_kinds_of_pass()) {
  Probe probe({.size = kShapeTarget});
  std::vector<Command> draws;
  for (const Shape& shape : kShape.values()) {
    Draw draw = probe.paint(mesh_of(shape, 4));
    const auto number = static_cast<int>(draws.size());
    draw.viewport = Viewport{{number % 2 * 32, number % 4 / 2 * 16, 32, 16}};
    draws.emplace_back(draw);
  }
  t.verify(lit(probe, draws)).recording.ways =
      ways_of({"extended_state", "bound_once", "indexed16"});
}

// A wide line covers what all three legal shapes of it do.
CASE(Geometry, wide_lines, on({Path::subpass}) * ways_of_state() * kOneOrFourSamples,
     about("lines")) {
  const auto verify = [&](Topology topology, std::initializer_list<int> widths) {
    Probe probe(
        {.depth = Format::D16_UNORM, .samples = t[kOneOrFourSamples], .size = kShapeTarget});
    std::vector<Command> draws;
    for (const int width : widths) {
      Draw draw = probe.paint(mesh_of({topology}, width), kOpaque);
      draw.line_width = width;
      draws.emplace_back(draw);
    }
    t.verify(lit(probe, draws)).recording.ways = t[ways_of_state()];
  };
  verify(Topology::lines, {7, 3, 1});
  verify(Topology::line_strip, {4});
}

// Points of odd and even sizes. Some reach over the target's edge, and one has its centre beyond.
CASE(Geometry, large_points, both_kinds_of_pass() * kOneOrFourSamples, quick({"1x"}),
     about("points")) {
  Probe probe({.depth = Format::D16_UNORM, .samples = t[kOneOrFourSamples], .size = kShapeTarget});
  const Shared<Mesh> beyond =
      FlatMesh(kShapeTarget, Topology::points).vertex({-1.5, 12.5}, 0.1, 0, {9});
  t.verify(lit(probe, {probe.paint(mesh_of({Topology::points}, 3, 9), kOpaque),
                       probe.paint(beyond, kOpaque)}));
}

}  // namespace
}  // namespace tileproof
