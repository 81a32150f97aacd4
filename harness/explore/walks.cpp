// Long runs of draws, each of which differs from the last in little. They try what a driver
// remembers from one draw to the next.

#include "explore/genres.h"
#include "explore/meshes.h"
#include "explore/state.h"
#include "explore/targets.h"
#include "plan/additions.h"
#include "plan/probe.h"

namespace tileproof::explore {
namespace {

constexpr int kWalkCellSide = 8;

using Borrowing = void (*)(Draw& own, const Draw& other);

// What Vulkan 1.0 can set by command.
const std::vector<Borrowing>& light_borrowings() {
  static const std::vector<Borrowing> all{
      [](Draw& own, const Draw& other) { own.viewport = other.viewport; },
      [](Draw& own, const Draw& other) { own.scissor = other.scissor; },
      [](Draw& own, const Draw& other) { own.blend_constant = other.blend_constant; },
      [](Draw& own, const Draw& other) {
        own.depth.slope_bias = other.depth.slope_bias;
        own.depth.constant_bias = other.depth.constant_bias;
      },
      [](Draw& own, const Draw& other) {
        if (own.stencil && other.stencil) own.stencil->reference = other.stencil->reference;
      },
      [](Draw& own, const Draw& other) {
        if (!own.stencil || !other.stencil) return;
        own.stencil->compare_mask = other.stencil->compare_mask;
        own.stencil->write_mask = other.stencil->write_mask;
      }};
  return all;
}

// What may take another pipeline.
const std::vector<Borrowing>& heavy_borrowings() {
  static const std::vector<Borrowing> all{
      [](Draw& own, const Draw& other) { own.program = other.program; },
      [](Draw& own, const Draw& other) { own.targets = other.targets; },
      [](Draw& own, const Draw& other) { own.depth = other.depth; },
      [](Draw& own, const Draw& other) {
        own.cull = other.cull;
        own.clockwise = other.clockwise;
      },
      [](Draw& own, const Draw& other) {
        own.stencil = other.stencil;
        own.back_stencil = other.back_stencil;
      }};
  return all;
}

class Walker {
 public:
  explicit Walker(Sketch& sketch)
      : sketch_(sketch),
        dice_(sketch.dice),
        plan_(sketch.plan()),
        targets_(add_main_targets(sketch)) {}

  void walk_through_state() {
    begin_pass(targets_, Load::clear);
    Draw draw = with_random_state();
    // Much of this lasts through the walk, so it must not hide the draws.
    draw.cull = Cull::none;
    draw.scissor.reset();
    draw.back_stencil.reset();
    draw.depth.test = sketch_.has(Feature::reversed_depth) ? Compare::greater : Compare::less;
    draw.depth.write = true;
    if (draw.stencil) draw.stencil->test = Compare::always;
    const int count = dice_.from(16, 28);
    for (int number = 0; number < count; ++number) {
      if (number == count / 2 && sketch_.has(Feature::passes)) {
        if (sketch_.has(Feature::side_pass))
          begin_pass(add_side_target(sketch_, "side", Format::R8G8B8A8_UNORM), Load::clear);
        begin_pass(targets_, Load::load);
      }
      if (sketch_.uses(Feature::clears, 15)) add_clear(dice_.pick(sketch_.pass().attachments).view);
      draw.rasterizer_discard = sketch_.uses(Feature::rasterizer_discard, 10);
      draw.mesh = slope_in_cell(number);
      add(draw);
      if (dice_.one_in(12)) sketch_.step().commands.emplace_back(sketch_.step().commands.back());
      const Draw other = with_random_state();
      dice_.pick(dice_.one_in(5) ? heavy_borrowings() : light_borrowings())(draw, other);
      if (dice_.one_in(2)) dice_.pick(light_borrowings())(draw, other);
    }
  }

  // Opaque draws over each other, and among them those that a GPU's coarse depth must heed.
  void walk_through_depth() {
    const bool is_reversed = sketch_.has(Feature::reversed_depth);
    const Compare usual = is_reversed ? Compare::greater : Compare::less;
    const Compare opposite = is_reversed ? Compare::less : Compare::greater;
    begin_pass(targets_, Load::clear);
    const bool turns = !dice_.one_in(3);
    for (int number = 0; number < 14; ++number) {
      Draw draw = painter(dice_.one_in(4));
      draw.mesh = random_mesh(sketch_, targets_.size, {true, true, true});
      draw.depth = {usual, true};
      if (number == 6 || number == 10) {
        if (turns) draw.depth.test = number == 6 || dice_.one_in(2) ? opposite : Compare::always;
        if (!turns) add_clear(targets_.depth);
      } else if (targets_.stencil != kUnused && dice_.one_in(2)) {
        draw.stencil = dice_.one_in(4) ? StencilState{Compare::always, 3, StencilOp::replace}
                                       : StencilState{Compare::equal, 3};
      }
      add(draw);
    }
    if (dice_.one_in(2)) add_pass_for_some_channels();
    plan_.repetition = {.over = dice_.pick<Size>({{1334, 400}, {400, 1334}}),
                        .patches = dice_.pick<Size>({{1, 1}, {2, 2}})};
    if (dice_.one_in(3)) {
      const Size over = plan_.repetition->over;
      plan_.repetition->area = dice_.place({over.width - 90, over.height - 90}, whole(over));
    }
  }

