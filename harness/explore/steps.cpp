#include "explore/steps.h"

#include "explore/meshes.h"
#include "explore/shaders.h"
#include "explore/state.h"
#include "explore/targets.h"
#include "explore/textures.h"
#include "plan/additions.h"
#include "plan/path_traits.h"
#include "program/library.h"
#include "program/meanings.h"
#include "program/probes.h"

namespace tileproof::explore {
namespace {

// Each draw can double a sample's outcomes, of which the reference follows 32.
constexpr int kMostDrawsBetweenCheckpoints = 7;

class CommandMaker {
 public:
  CommandMaker(Sketch& sketch, const StepOrder& order)
      : sketch_(sketch),
        dice_(sketch.dice),
        plan_(sketch.plan()),
        pass_(sketch.pass()),
        step_(sketch.step()),
        order_(order),
        size_(plan_.size_of(pass_)) {}

  void add_all() {
    const bool reads_loosely = prepare_inputs();
    cover_undefined();
    const int count = order_.work == Work::nothing ? 0 : order_.draws;
    // Which of them read. The last does, unless others are drawn over it.
    const int last_reader = step_.inputs.empty() ? -1 : count - 1 - (count > 1 && dice_.one_in(3));
    for (int number = 0; number < count; ++number) {
      const bool reads =
          number == last_reader || (number < last_reader && !reads_loosely && dice_.one_in(2));
      const Freedom freedom{.may_be_rough = number >= last_reader ||
                                            order_.work == Work::gathering ||
                                            order_.work == Work::relaying,
                            .spared = order_.spared};
      if (number > 0 && sketch_.uses(Feature::clears, 35)) add_clear(freedom.may_be_rough);
      reads ? add_reader(freedom, reads_loosely) : add_painter(freedom);
    }
    if (sketch_.uses(Feature::clears, count == 0 ? 60 : 30)) add_clear(true);
    if (order_.work == Work::painting && !has_many_draws() && sketch_.uses(Feature::many_draws, 80))
      add_many_draws();
    sketch_.finished_step = step_.name;
    sketch_.draws_since_checkpoint += static_cast<int>(step_.commands.size());
    if (reads_loosely) sketch_.add_checkpoint();
  }

 private:
  // Says whether even the codes that the device holds leave a draw several ways to read them.
  bool prepare_inputs() {
    bool is_loose = false;
    bool needs_codes = order_.work == Work::computing || dice_.one_in(8) ||
                       sketch_.draws_since_checkpoint + order_.draws > kMostDrawsBetweenCheckpoints;
    for (const int view : step_.inputs) {
      if (view == kUnused) continue;
      const FormatInfo& format = info(plan_.format_of(view));
      const bool is_rough = sketch_.is_rough(view);
      needs_codes |= is_rough;
      is_loose |= !format.held_exactly;
      // These can be read as a level that there is not.
      sketch_.may_hold_undefined |=
          !format.held_exactly || (is_rough && format.channels[0].is_float());
    }
    if (needs_codes) sketch_.add_checkpoint();
    return is_loose;
  }

  Draw seeded(Program program, Shared<Mesh> mesh) {
    Draw draw = draw_of(std::move(program), std::move(mesh));
    draw.constants["seed"] = {static_cast<double>(dice_.next() >> 4)};
    return draw;
  }

  // A draw covers colour if it need not spare any.
  void cover_undefined() {
    const auto is_covered = [&](int view) {
      return view == kUnused || std::ranges::count(order_.undefined, view) > 0;
    };
    const bool draws = !step_.outputs.empty() && std::ranges::all_of(step_.outputs, is_covered) &&
                       !dice_.one_in(4);
    for (const int view : order_.undefined) {
      if (draws && step_.writes(view)) continue;
      step_.commands.emplace_back(ClearRect{
          view, plan_.area_of(pass_), random_clear_value(sketch_, view, step_.inputs.empty())});
    }
    if (draws)
      step_.commands.emplace_back(
          seeded(Program::wanted({"paint"}), covering_mesh(sketch_, size_)));
  }

