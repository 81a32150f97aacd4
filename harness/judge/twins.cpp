#include "judge/twins.h"

#include <algorithm>

#include "base/visit.h"

namespace tileproof {
namespace {

void multisample_in_memory(Plan& plan, Pass& pass) {
  std::map<int, int> twin_of{{kUnused, kUnused}};
  for (const Attachment& each : pass.attachments) {
    if (plan.views[each.view].is_stencil) continue;
    const View view = plan.views[each.view];
    const int twin = plan.add_image({view.name.substr(0, 100) + " on chip",
                                     plan.format_of(each.view), plan.size_of(each.view),
                                     *pass.on_chip_samples, 1, pass.view_indices().back() + 1});
    twin_of[each.view] = twin;
    if (has_stencil(plan.format_of(twin))) twin_of[plan.stencil_of(pass)] = twin + 1;
  }
  Step& step = pass.steps[0];
  for (int& output : step.outputs) {
    if (output == kUnused) continue;
    step.resolves.push_back({twin_of[output], output, usual_resolve_mode(plan.format_of(output))});
    output = twin_of[output];
  }
  for (Command& command : step.commands) {
    match(command, [](Draw&) {}, [&](ClearRect& clear) { clear.view = twin_of[clear.view]; });
  }
  for (Attachment& each : pass.attachments) each.view = twin_of[each.view];
  pass.on_chip_samples.reset();
}

}  // namespace

Plan truncated(Plan plan, size_t last_operation, size_t end_step) {
  plan.operations.resize(last_operation + 1);
  size_t number = 0;
  for (Pass* pass : plan.passes()) {
    for (Step& step : pass->steps) {
      if (number++ >= end_step) step.commands.clear();
    }
  }
  return plan;
}

Plan with_everything_stored(Plan plan) {
  for (ImageSpec& image : plan.images) image.transient = false;
  for (Pass* pass : plan.passes()) {
    for (Attachment& each : pass->attachments) {
      if (each.store == Store::dont_care) each.store = Store::store;
    }
  }
  return plan;
}

Plan with_samples_in_memory(Plan plan) {
  for (Pass* pass : plan.passes()) {
    if (pass->on_chip_samples) multisample_in_memory(plan, *pass);
  }
  return plan;
}

Plan with_floats_in(Plan plan, const std::vector<int>& views) {
  for (const int view : views) plan.image_of(view).format = Format::R32G32B32A32_SFLOAT;
  return plan;
}

}  // namespace tileproof
