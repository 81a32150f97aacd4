#include "plan/probe.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "plan/levels.h"

namespace tileproof {
namespace {

// Further apart than a mesh has triangles with materials of their own.
constexpr uint32_t kSeedsPerDraw = 1 << 18;

void describe_formats(const Plan& plan, const Step& step, Constants& constants) {
  for (size_t location = 0; location < step.outputs.size(); ++location) {
    const Format format = plan.attachments[step.outputs[location]].format;
    constants.channels |= uint32_t{narrow_channels(format)} << (4 * location);
  }
  for (int i = 0; i < plan.color_count(); ++i) {
    const Format format = plan.attachments[i].format;
    if (info(format).is_integer()) constants.integer_step = integer_step(format);
  }
}

}  // namespace

Probe::Probe(const Setup& setup) : plan_{.size = setup.size, .samples = setup.samples} {
  for (const Format format : setup.formats) {
    plan_.attachments.push_back({text("attachment {}", plan_.attachments.size()), format});
  }
  if (setup.depth) plan_.add_depth(*setup.depth);
  add_pass();
  for (uint32_t i = 0; i < plan_.attachments.size(); ++i) {
    const Format format = plan_.attachments[i].format;
    const Vec4 clear = is_color(format)   ? level_value(format, {i + 1, 3, 5, 1})
                       : is_depth(format) ? Vec4{1}
                                          : Vec4{2};
    pass().ops[i] = {.load = Load::clear, .clear = clear};
  }
}

Shared<Mesh> Probe::everywhere(int layer) const { return quad(whole(size()), layer); }

Shared<Mesh> Probe::quad(Rect area, int layer) const {
  return FlatMesh(size()).quad(area, depth_of(layer));
}

Shared<Mesh> Probe::triangle(uint32_t index, int layer) const {
  Random random(index);
  const auto point = [&](double left, double right, double top, double bottom) {
    const double x = random.between(left, right) * size().width;
    return Point{x, random.between(top, bottom) * size().height};
  };
  const Point first = point(0, 0.3, 0, 0.6);
  const Point second = point(0.7, 1, 0, 0.6);
  return FlatMesh(size()).triangle(first, second, point(0.1, 0.9, 0.9, 1), depth_of(layer));
}

Shared<Mesh> Probe::shared_edges(int layer) const {
  constexpr int kColumns = 6;
  constexpr int kRows = 4;
  const auto corner = [&](int column, int row) {
    Random random(column * 16 + row);
    const double x = column + (column % kColumns ? random.between(-0.2, 0.2) : 0);
    const double y = row + (row % kRows ? random.between(-0.2, 0.2) : 0);
    return Point{x * size().width / kColumns, y * size().height / kRows};
  };
  FlatMesh mesh(size());
  for (int cell = 0; cell < kColumns * kRows; ++cell) {
    const int x = cell % kColumns;
    const int y = cell / kColumns;
    mesh.triangle(corner(x, y), corner(x + 1, y), corner(x, y + 1), depth_of(layer));
    mesh.triangle(corner(x, y + 1), corner(x + 1, y), corner(x + 1, y + 1), depth_of(layer));
  }
  return mesh;
}

Draw Probe::paint(Shared<Mesh> mesh, DepthState depth) {
  return {.mesh = std::move(mesh), .depth = depth, .constants = {.seed = ++draws_ * kSeedsPerDraw}};
}

Draw Probe::fold(Shared<Mesh> mesh, DepthState depth) {
  Draw draw = paint(std::move(mesh), depth);
  draw.program = Program::fold;
  return draw;
}

Step& Probe::add_step(std::vector<Command> commands) {
  Step step{.name = "paint", .has_depth = depth() != kUnused, .commands = std::move(commands)};
  step.outputs.resize(plan_.color_count());
  std::iota(step.outputs.begin(), step.outputs.end(), 0);
  const bool folds = std::ranges::any_of(step.commands, [](const Command& command) {
    return std::holds_alternative<Draw>(command) &&
           std::get<Draw>(command).program == Program::fold;
  });
  if (folds) {
    step.name = "self-read";
    step.inputs = step.outputs;
  }
  return pass().steps.emplace_back(std::move(step));
}

Step& Probe::add_reading_step(Program program, bool reads_depth) {
  Draw draw = paint(everywhere());
  draw.program = program;
  Step& step = add_step({draw});
  step.name = "read";
  step.inputs = std::exchange(step.outputs, {0});
  step.inputs[0] = kUnused;
  step.has_depth = false;
  step.reads_depth = reads_depth;
  return step;
}

Pass& Probe::add_pass(Split split) {
  return plan_.passes.emplace_back(
      Pass{.ops = std::vector<Ops>(plan_.attachments.size()), .split = split});
}

Plan Probe::plan() const {
  Plan result = plan_;
  for (Pass& each : result.passes) {
    for (Step& step : each.steps) {
      for (Command& command : step.commands) {
        if (auto* draw = std::get_if<Draw>(&command))
          describe_formats(plan_, step, draw->constants);
      }
    }
  }
  return result;
}

}  // namespace tileproof
