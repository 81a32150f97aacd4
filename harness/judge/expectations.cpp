#include "judge/expectations.h"

#include "base/visit.h"
#include "gpu/scope.h"
#include "reference/render.h"
#include "reference/shader.h"
#include "reference/transfers.h"

namespace tileproof {
namespace {

using reference::Contents;

std::shared_ptr<const Expected> of_plane(int plane, Expected expected) {
  expected.planes = {plane};
  return std::make_shared<const Expected>(std::move(expected));
}

Expectation of_resolve(const Plan& plan, const Part::Resolving& resolve, const Contents& source,
                       const Contents& target, Outlook outlook) {
  const Image& samples = source.codes;
  const auto confined = [&](Expected expected) {
    return of_plane(resolve.to, in_target(std::move(expected), plan, resolve, source, target));
  };
  const auto in_its_mode = [&] { return confined({{reference::resolve(samples, resolve.mode)}}); };
  if (is_color(samples.format) && info(samples.format).is_integer()) {
    const bool asked_for_sample_zero =
        resolve.area && gpu::names_colour_resolve_modes(outlook.path);
    return {asked_for_sample_zero ? in_its_mode() : confined(reference::any_one_sample(samples))};
  }
  // Of the rest, only an average in the pass and a depth resolve have a mode that must be followed.
  const bool mode_is_free = !resolve.area || outlook.was_on_chip ||
                            info(samples.format).channels[0].numeric == Numeric::srgb;
  if (!mode_is_free) return {in_its_mode()};
  return {confined({{reference::between_samples(samples)}}), in_its_mode()};
}

}  // namespace

Contents samples_of(const Plan& plan, const Part::Resolving& resolve,
                    const std::vector<Contents>& before) {
  Contents samples = reference::with_codes(before[resolve.from], plan, resolve.from);
  if (!resolve.region) return samples;
  return reference::moved(samples, *resolve.region, plan.planes()[resolve.to].size);
}

Expected in_target(Expected resolved, const Plan& plan, const Part::Resolving& resolve,
                   const Contents& source, const Contents& target) {
  const Rect area =
      resolve.region ? resolve.region->to : resolve.area.value_or(whole(source.codes.size));
  reference::confine_resolve(resolved, area, source,
                             reference::untouched(target, plan, resolve.to));
  return resolved;
}

ExpectedImage after_blit(const Plan& plan, const Part& part, const Blit& blit,
                         const std::vector<Contents>& before, bool is_lenient) {
  const int from = part.sources[0];
  const int to = part.planes[0];
  return reference::blit(reference::with_codes(before[from], plan, from),
                         plan.region_of(blit, blit.region), blit,
                         reference::untouched(before[to], plan, to), is_lenient);
}

std::vector<Contents> sources_of(const Plan& plan, const Part& part,
                                 const std::vector<Contents>& before) {
  std::vector<Contents> sources;
  for (const int plane : part.sources)
    sources.push_back(reference::with_codes(before[plane], plan, plane));
  return sources;
}

ExpectedImage after_dispatch(const Plan& plan, const Part& part, const Dispatch& dispatch,
                             const std::vector<Contents>& before, bool is_lenient) {
  const int to = part.planes[0];
  return meaning_named(dispatch.program.meaning().name)
      .for_dispatch({{plan, dispatch}, dispatch})
      ->run(sources_of(plan, part, before), reference::untouched(before[to], plan, to), is_lenient);
}

Expectation expectation_of(const Plan& whole_plan, const Part& part, std::vector<Contents> before,
                           Outlook outlook) {
  const Plan& plan = part.plan_in(whole_plan);
  const auto source = [&](int plane) { return reference::with_codes(before[plane], plan, plane); };
  const auto only = [&](ExpectedImage image) {
    return Expectation{of_plane(part.planes[0], {{std::move(image)}})};
  };
  return match(
      part.work,
      [&](Part::Steps steps) {
        return Expectation{
            reference::render_cached({plan, steps.first, steps.end, std::move(before),
                                      outlook.is_stored, outlook.is_ideal})};
      },
      [&](const Part::Resolving& resolve) {
        return of_resolve(plan, resolve, samples_of(plan, resolve, before), before[resolve.to],
                          outlook);
      },
      [&](const Copy* copy) {
        const int to = part.planes[0];
        return only(reference::copy(source(part.sources[0]), plan.region_of(*copy, copy->region),
                                    reference::untouched(before[to], plan, to)));
      },
      [&](const Blit* blit) { return only(after_blit(plan, part, *blit, before, false)); },
      [&](const Dispatch* dispatch) {
        return only(after_dispatch(plan, part, *dispatch, before, false));
      });
}

Finding compare(const Comparison& comparison, const Expectation& expectation,
                const Images& actual) {
  Finding finding = compare(comparison, *expectation.legal, actual);
  if (finding.failed() || !expectation.counted_on) return finding;
  finding = compare(comparison, *expectation.counted_on, actual);
  if (finding.failed()) finding.cite(Basis::contract, Rule::average);
  return finding;
}

}  // namespace tileproof
