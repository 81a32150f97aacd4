#include "judge/second_look.h"

#include "base/text.h"
#include "base/visit.h"
#include "gpu/scope.h"
#include "reference/leniency.h"
#include "reference/transfers.h"

namespace tileproof {
namespace {

std::vector<reference::Reload> reloads_in(const Plan& plan, const Part& part, Path path) {
  const Recording recording;
  std::vector<reference::Reload> reloads;
  bool is_first = true;
  for (size_t operation = part.first_operation; operation <= part.last_operation; ++operation) {
    const Pass& pass = std::get<Pass>(plan.operations[operation]);
    for (const gpu::Scope& scope : gpu::scopes_on(path, plan, pass, recording)) {
      for (const Attachment& each : scope.attached) {
        if (each.load == Load::load && each.store != Store::none)
          reloads.push_back({plan.plane_of(each.view), plan.area_of(pass), is_first});
      }
      is_first = false;
    }
  }
  return reloads;
}

Plan without_filters_or_lines(Plan plan) {
  for (Pass* pass : plan.passes()) {
    for (Step& step : pass->steps) {
      for (Draw* draw : step.draws()) {
        for (Texture& texture : draw->textures)
          texture.filter = texture.between_levels = Filter::nearest;
        draw->rasterizer_discard |= draw->mesh->corner_count() == 2;
      }
    }
  }
  return plan;
}

class SecondLook {
 public:
  explicit SecondLook(const FailedPart& failed) : failed_(failed), plan_(failed.plan) {}

  bool averages_encoded_srgb() const {
    const auto* resolve = std::get_if<Part::Resolving>(&failed_.part.work);
    return resolve && is_srgb(resolve->from) && is_resolved_as(*resolve, [](const Image& samples) {
             return Expected{{reference::average_of_encoded(samples)}};
           });
  }

  bool breaks_only_our_bounds() const {
    return match(
        failed_.part.work, [&](Part::Steps steps) { return is_legal(steps); },
        [&](const Part::Resolving& resolve) { return is_legal(resolve); },
        [](const Copy*) { return false; }, [&](const Blit* blit) { return is_legal(*blit); },
        [&](const Dispatch* dispatch) { return is_legal(*dispatch); });
  }

 private:
  bool is_within(const Expected& expected, const OtherOutcomes& others = {}) const {
    return fits(failed_.comparison, expected, failed_.actual, others);
  }

  bool is_srgb(int plane) const {
    return info(plan_.planes()[plane].format).channels[0].numeric == Numeric::srgb;
  }

  bool is_resolved_as(const Part::Resolving& resolve, Expected (*way)(const Image&)) const {
    const reference::Contents source = samples_of(plan_, resolve, failed_.before);
    return is_within(
        in_target(way(source.codes), plan_, resolve, source, failed_.before[resolve.to]));
  }

  bool is_legal(const Part::Resolving& resolve) const {
    const Format format = plan_.planes()[resolve.from].format;
    // A render pass object names no mode for integers, and "if no resolve mode is otherwise
    // specified" it averages (VkResolveModeFlagBits).
    const bool may_average = resolve.mode == ResolveMode::average ||
                             (is_color(format) && resolve.area &&
                              !gpu::names_colour_resolve_modes(failed_.outlook.path));
    const auto between = [](const Image& samples) {
      return Expected{{reference::between_samples(samples)}};
    };
    // An average may have any precision, but one sample everywhere is no average.
    return may_average && is_resolved_as(resolve, between) &&
           !is_resolved_as(resolve, reference::any_one_sample);
  }

  bool is_legal(Part::Steps steps) const {
    const reference::Request request{plan_, steps.first, steps.end, failed_.before,
                                     failed_.outlook.is_stored};
    reference::LenientSamples lenient(request,
                                      reloads_in(plan_, failed_.part, failed_.outlook.path));
    if (!is_within(*failed_.expectation.legal,
                   [&](size_t texel) { return lenient.outcomes(texel); }))
      return false;
    // Likewise a filter may have any precision, but the nearest texel everywhere is no filter. And
    // a line may stray, but not vanish.
    reference::Request unfiltered = request;
    unfiltered.plan = without_filters_or_lines(plan_);
    return unfiltered.plan == plan_ || !is_within(reference::render(unfiltered));
  }

  bool is_legal(Blit blit) const {
    if (blit.filter == Filter::nearest) return is_legal_srgb_conversion();
    const auto is_made_by = [&](bool is_lenient) {
      return is_within({{after_blit(plan_, failed_.part, blit, failed_.before, is_lenient)}});
    };
    if (!is_made_by(true)) return false;
    blit.filter = Filter::nearest;
    return !is_made_by(false);
  }

  bool is_legal(const Dispatch& dispatch) const {
    if (!dispatch.program.meaning().tree) return is_legal_srgb_conversion();
    return is_within({{after_dispatch(plan_, failed_.part, dispatch, failed_.before, true)}});
  }

  bool is_legal_srgb_conversion() const {
    if (!is_srgb(failed_.part.sources[0])) return false;
    const Expected& expected = *failed_.expectation.legal;
    return is_within(expected, [&](size_t texel) {
      TexelRange range = expected.images[0].range(texel);
      reference::allow_for_srgb(info(expected.images[0].ideal.format), kAllChannels, range);
      return std::vector<Expected::Outcome>{{range}};
    });
  }

  const FailedPart& failed_;
  const Plan& plan_;
};

}  // namespace

Finding after_second_look(Finding finding, const FailedPart& failed) {
  const SecondLook look(failed);
  if (look.averages_encoded_srgb()) {
    Finding legal = warning(
        Rule::linear_average,
        text("{} is the average of encoded sRGB values, which is legal and darkens edges; resolve "
             "a linear format, or in a shader",
             failed.plan.name_of_plane(failed.part.planes[0])));
    legal.cause.step = finding.cause.step;
    return legal;
  }
  if (finding.cause.basis == Basis::spec && look.breaks_only_our_bounds())
    finding.cite(Basis::contract, Rule::our_bound);
  return finding;
}

}  // namespace tileproof
