#include "plan/budget.h"

#include "base/visit.h"
#include "plan/facets.h"
#include "plan/repetition.h"
#include "plan/traits.h"
#include "plan/validity/parts.h"

namespace tileproof {
namespace {

constexpr size_t kMostImageMib = 256;
constexpr size_t kMostMibOfAllStages = 512;
constexpr size_t kMostSamplesDrawn = size_t{1} << 28;
constexpr size_t kMostSamplesInterpreted = size_t{1} << 20;

size_t bytes_in(const Plan& plan) {
  size_t bytes = 0;
  for (const Plane& plane : plan.planes()) {
    bytes += plane.size.pixels() * plane.samples * info(plane.format).bytes;
  }
  return bytes;
}

double samples_drawn_by(const Plan& plan, bool only_by_trees = false) {
  double samples = 0;
  for (const Pass* pass : plan.passes()) {
    for (const Step& step : pass->steps) {
      for (const Command& command : step.commands) {
        const double pixels = match(
            command,
            [&](const Draw& draw) {
              if (only_by_trees && !draw.program.meaning().tree) return 0.0;
              const Size target = plan.size_of(*pass);
              return pixels_drawn(*draw.mesh, draw.viewport_in(target), target);
            },
            [=](const ClearRect& clear) {
              return only_by_trees ? 0 : 1.0 * clear.area.width * clear.area.height;
            });
        samples += pixels * plan.samples_of(*pass, step) * std::ssize(pass->view_indices());
      }
    }
  }
  return samples;
}

}  // namespace

void require_within_budget(const Frame& frame) {
  using validity::require;
  for (const Plan* given : plans_of(frame)) {
    const Plan plan = repeated(*given);
    const size_t bytes = bytes_in(plan);
    require(bytes <= kMostImageMib << 20,
            "the images and buffers take {} MiB, over the limit of {}", bytes >> 20, kMostImageMib);
    // The judge keeps what the device held after each, and of a large frame little but one cell.
    const size_t stages = frame.checks.checkpoints.size() + plan.operations.size();
    require(stages * bytes_in(*given) <= kMostMibOfAllStages << 20,
            "the images, once for each checkpoint and operation, take over the limit of {} MiB",
            kMostMibOfAllStages);
    require(samples_drawn_by(plan) <= kMostSamplesDrawn, "a plan can draw up to {} samples",
            with_commas(kMostSamplesDrawn));
    require(samples_drawn_by(plan, true) <= kMostSamplesInterpreted,
            "a plan's generated programs can draw up to {} samples",
            with_commas(kMostSamplesInterpreted));
  }
}

}  // namespace tileproof
