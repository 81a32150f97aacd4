// A long run of draws in which each piece of state changes now and then, and otherwise stays.
#include "axes.h"
#include "base/random.h"

namespace tileproof {
namespace {

constexpr int kCellSide = 16;
constexpr Size kWalkCells{8, 4};
constexpr Size kWalkSize{kCellSide * kWalkCells.width, kCellSide * kWalkCells.height};
constexpr int kWalkDraws = kWalkCells.width * kWalkCells.height;

// One piece of state, which takes another of its values now and then.
template <class Value>
class Wheel {
 public:
  // It moves on at one draw in `rarity`.
  Wheel(Random& random, int rarity, std::vector<Value> values)
      : random_(random), rarity_(rarity), values_(std::move(values)) {}

  Value next(bool must_move) {
    if (must_move || random_.below(rarity_) == 0)
      place_ = (place_ + 1 + random_.below(values_.size() - 1)) % values_.size();
    return values_[place_];
  }

 private:
  Random& random_;
  int rarity_;
  std::vector<Value> values_;
  size_t place_ = 0;
};

// Its triangles face both ways, and it slopes through the depth that was cleared.
Mesh shape_in(Rect cell, Topology topology, bool is_flipped) {
  constexpr Point kCorners[]{{1, 1}, {1, 15}, {7, 1}, {7, 14}, {15, 2}, {8, 1}, {15, 15}, {9, 15}};
  const bool is_list = topology == Topology::triangles;
  const double centre = topology == Topology::line_strip ? 0.5 : 0;
  FlatMesh mesh(kWalkSize, topology);
  for (const int i :
       is_list ? std::vector{0, 1, 2, 5, 4, 6} : std::vector{0, 1, 2, 3, 4, 5, 6, 7}) {
    if (!is_list && i == 4) mesh.restart();
    const double y = cell.y + kCorners[i].y + centre;
    mesh.vertex({cell.x + kCorners[i].x + centre, is_flipped ? kWalkSize.height - y : y},
                centre > 0 ? 0.375 : 0.28125 + kCorners[i].y / 40, i);
  }
  return mesh.mesh();
}

// What Vulkan 1.0 can set by command changes often, and what takes another pipeline seldom.
std::vector<Command> walk(Probe& probe, Format depth_format, uint32_t seed) {
  using enum Topology;
  constexpr int kOften = 2;
  constexpr int kSeldom = 7;
  constexpr Rect kAll = whole(kWalkSize);
  Random random(seed);
  Wheel<Viewport> viewport(random, kOften,
                           {{kAll}, {kAll, true}, {kAll, false, 0.125, 0.75}, {kAll, true, 1, 0}});
  Wheel<int> scissor_rows(random, kOften, {0, 7, 12});
  Wheel<std::array<float, 2>> bias(random, kOften, {{1, 40000}, {-2, 0}, {0, -300000}});
  Wheel<uint8_t> reference(random, kOften, {0x13, 0xc6, 0x7d});
  Wheel<uint8_t> compare_mask(random, kOften, {0xff, 0x03, 0x20});
  Wheel<uint8_t> write_mask(random, kOften, {0xff, 0x0f, 0x3c});
  Wheel<float> blend_constant(random, kOften, {0.25, 0.5, 0.875});
  Wheel<Topology> topology(random, kSeldom, {triangles, triangle_strip, triangle_fan, line_strip});
  Wheel<Cull> cull(random, kSeldom, {Cull::none, Cull::back, Cull::front});
  Wheel<bool> clockwise(random, kSeldom, {false, true});
  Wheel<bool> is_biased(random, kSeldom, {true, false});
  Wheel<Compare> depth_test(random, kSeldom, {Compare::less, Compare::always, Compare::greater});
  Wheel<Compare> stencil_test(random, kSeldom, {Compare::always, Compare::not_equal});
  Wheel<StencilOp> on_pass(random, kSeldom, {StencilOp::replace, StencilOp::invert});

  std::vector<Command> draws;
  for (int number = 0; number < kWalkDraws; ++number) {
    const Rect cell{number % kWalkCells.width * kCellSide, number / kWalkCells.width * kCellSide,
                    kCellSide, kCellSide};
    // The second secondary command buffer begins there.
    const bool moves = number == kWalkDraws / 2;
    const Viewport window = viewport.next(moves);
    // It ends as it begins, as one frame follows another.
    const Topology shape = number % (kWalkDraws - 1) == 0 ? triangles : topology.next(moves);
    Draw draw = probe.paint(shape_in(cell, shape, window.flipped), {depth_test.next(moves), true});
    draw.viewport = window;
    if (const int rows = scissor_rows.next(moves))
      draw.scissor = Rect{0, cell.y + 2, kWalkSize.width, rows};
    const auto [slope, constant] = bias.next(moves);
    if (is_biased.next(moves) && shape != line_strip) {
      draw.depth.slope_bias = slope;
      // Geometry.bias_across_exponents is for floats, so that a mistake there hides nothing here.
      if (!info(depth_format).channels[0].is_float()) draw.depth.constant_bias = constant;
    }
    draw.cull = cull.next(moves);
    draw.clockwise = clockwise.next(moves);
    draw.stencil = {stencil_test.next(moves), reference.next(moves), on_pass.next(moves),
                    StencilOp::increment,     StencilOp::zero,       compare_mask.next(moves),
                    write_mask.next(moves)};
    draw.blend_constant.fill(blend_constant.next(moves));
    draws.emplace_back(draw);
  }
  return draws;
}

// Any state can meet any other, change under a pipeline that stays, or stay as the pipeline
// changes.
CASE(Recording, state_walk, both_kinds_of_pass() * ways_of_state() * kWithColour,
     quick({"dynamic_state_depth_only", "extended_state_with_colour"})) {
  const bool has_colour = t[kWithColour];
  Probe probe({std::vector(has_colour ? 1 : 0, Format::R8G8B8A8_UNORM), t.depth_stencil_format(), 1,
               kWalkSize});
  probe.attachment(probe.depth()).clear = {0.5};
  for (Draw* draw : probe.add_step(walk(probe, t.depth_stencil_format(), has_colour)).draws()) {
    if (has_colour)
      draw->targets = {{kAllChannels, BlendOp::add, Factor::constant, Factor::one_minus_constant}};
  }
  for (const char* with : {"once", "secondary", "in_flight"}) {
    Ways& ways = t.verify(probe).recording.ways = ways_of({"bound_once", "indexed32", with});
    ways.state = t[ways_of_state()].state;
  }
}

}  // namespace
}  // namespace tileproof