 private:
  void begin_pass(const Targets& targets, Load load) {
    Pass pass;
    std::vector<int> views = targets.colours;
    views.insert(views.end(), {targets.depth, targets.stencil});
    std::erase(views, kUnused);
    for (const int view : views) {
      pass.attachments.push_back({view, load});
      if (load == Load::clear)
        pass.attachments.back().clear = random_clear_value(sketch_, view, false);
    }
    pass.steps = {{.name = plan_.unused_name("walk"),
                   .outputs = targets.colours,
                   .has_depth = views.size() > targets.colours.size()}};
    plan_.operations.emplace_back(std::move(pass));
  }

  void add_pass_for_some_channels() {
    begin_pass(targets_, Load::load);
    Draw draw = painter(false);
    draw.mesh = random_mesh(sketch_, targets_.size, {true, true, true});
    draw.targets.assign(targets_.colours.size(), {dice_.pick<uint8_t>({8, 8, 7, 1})});
    add(draw);
  }

  void add(Draw draw) {
    draw.constants["seed"] = {static_cast<double>(dice_.next() >> 4)};
    sketch_.step().commands.emplace_back(std::move(draw));
  }

  void add_clear(int view) {
    sketch_.step().commands.emplace_back(ClearRect{view, dice_.part_of(whole(targets_.size)),
                                                   random_clear_value(sketch_, view, false)});
  }

  Draw painter(bool discards) const {
    return draw_of(Program::wanted({"paint", discards ? Effect::discard : Effect::none}),
                   FlatMesh(targets_.size).quad(whole(targets_.size), 0.5));
  }

  // Its corners stay on the grid that depth bias needs, and its depths far from the range's ends.
  Mesh slope_in_cell(int number) {
    const int columns = targets_.size.width / kWalkCellSide;
    const int cell = number % (columns * (targets_.size.height / kWalkCellSide));
    const int row = cell / columns;
    const bool is_strip = sketch_.has(Feature::strips);
    FlatMesh mesh(targets_.size, is_strip ? Topology::triangle_strip : Topology::triangles);
    const double depth = dice_.from(384, 640) / 1024.0;
    const bool is_mirrored = dice_.one_in(2);
    for (const int corner : is_strip ? std::vector{0, 1, 2, 3} : std::vector{0, 1, 2, 2, 1, 3}) {
      const int x = (corner % 2 != is_mirrored) * kWalkCellSide;
      const int y = corner / 2 * (kWalkCellSide - 1);
      mesh.vertex({1.0 * (cell % columns * kWalkCellSide + x), 1.0 * (row * kWalkCellSide + y)},
                  depth + x / 256.0, number);
    }
    return mesh.mesh();
  }

  Draw with_random_state() {
    Draw draw = painter(sketch_.uses(Feature::discard));
    add_random_state(sketch_, draw, {.keeps_mesh = true});
    const Rect all = whole(targets_.size);
    if (sketch_.uses(Feature::scissor)) draw.scissor = dice_.part_of(all);
    if (sketch_.has(Feature::viewport)) {
      const auto [near, far] = dice_.pick<std::pair<float, float>>({{0, 1}, {1, 0}, {0.25, 0.75}});
      draw.viewport = {{dice_.pick({0, 0, -3, 2}), dice_.pick({0, 0, -2}), all.width, all.height},
                       dice_.one_in(3),
                       near,
                       far};
    }
    if (sketch_.has(Feature::bias)) {
      draw.depth.slope_bias = dice_.pick({2, -3, 5, 8});
      draw.depth.constant_bias = dice_.pick({0, 100, -300});
    }
    return draw;
  }

  Sketch& sketch_;
  Dice& dice_;
  Plan& plan_;
  const Targets targets_;
};

}  // namespace

void make_walk_frame(Sketch& sketch) {
  Walker walker(sketch);
  sketch.has(Feature::phone_sized) ? walker.walk_through_depth() : walker.walk_through_state();
  finish_probe_draws(sketch.plan());
}

}  // namespace tileproof::explore
