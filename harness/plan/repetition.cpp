#include "plan/repetition.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/visit.h"
#include "plan/facets.h"
#include "program/probes.h"

namespace tileproof {
namespace {

class Repeater {
 public:
  explicit Repeater(const Plan& plan)
      : repetition_(*plan.repetition), cell_(cell_of(plan)), drawn_(drawn_cells(plan)) {
    const int columns = std::min(repetition_.patches.width, drawn_.width);
    const int rows = std::min(repetition_.patches.height, drawn_.height);
    for (int i = 0; i < columns * rows; ++i) {
      const int left = i % columns * drawn_.width / columns;
      const int top = i / columns * drawn_.height / rows;
      patches_.push_back({drawn_.x + left, drawn_.y + top,
                          (i % columns + 1) * drawn_.width / columns - left,
                          (i / columns + 1) * drawn_.height / rows - top});
    }
  }

  // Neighbouring draws that test depth the same way go to one patch together, and then to the next.
  // So state changes at every draw, and depth changes direction only where the cell's does.
  std::vector<Command> commands_of(const Step& step) {
    std::vector<Command> commands;
    std::vector<const Draw*> run;
    const auto end_run = [&] {
      random_.shuffle(patches_);
      for (const Rect& patch : patches_) {
        for (const Draw* draw : run) commands.emplace_back(over(patch, *draw));
      }
      run.clear();
    };
    for (const Command& command : step.commands) {
      match(
          command,
          [&](const Draw& draw) {
            // On some paths each draw that reads its own target costs a copy of the image.
            const bool stays_whole = is_sheet(*draw.mesh) || step.reads_own_target(command);
            if (stays_whole ||
                (!run.empty() && direction_of(run[0]->depth) != direction_of(draw.depth)))
              end_run();
            stays_whole ? void(commands.emplace_back(over(drawn_, draw))) : run.push_back(&draw);
          },
          [&](const ClearRect& clear) {
            end_run();
            add_clears(clear, commands);
          });
    }
    end_run();
    return commands;
  }

 private:
  // `cells` counts in cells.
  Draw over(Rect cells, Draw draw) const {
    if (!is_sheet(*draw.mesh)) draw.mesh = over(cells, *draw.mesh);
    if (draw.program.interface().constant(kPeriodConstant)) {
      draw.constants[std::string(kPeriodConstant)] = {static_cast<double>(cell_.width),
                                                      static_cast<double>(cell_.height)};
    }
    return draw;
  }

  // x and y become clip coordinates. Depth and w come from z alone, so they keep their transform.
  Mesh over(Rect cells, const Mesh& mesh) const {
    std::vector<Projected> projected;
    projected.reserve(mesh.vertices.size());
    for (size_t v = 0; v < mesh.vertices.size(); ++v) projected.push_back(mesh.project(v, cell_));
    Mesh result{.transform = mesh.transform};
    for (int column = 0; column < 4; ++column) {
      for (int row = 0; row < 2; ++row) result.transform[4 * column + row] = row == column ? 1 : 0;
    }
    result.vertices.reserve(mesh.vertices.size() * cells.width * cells.height);
    for (int i = 0; i < cells.width * cells.height; ++i) {
      const int left = (cells.x + i % cells.width) * cell_.width;
      const int top = (cells.y + i / cells.width) * cell_.height;
      for (size_t v = 0; v < projected.size(); ++v) {
        const auto clip = [&](double pixels, int side) {
          return static_cast<float>((2 * pixels / side - 1) / projected[v].inverse_w);
        };
        auto& position = result.vertices.emplace_back(mesh.vertices[v]).position;
        position[0] = clip(left + projected[v].at.x, repetition_.over.width);
        position[1] = clip(top + projected[v].at.y, repetition_.over.height);
      }
    }
    return result;
  }

  void add_clears(const ClearRect& clear, std::vector<Command>& commands) const {
    const auto add = [&](Rect area) {
      area = overlap_of(area, repeated_area(repetition_));
      if (area.width > 0) commands.emplace_back(ClearRect{clear.view, area, clear.value});
    };
    if (clear.area == whole(cell_)) return add(whole(repetition_.over));
    for (int i = 0; i < drawn_.width * drawn_.height; ++i) {
      add({(drawn_.x + i % drawn_.width) * cell_.width + clear.area.x,
           (drawn_.y + i / drawn_.width) * cell_.height + clear.area.y, clear.area.width,
           clear.area.height});
    }
  }

  const Repetition& repetition_;
  Size cell_;
  Rect drawn_;
  std::vector<Rect> patches_;
  Random random_{1};
};

}  // namespace

Plan repeated(const Plan& plan) {
  Plan large = plan;
  if (!plan.repetition) return large;
  large.repetition.reset();
  for (ImageSpec& image : large.images) {
    image.poison_period = image.size;
    image.size = plan.repetition->over;
  }
  Repeater repeater(plan);
  for (Pass* pass : large.passes()) {
    pass->area = plan.repetition->area;
    for (Step& step : pass->steps) step.commands = repeater.commands_of(step);
  }
  return large;
}

bool is_sheet(const Mesh& mesh) {
  const std::vector<Vertex>& vertices = mesh.vertices;
  const auto is_corner = [&](const Vertex& vertex) {
    const auto [x, y, depth] = vertex.position;
    return std::abs(x) == 1 && std::abs(y) == 1 && depth == vertices[0].position[2] &&
           vertex.normal == vertices[0].normal && vertex.material == vertices[0].material;
  };
  if (vertices.size() != 6 || mesh.topology != Topology::triangles || mesh.transform != kIdentity ||
      !std::ranges::all_of(vertices, is_corner)) {
    return false;
  }
  constexpr Size kUnit{1, 1};
  const auto signed_area = [&](size_t first) {
    const auto [p, q, r] = mesh.project_triangle(first, kUnit);
    return twice_the_area(p.at, q.at, r.at);
  };
  return signed_area(0) * signed_area(3) > 0 && !overlaps_itself(mesh, Viewport::over(kUnit));
}

Plan as_seen_in(Zone zone, Plan plan) {
  const auto is_absent = [&, all = whole(cell_of(plan))](const Command& command) {
    const bool is_everywhere = match(
        command, [](const Draw& draw) { return is_sheet(*draw.mesh); },
        [&](const ClearRect& clear) { return clear.area == all; });
    return zone == Zone::outside || (zone == Zone::bare && !is_everywhere);
  };
  for (Pass* pass : plan.passes()) {
    if (zone == Zone::outside) pass->area = Rect{};
    for (Step& step : pass->steps) std::erase_if(step.commands, is_absent);
  }
  return plan;
}

std::optional<Rect> first_whole_cell(const Plan& plan, Zone zone) {
  const auto [width, height] = cell_of(plan);
  const Size cells = cells_in(plan.repetition->over, {width, height});
  for (int i = 0; i < cells.width * cells.height; ++i) {
    const int column = i % cells.width;
    const int row = i / cells.width;
    const Rect cell{column * width, row * height, width, height};
    const Zone own = drawn_cells(plan).contains(column, row) ? Zone::drawn : Zone::bare;
    if (own == zone && repeated_area(*plan.repetition).contains(cell)) return cell;
  }
  return std::nullopt;
}

}  // namespace tileproof