  void add_clear(bool may_be_rough) {
    std::vector<int> views;
    for (const Attachment& each : pass_.attachments) {
      if (plan_.attaches(step_, each.view) && each.view != order_.spared &&
          (is_color(plan_.format_of(each.view)) || !step_.reads_depth))
        views.push_back(each.view);
    }
    if (views.empty()) return;
    const int view = dice_.pick(views);
    const Rect all = plan_.area_of(pass_);
    const Rect area = dice_.one_in(5) ? all : dice_.part_of(dice_.part_of(all));
    step_.commands.emplace_back(
        ClearRect{view, area, random_clear_value(sketch_, view, may_be_rough)});
  }

  void roughen_outputs() {
    for (const int view : step_.outputs) {
      if (view != kUnused) sketch_.roughen(view);
    }
  }

  bool has_integer_output() const {
    return std::ranges::any_of(step_.outputs, [&](int view) {
      return view != kUnused && info(plan_.format_of(view)).is_integer();
    });
  }

  void add(Draw draw, const Freedom& freedom) {
    add_random_state(sketch_, draw, freedom);
    step_.commands.emplace_back(std::move(draw));
  }

  Meaning random_paint(bool may_be_rough) {
    const bool has_depth = step_.has_depth && plan_.depth_of(pass_) != kUnused;
    if (sketch_.uses(Feature::discard, 50))
      return {"paint",
              sketch_.uses(Feature::early_tests) ? Effect::early_discard : Effect::discard};
    if (has_depth && sketch_.uses(Feature::depth_output, 50))
      return {"paint", Effect::depth_output};
    if (!may_be_rough || !sketch_.uses(Feature::noise)) return {"paint"};
    roughen_outputs();
    return {.name = "paint", .style = std::string(kNoiseStyle)};
  }

  void add_painter(Freedom freedom) {
    if (model_ && dice_.percent(60)) return add_like(*model_);
    const bool has_outputs = !step_.outputs.empty();
    if (has_outputs && has_room_for_program(sketch_) && sketch_.uses(Feature::programs, 40))
      return add_generated_draw(sketch_, random_mesh(sketch_, size_, {true, false, true}), false,
                                freedom);
    if (freedom.may_be_rough && !has_integer_output() && sketch_.uses(Feature::textures)) {
      roughen_outputs();
      freedom.keeps_mesh = true;
      return add(random_textured_draw(sketch_), freedom);
    }
    if (sketch_.uses(Feature::centroid, 40)) {
      freedom.keeps_mesh = true;
      return add(
          seeded(Program::wanted({"paint", Effect::centroid}), weighted_triangle(dice_, size_)),
          freedom);
    }
    const Program program = Program::wanted(random_paint(freedom.may_be_rough));
    freedom.keeps_mesh = sketch_.uses(Feature::many_primitives, 40);
    add(seeded(program,
               freedom.keeps_mesh ? many_triangles(dice_, size_) : random_mesh(sketch_, size_, {})),
        freedom);
    const Draw& added = std::get<Draw>(step_.commands.back());
    if (!freedom.keeps_mesh && !added.depth.is_biased() &&
        added.mesh->topology == Topology::triangles && !sketch_.has(Feature::tiny))
      model_ = added;
    if (sketch_.uses(Feature::invariant)) draw_last_again(freedom);
  }

  // Another object for the same pipeline, which costs a driver far less than a new one.
  void add_like(Draw draw) {
    draw.mesh = random_triangles(sketch_, size_, false);
    draw.constants["seed"] = {static_cast<double>(dice_.next() >> 4)};
    if (draw.stencil && dice_.one_in(2)) draw.stencil->reference = dice_.below(256);
    if (draw.scissor) draw.scissor = dice_.part_of(plan_.area_of(pass_));
    std::ranges::rotate(draw.blend_constant, draw.blend_constant.begin() + 1);
    step_.commands.emplace_back(std::move(draw));
  }

