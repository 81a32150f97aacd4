// The whole plan, and its transfers.

#include "base/visit.h"
#include "plan/validity/parts.h"

namespace tileproof {
namespace validity {
namespace {

void check_amounts(const Plan& plan) {
  const std::vector<std::string> names = plan.step_names();
  require(
      !plan.operations.empty() && std::max(plan.operations.size(), names.size()) <= limits::kSteps,
      "a plan has 1 to {} steps and other operations", limits::kSteps);
  require_distinct_names(names, "step or operation");
  size_t commands = 0;
  size_t vertices = 0;
  for (const Step* step : plan.steps()) {
    commands += step->commands.size();
    for (const Draw* draw : step->draws()) vertices += draw->mesh->vertices.size();
  }
  require_amounts(commands, vertices);
}

struct Ends {
  const ImageSpec& from;
  const ImageSpec& to;
  Size from_size;
  Size to_size;
};

template <class Rules>
void check_transfer(const Plan& plan, const ViewTransfer& transfer, Rules own_rules) {
  within("operation", transfer.name, [&] {
    for (const int view : {transfer.from, transfer.to}) {
      require_view(plan, view);
      require(is_color(plan.format_of(view)) && !plan.views[view].format &&
                  !plan.image_of(view).transient,
              "{} must be colour in its image's format, and not transient", plan.views[view].name);
    }
    require(plan.plane_of(transfer.from) != plan.plane_of(transfer.to) &&
                plan.format_of(transfer.from) == plan.format_of(transfer.to),
            "it needs two different views of one format");
    own_rules(Ends{plan.image_of(transfer.from), plan.image_of(transfer.to),
                   plan.size_of(transfer.from), plan.size_of(transfer.to)});
  });
}

void check_copy(const Ends& ends) {
  require(ends.from_size == ends.to_size && ends.from.samples == ends.to.samples,
          "a copy keeps the size and the samples");
}

// At any other scale a texel's centre can fall between two others.
void check_blit(const Ends& ends) {
  require(ends.from.samples == 1 && ends.to.samples == 1, "a blit needs one sample at each end");
  require(ends.to_size.width % ends.from_size.width == 0 &&
              ends.to_size.height % ends.from_size.height == 0,
          "a blit enlarges by a whole factor");
}

void check_resolve_command(const Ends& ends) {
  require(ends.from_size == ends.to_size && ends.from.samples > 1 && ends.to.samples == 1,
          "a resolve keeps the size, and goes from several samples to one");
}

}  // namespace

void require_amounts(size_t commands, size_t vertices) {
  require(commands <= limits::kCommands && vertices <= limits::kVertices,
          "a plan can have up to {} commands, which draw {} vertices",
          with_commas(limits::kCommands), with_commas(limits::kVertices));
}

}  // namespace validity

void validate(const Plan& plan, Purpose purpose) {
  using namespace validity;
  check_resources(plan);
  check_amounts(plan);
  for (const Operation& operation : plan.operations) {
    match(
        operation, [&](const Pass& pass) { check_pass(plan, pass, purpose); },
        [&](const Copy& copy) { check_transfer(plan, copy, check_copy); },
        [&](const Blit& blit) { check_transfer(plan, blit, check_blit); },
        [&](const Resolve& resolve) { check_transfer(plan, resolve, check_resolve_command); },
        [&](const Dispatch& dispatch) {
          within("operation", dispatch.name, [&] { check_dispatch(plan, dispatch, purpose); });
        });
  }
  check_lifetimes(plan);
  if (plan.repetition) within("the", "repetition", [&] { check_repetition(plan); });
}

}  // namespace tileproof
