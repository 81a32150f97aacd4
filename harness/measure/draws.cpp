#include "measure/draws.h"

#include <algorithm>

#include "gpu/scope.h"
#include "plan/probe.h"
#include "plan/repetition.h"

namespace tileproof::measure {
namespace {

// The smallest screen has twice as many triangles.
constexpr size_t kGeometryDraws = 64;

std::vector<Command> dealt_out(const Mesh& mesh, Draw draw) {
  const auto start_of = [&](size_t part) {
    const size_t triangle = mesh.vertices.size() / 3 * part / kGeometryDraws;
    return mesh.vertices.begin() + static_cast<ptrdiff_t>(3 * triangle);
  };
  std::vector<Command> draws;
  for (size_t part = 0; part < kGeometryDraws; ++part) {
    draw.mesh = Mesh{{start_of(part), start_of(part + 1)}};
    draws.emplace_back(draw);
  }
  return draws;
}

std::vector<Command> in_bands(Draw sheet, Size size) {
  const Vertex corner = sheet.mesh->vertices[0];
  // On even rows, so that no quad of pixels is shaded twice.
  const auto top_of = [&](int band) {
    return band == kLeastDraws ? size.height : size.height * band / kLeastDraws / 2 * 2;
  };
  std::vector<Command> draws;
  for (int band = 0; band < kLeastDraws; ++band) {
    const Rect area{0, top_of(band), size.width, top_of(band + 1) - top_of(band)};
    sheet.mesh = FlatMesh(size).quad(area, corner.position[2], corner.material);
    draws.emplace_back(sheet);
  }
  return draws;
}

// Its program has no output and every channel is masked, so it serves in any step.
void add_idle_draws(Step& step, Size size) {
  static const Draw depth_only = [] {
    Probe probe({.formats = {}, .depth = Format::D16_UNORM});
    probe.add_step({probe.paint(probe.everywhere())});
    const Plan plan = probe.plan();
    return *plan.steps()[0]->draws()[0];
  }();
  Draw idle = depth_only;
  idle.mesh = FlatMesh(size).quad({0, 0, 8, 8}, 0);
  idle.targets.assign(step.outputs.size(), {.mask = 0});
  step.commands.insert(step.commands.end(), kLeastDraws - 1, idle);
}

bool reads_what_it_attaches(const Plan& plan, const Pass& pass, const Step& step) {
  return std::ranges::any_of(pass.attachments, [&](const Attachment& each) {
    return plan.attaches(step, each.view) && plan.reads(step, each.view);
  });
}

}  // namespace

Plan in_many_draws(const TimedPicture& picture, Plan large) {
  Pass& pass = *large.passes()[0];
  const Size size = large.size_of(pass);
  // Last to first, because a step may add to the last.
  for (auto step = pass.steps.rbegin(); step != pass.steps.rend(); ++step) {
    // Layers are enough already, and a stage empties the steps after it.
    if (step->commands.size() != 1) continue;
    const Draw only = *step->draws()[0];
    if (&*step == pass.steps.data() && picture.triangles) {
      step->commands = dealt_out(picture.triangles(), only);
    } else if (!reads_what_it_attaches(large, pass, *step)) {
      step->commands = in_bands(only, size);
    } else {
      // Without fetch each band would cost a pass and a copy. With it the steps share a pass, and
      // another draw in this one would cost a barrier.
      add_idle_draws(gpu::reads_textures(picture.frame.path) ? *step : pass.steps.back(), size);
    }
  }
  return large;
}

Plan timed_plan(const TimedPicture& picture) {
  return in_many_draws(picture, repeated(picture.frame.plan));
}

}  // namespace tileproof::measure
