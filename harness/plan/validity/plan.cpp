// The whole plan, and its transfers.

#include "base/visit.h"
#include "plan/validity/parts.h"

namespace tileproof {
namespace validity {
namespace {

// The judge keeps a copy of the plan for each view index of each step and resolve with multiview.
void check_copies_for_views(const Plan& plan, size_t weight) {
  constexpr size_t kMostWeight = size_t{1} << 18;
  size_t copies = 0;
  for (const Pass* pass : plan.passes()) {
    if (pass->view_mask == 0) continue;
    for (const Step& step : pass->steps)
      copies += (1 + step.resolves.size()) * pass->view_indices().size();
  }
  require(copies * weight <= kMostWeight,
          "it is too large for multiview: use fewer steps, view indices, commands or vertices");
}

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
  constexpr size_t kVerticesAsLargeAsACommand = 32;
  check_copies_for_views(plan, names.size() + commands + vertices / kVerticesAsLargeAsACommand);
}

void check_transfer(const Plan& plan, const ViewTransfer& transfer) {
  for (const int view : {transfer.from, transfer.to}) {
    require_view(plan, view);
    require(!plan.views[view].format && !plan.image_of(view).transient,
            "{} must have its image's format, and not be transient", plan.views[view].name);
    require(transfer.layers >= 1 &&
                transfer.layers <= plan.image_of(view).layers - plan.views[view].layer,
            "{} does not have {} layers", plan.views[view].name, transfer.layers);
  }
  const View& from = plan.views[transfer.from];
  const View& to = plan.views[transfer.to];
  const bool are_apart = from.image != to.image || from.level != to.level ||
                         std::abs(from.layer - to.layer) >= transfer.layers;
  require(are_apart && from.is_stencil == to.is_stencil &&
              plan.images[from.image].format == plan.images[to.image].format,
          "it needs two different views of one format");
}

void require_colour(const Plan& plan, const ViewTransfer& transfer) {
  require(is_color(plan.format_of(transfer.from)), "{} must be colour",
          plan.views[transfer.from].name);
}

Region checked_region(const Plan& plan, const ViewTransfer& transfer,
                      const std::optional<Region>& given) {
  const Region region = plan.region_of(transfer, given);
  require(whole(plan.size_of(transfer.from)).contains(region.from) &&
              whole(plan.size_of(transfer.to)).contains(region.to),
          "its region must lie within its views");
  return region;
}

void check(const Plan& plan, const Copy& copy) {
  const auto [from, to] = checked_region(plan, copy, copy.region);
  require(from.width == to.width && from.height == to.height &&
              plan.image_of(copy.from).samples == plan.image_of(copy.to).samples,
          "a copy keeps the size and the samples");
}

void check(const Plan& plan, const Blit& blit) {
  require_colour(plan, blit);
  require(plan.image_of(blit.from).samples == 1 && plan.image_of(blit.to).samples == 1,
          "a blit needs one sample at each end");
  const auto [from, to] = checked_region(plan, blit, blit.region);
  // At any other scale a texel's centre can fall between two others.
  require(
      blit.filter == Filter::linear || (to.width % from.width == 0 && to.height % from.height == 0),
      "a blit enlarges by a whole factor, unless it is linear");
  // Drivers differ on whether a filter reaches outside a region.
  require(blit.filter == Filter::nearest ||
              (!blit.region && !info(plan.format_of(blit.from)).is_integer()),
          "a linear blit has no region and no integers");
  const Format format = plan.image_of(blit.to).format;
  require(
      !blit.by_dispatch ||
          (blit.filter == Filter::nearest && !blit.mirrored && !blit.region && blit.layers == 1 &&
           (format == Format::R8G8B8A8_UNORM || format == Format::R16G16B16A16_SFLOAT)),
      "a blit by dispatch is a plain one, of one whole layer of R8G8B8A8_UNORM or "
      "R16G16B16A16_SFLOAT");
}

void check(const Plan& plan, const Resolve& resolve) {
  require_colour(plan, resolve);
  const auto [from, to] = checked_region(plan, resolve, resolve.region);
  require(from.width == to.width && from.height == to.height &&
              plan.image_of(resolve.from).samples > 1 && plan.image_of(resolve.to).samples == 1,
          "a resolve keeps the size, and goes from several samples to one");
}

template <class Transfer>
void check_operation(const Plan& plan, const Transfer& transfer) {
  within("operation", transfer.name, [&] {
    check_transfer(plan, transfer);
    check(plan, transfer);
  });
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
        operation,
        [&](const Pass& pass) {
          if (pass.view_mask == 0) return check_pass(plan, pass, purpose);
          check_multiview(plan, &operation - plan.operations.data(), purpose);
        },
        [&](const Copy& copy) { check_operation(plan, copy); },
        [&](const Blit& blit) { check_operation(plan, blit); },
        [&](const Resolve& resolve) { check_operation(plan, resolve); },
        [&](const Dispatch& dispatch) {
          within("operation", dispatch.name, [&] { check_dispatch(plan, dispatch, purpose); });
        });
  }
  check_lifetimes(plan);
  if (plan.repetition) within("the", "repetition", [&] { check_repetition(plan); });
}

}  // namespace tileproof