  // As after a pre-pass: another pipeline must give the same depths.
  void draw_last_again(Freedom freedom) {
    Draw& first = std::get<Draw>(step_.commands.back());
    if (!first.depth.write || first.mesh->corner_count() < 3 ||
        first.program.meaning().effect == Effect::depth_output)
      return;
    first.vertex_program = mesh_program(kInvariantStyle);
    Draw second = seeded(Program::wanted({"paint"}), first.mesh);
    second.vertex_program = first.vertex_program;
    freedom.keeps_mesh = true;
    add_random_state(sketch_, second, freedom);
    second.viewport = first.viewport;
    second.depth = first.depth;
    second.depth.test = Compare::equal;
    second.depth.write = false;
    step_.commands.emplace_back(std::move(second));
  }

  void add_reader(Freedom freedom, bool reads_loosely) {
    const bool may_overlap =
        !reads_loosely && (order_.work == Work::gathering || orders_fragments(sketch_.recipe.path));
    const bool is_generated = order_.work == Work::computing;
    Mesh mesh = dice_.one_in(6) ? covering_mesh(sketch_, size_)
                                : random_mesh(sketch_, size_, {true, !may_overlap, is_generated});
    if (may_overlap && order_.work == Work::folding && !sketch_.has(Feature::tiny) &&
        dice_.one_in(2)) {
      FlatMesh pair(size_);
      for (const uint32_t material : {1, 2}) add_random_triangle(dice_, size_, pair, material);
      mesh = pair.mesh();
    }
    // Its own triangles would read what it has blended.
    freedom.may_be_rough &= order_.work == Work::gathering || !may_overlap;
    if (is_generated) return add_generated_draw(sketch_, mesh, true, freedom);
    if (order_.work != Work::relaying) {
      const char* name = order_.work == Work::folding ? "fold" : "gather";
      return add(seeded(Program::wanted_reader({name}), mesh), freedom);
    }
    roughen_outputs();
    add(order_.shadow_map == kUnused ? draw_of(Program::wanted_reader({"copy"}), mesh)
                                     : random_shadowed_draw(sketch_, order_.shadow_map, mesh),
        freedom);
  }

  bool has_many_draws() const {
    return std::ranges::any_of(plan_.steps(),
                               [](const Step* step) { return step->commands.size() > 100; });
  }

  // Small ones side by side, which take turns with a few pipelines.
  void add_many_draws() {
    const size_t queries = plan_.queries.size();
    std::vector<Draw> kinds;
    for (int count = dice_.from(1, 3); count > 0; --count) {
      kinds.push_back(seeded(Program::wanted({"paint"}), covering_mesh(sketch_, size_)));
      add_random_state(sketch_, kinds.back(), {.keeps_mesh = true, .spared = order_.spared});
    }
    for (Draw& kind : kinds) kind.query = kUnused;
    sketch_.plan().queries.resize(queries);
    const int columns = size_.width / 2;
    const int cells = columns * size_.height;
    const int count = dice_.from(200, 300);
    for (int number = 0; number < count; ++number) {
      Draw draw = dice_.pick(kinds);
      const int cell = count < cells ? number * cells / count : number % cells;
      draw.mesh = FlatMesh(size_).quad({cell % columns * 2, cell / columns, 2, 1},
                                       random_depth(dice_), number);
      draw.constants["seed"] = {static_cast<double>(number)};
      step_.commands.emplace_back(std::move(draw));
    }
  }

  Sketch& sketch_;
  Dice& dice_;
  const Plan& plan_;
  const Pass& pass_;
  Step& step_;
  const StepOrder& order_;
  const Size size_;
  std::optional<Draw> model_;  // The last that painted plain triangles.
};

}  // namespace

void add_random_commands(Sketch& sketch, const StepOrder& order) {
  CommandMaker(sketch, order).add_all();
}

}  // namespace tileproof::explore
