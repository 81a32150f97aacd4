#include "judge/judge.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "judge/claims.h"
#include "judge/ideal.h"
#include "judge/large_frame.h"
#include "judge/queries.h"
#include "judge/twins.h"
#include "plan/lack.h"
#include "plan/repetition.h"
#include "plan/traits.h"
#include "plan/validate.h"

namespace tileproof {
namespace {

constexpr double kMostUnchecked = 0.02;

// A control passes only if the check saw the damage, and in the field that was predicted.
Finding outcome_of(const Control& control, const Finding& damage, Metrics& metrics) {
  if (damage.failed() && (control.field.empty() || damage.cause.field == control.field)) {
    metrics["damage"] = sentence(damage);
    return {};
  }
  Finding finding = failure(
      Basis::spec, Rule::output,
      damage.failed()
          ? text("{} did other damage than it must: {}", control.mistake, sentence(damage))
          : text("{} did no damage, so the driver did not do as it was told", control.mistake));
  finding.cause.field = control.field;
  finding.cause.step = damage.cause.step;
  return finding;
}

Staged stages_on(const Frame& frame, Bench& bench) {
  return judge_in_stages(frame.plan, frame.plan, frame.checks, bench, frame.path, frame.recording);
}

Finding finding_of(const Check& check, const Frame& frame, Bench& bench, Judged& judged) {
  Finding finding = check_claim(check.claim, frame, bench, judged);
  return check.control ? outcome_of(*check.control, finding, judged.metrics) : finding;
}

// Anyone can write a claim that is simply untrue, and no driver must answer for that.
bool fails_on_any_device(const Check& check, const Frame& frame) {
  IdealBench ideal;
  Judged judged;
  try {
    if (frame.checks.against_reference) judged.staged = stages_on(frame, ideal);
    return finding_of(check, frame, ideal, judged).failed();
  } catch (const InvalidPlan&) {
    return false;
  }
}

bool depends_on_sample_locations(const Plan& plan) {
  const auto is_multisampled = [](const ImageSpec& image) { return image.samples > 1; };
  return plan.any_sample_locations &&
         std::ranges::any_of(with_samples_in_memory(plan).images, is_multisampled);
}

Judged judge_all_at_once(const Frame& frame, Bench& bench) {
  Judged judged;
  if (frame.checks.against_reference) {
    const Staged& staged = judged.staged = stages_on(frame, bench);
    if (!judged.finding.note(staged.finding)) return judged;
    if (!judged.finding.note(check_queries(frame.plan, staged))) return judged;
    if (!staged.checks_anything) {
      judged.finding =
          breakdown(Blame::suite, Rule::valid_use, "the frame keeps no value that could be wrong");
      return judged;
    }
    if (static_cast<double>(staged.unchecked) >
        kMostUnchecked * static_cast<double>(staged.defined())) {
      if (depends_on_sample_locations(frame.plan))
        throw Unsupported({LackKind::feature, "standardSampleLocations"});
      judged.checks_too_little = true;
      judged.finding =
          breakdown(Blame::suite, Rule::valid_use,
                    text("the frame leaves {} of {} samples unchecked, which is too many",
                         staged.unchecked, staged.defined()));
      return judged;
    }
  }
  for (const Check& check : frame.checks.claims) {
    Finding finding = finding_of(check, frame, bench, judged);
    if (finding.failed() && fails_on_any_device(check, frame)) {
      finding = breakdown(Blame::suite, Rule::valid_use,
                          text("claim {} of the frame is untrue even of the reference: {}",
                               &check - frame.checks.claims.data(), sentence(finding)));
    }
    if (!judged.finding.note(std::move(finding))) break;
  }
  return judged;
}

}  // namespace

Capture Bench::render_in_strips(const Plan& plan, Path path, const Recording& recording,
                                const StripReader& reader) {
  Capture capture = render(plan, path, recording);
  for (int plane = 0; plane < plan.plane_of_buffer(0); ++plane) {
    const Image image = std::exchange(capture.planes[plane], {});
    if (!image.empty() && reader.take) reader.take(plane, 0, image.bytes);
  }
  return capture;
}

void require_support(const Frame& frame, Bench& bench) {
  for (const Plan* plan : plans_of(frame))
    bench.require_support(repeated(*plan), frame.path, frame.recording);
  for (const Check& check : frame.checks.claims) {
    if (const auto* same = std::get_if<SamePicture>(&check.claim)) {
      bench.require_support(repeated(frame.plan), same->path.value_or(frame.path),
                            same->recording.value_or(frame.recording));
    }
  }
}

Judged judge(const Frame& frame, Bench& bench) {
  require_support(frame, bench);
  if (!bench.has_standard_sample_locations() && !frame.plan.any_sample_locations) {
    Frame looser = frame;
    looser.plan.any_sample_locations = true;
    return judge(looser, bench);
  }
  if (!frame.plan.repetition) return judge_all_at_once(frame, bench);
  return judge_large_frame(frame, bench,
                           [&](Bench& cell) { return judge_all_at_once(frame, cell); });
}

}  // namespace tileproof
