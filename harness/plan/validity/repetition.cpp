// What it takes for every cell of a large frame to have the answer of the one that the plan draws.

#include "plan/repetition.h"

#include "base/visit.h"
#include "plan/validity/parts.h"

namespace tileproof::validity {
namespace {

constexpr int kLeastCellSide = 8;
constexpr int kMostCellSide = 512;
constexpr size_t kMostCells = 16384;
// A row of cells is read back at once. At 16 bytes each, every device can bind so many.
constexpr size_t kMostSamplesInARow = size_t{1} << 23;

void check_repeated_mesh(const Draw& draw, Size cell, int samples) {
  const Mesh& mesh = *draw.mesh;
  const Matrix& m = mesh.transform;
  require(m[2] == 0 && m[3] == 0 && m[6] == 0 && m[7] == 0 && !mesh.unorm16_positions,
          "a mesh's depth and w must come from z alone, and its positions be floats");
  require(mesh.topology == Topology::triangles, "a mesh must be a list of triangles");
  require(!draw.depth.is_biased(), "a copy of a mesh leaves the grid that depth bias needs");
  // Snapping moves a vertex by up to 1/16 pixel, and no sample of the next cell may be so near.
  const double margin = samples > 1 ? 2 * kSubpixel : -kSubpixel;
  for (size_t v = 0; v < mesh.vertices.size(); ++v) {
    require(mesh.clip_position(v)[3] > 0, "vertex {} must lie before the eye", v);
    const Point at = mesh.project(v, cell).at;
    require(std::min({at.x, at.y, cell.width - at.x, cell.height - at.y}) >= margin,
            "vertex {} must lie within the cell{}", v, samples > 1 ? ", by 1/8 pixel" : "");
  }
}

void check_repeated_passes(const Plan& plan, size_t cells) {
  const Size cell = cell_of(plan);
  const size_t patches = std::min(plan.repetition->patches.pixels(), cells);
  size_t commands = 0;
  size_t vertices = 0;
  for (const Pass* pass : plan.passes()) {
    require(!pass->area, "it gives the render area, and no pass may");
    require(pass->view_mask == 0, "no pass may have multiview");
    for (const Step& step : pass->steps) {
      const auto check = [&](const Draw& draw) {
        const bool is_whole = is_sheet(*draw.mesh);
        commands += is_whole ? 1 : patches;
        vertices += draw.mesh->vertices.size() * (is_whole ? 1 : cells);
        require(draw.textures.empty(), "no draw may have a texture");
        require(!draw.viewport && !draw.scissor, "no draw may have a viewport or a scissor");
        if (!is_whole) check_repeated_mesh(draw, cell, plan.samples_of(*pass, step));
      };
      within("step", step.name, [&] {
        for (const Command& command : step.commands) {
          match(command, check,
                [&](const ClearRect& clear) { commands += clear.area == whole(cell) ? 1 : cells; });
        }
      });
    }
  }
  require_amounts(commands, vertices);
}

}  // namespace

void check_repetition(const Plan& plan) {
  const auto& [over, area, drawn, patches] = *plan.repetition;
  require(!plan.passes().empty(), "it needs a pass");
  require(plan.queries.empty(), "no query repeats");
  const Size cell = cell_of(plan);
  for (const ImageSpec& image : plan.images) {
    require(image.size == cell && image.levels == 1 && !image.poison_period,
            "all images must have one size and one level, and no poison period");
  }
  require(std::min(cell.width, cell.height) >= kLeastCellSide &&
              std::max(cell.width, cell.height) <= kMostCellSide,
          "each side of a cell is from {} to {}", kLeastCellSide, kMostCellSide);
  require(std::min(over.width, over.height) >= 1 &&
              std::max(over.width, over.height) <= limits::kSide &&
              cells_in(over, cell).pixels() <= kMostCells,
          "it can cover up to {} pixels a side, and {} cells", limits::kSide,
          with_commas(kMostCells));
  const int samples = std::ranges::max(plan.images, {}, &ImageSpec::samples).samples;
  require(Size{over.width, cell.height}.pixels() * samples <= kMostSamplesInARow,
          "a row of cells can have up to {} samples", with_commas(kMostSamplesInARow));
  require(std::min(patches.width, patches.height) >= 1, "it needs a patch");
  require(whole(over).contains(repeated_area(*plan.repetition)) &&
              whole(cells_in(over, cell)).contains(drawn_cells(plan)),
          "its render area and its drawn cells must lie within the frame");
  require(first_whole_cell(plan, Zone::drawn) && (!drawn || first_whole_cell(plan, Zone::bare)),
          "its render area must hold a whole cell that is drawn, and a whole one of any others");
  for (const Operation& operation : plan.operations) {
    require(
        !std::holds_alternative<Blit>(operation) && !std::holds_alternative<Dispatch>(operation),
        "no blit or dispatch repeats");
    const auto* copy = std::get_if<Copy>(&operation);
    const auto* resolve = std::get_if<Resolve>(&operation);
    require(!copy || !copy->region, "no copy of a region repeats");
    require(!resolve || !resolve->region, "no resolve of a region repeats");
    require(!area || std::holds_alternative<Pass>(operation),
            "with a render area it can have only passes, since a transfer reaches beyond that");
  }
  check_repeated_passes(plan, Size{drawn_cells(plan).width, drawn_cells(plan).height}.pixels());
}

}  // namespace tileproof::validity
