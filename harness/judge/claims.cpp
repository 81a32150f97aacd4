#include "judge/claims.h"

#include "base/text.h"
#include "judge/angles.h"
#include "judge/banding.h"
#include "judge/compare.h"
#include "judge/goldens.h"
#include "judge/highlight.h"
#include "judge/merging.h"
#include "judge/on_chip.h"
#include "judge/pictures.h"
#include "judge/twins.h"
#include "plan/validate.h"
#include "reference/transfers.h"

namespace tileproof {
namespace {

class ClaimChecker {
 public:
  ClaimChecker(const Frame& frame, Bench& bench, Judged& judged)
      : frame_(frame), plan_(frame.plan), bench_(bench), staged_(judged.staged), judged_(judged) {}

  Finding check(const MatchesGolden& claim) {
    const Image ideal = ideal_light(plan_, frame_.checks.light);
    const Picture golden = claim.golden ? **claim.golden : display(ideal);
    const Lit lit = own_light();
    judged_.metrics["golden_difference"] =
        static_cast<double>(worst_difference(golden, display(lit.image), whole(ideal.size)));
    return matches_golden(lit, golden, ideal);
  }

  Finding check(const SamePicture& claim) {
    const Path path = claim.path.value_or(frame_.path);
    const Recording& recording = claim.recording ? *claim.recording : frame_.recording;
    if (path == frame_.path && recording == frame_.recording) return {};
    Staged other = judge_in_stages(plan_, plan_, frame_.checks, bench_, path, recording);
    if (other.finding.failed() && path != frame_.path) other.finding.cause.on_path = name_of(path);
    if (!other.finding.failed()) {
      other.finding.note(same_picture(other.lit(light()), own_light(), claim.otherwise));
    }
    return std::move(other.finding);
  }

  Finding check(const SameBits& claim) {
    const Capture other = render_stored(claim.plan);
    for (const int view : claim.views) {
      const int plane = plan_.plane_of(view);
      if (staged_.has_undefined[plane] || staged_.last().planes[plane].empty()) continue;
      const std::string what = text("{} changed {}", claim.change, plan_.views[view].name);
      Finding finding = identical(staged_.last().planes[plane], other.planes[plane], what);
      if (finding.failed()) return finding;
    }
    return {};
  }

  Finding check(const JudgedAlike& claim) {
    Finding finding =
        judge_in_stages(plan_, claim.plan, frame_.checks, bench_, frame_.path, frame_.recording)
            .finding;
    if (finding.failed() && !claim.counted_on.empty()) {
      finding.seen = text("{}: {}", claim.counted_on, sentence(finding));
      finding.cite(Basis::contract, Rule::one_picture);
    }
    return finding;
  }

  Finding check(const OneColour& claim) const {
    return is_one_colour(result(claim.view), "the clear is dithered");
  }

  Finding check(const BandsWithin& claim) {
    Picture picture = display(own_light().image);
    const std::vector<double> scores = banding_scores(*claim.golden, picture);
    const std::vector<double> limits = banding_limits(frame_, staged_, claim);
    judged_.metrics["roughness"] = claim.roughness;
    judged_.metrics["banding_scores"] = scores;
    judged_.metrics["banding_limits"] = limits;
    // These two paths are enough for the report, and every device has them.
    if (frame_.path == Path::sampled || frame_.path == Path::subpass) {
      judged_.pictures["highlight"] = std::move(picture);
      judged_.pictures["highlight_golden"] = *claim.golden;
    }
    return about(claim.normal, bands_within(claim.roughness, scores, limits));
  }

  Finding check(const BandsLike& claim) {
    const auto scores_of = [&](const Image& light) {
      return banding_scores(*claim.golden, display(light));
    };
    const std::vector<double> own = scores_of(result(frame_.checks.light));
    const std::vector<double> finer =
        scores_of(render_stored(claim.plan).planes[claim.plan.plane_of(frame_.checks.light)]);
    Finding finding;
    for (size_t i = 0; i < own.size(); ++i) {
      finding = bands_within({claim.roughness[i]}, {own[i]}, {finer[i]});
      if (!finding.failed()) break;
    }
    return finding;
  }

  Finding check(const KeepsDirections& claim) {
    const Image decoded = claim.plan ? render_stored(*claim.plan).planes[plan_.plane_of(claim.view)]
                                     : result(claim.view);
    const AngularError error = angular_error(*claim.directions, decoded);
    judged_.metrics["mean_degrees"] = error.mean;
    judged_.metrics["worst_degrees"] = error.worst;
    return claim.codes ? about(plan_.views[claim.view].name, is_as_precise(error, *claim.codes))
                       : Finding{};
  }

  Finding check(const ShowsHighlight& /*claim*/) {
    return shows_highlight(render_stored(plan_).planes[light()],
                           ideal_light(plan_, frame_.checks.light));
  }

  Finding check(const Differs& claim) const {
    const Image& image = result(frame_.checks.light);
    const auto codes_at = [&](std::array<int, 2> at) {
      return image.codes(image.index(at[0], at[1]));
    };
    const bool differs = codes_at(claim.pixel) != codes_at(claim.other_pixel);
    if (differs == claim.differs) return {};
    return failure(Basis::spec, Rule::fetch,
                   text("the lighting of {} {} with {}", claim.subject,
                        differs ? "changes" : "does not change", claim.change));
  }

  Finding check(const ResolveKeeps& claim) const {
    const std::vector source{first_plane_of(claim.field)};
    const Image& samples = staged_.last().planes[source[0]];
    if (samples.empty()) return {};
    return compare({lanes_of_field(plan_, frame_.checks, source, claim.field), last_step(),
                    Moment::after_resolve_in_pass},
                   reference::any_one_sample(samples), {&result(claim.resolved)});
  }

  Finding check(const Outlives& claim) const {
    const Expected& at_first = staged_.first_expected(first_plane_of(claim.field));
    Images at_last;
    for (const int plane : at_first.planes) {
      const Image& image = staged_.last().planes[plane];
      at_last.push_back(image.empty() ? nullptr : &image);
    }
    return compare(
        {lanes_of_field(plan_, frame_.checks, at_first.planes, claim.field), last_step()}, at_first,
        at_last);
  }

  Finding check(const MergesAsTold& claim) {
    const MergeFeedback feedback = bench_.merge_feedback(plan_, frame_.path, frame_.recording);
    const Pass& pass = *plan_.passes()[0];
    add_merge_metrics(feedback, pass, judged_.metrics);
    Finding finding = is_consistent(feedback, pass, frame_.recording);
    if (claim.wants_merging) finding.note(all_merged(feedback, pass));
    return finding;
  }

  Finding check(const KeepsBitsOnChip& claim) {
    return keeps_bits_on_chip(frame_, claim, staged_, bench_);
  }

 private:
  static Finding about(const std::string& field, Finding finding) {
    if (finding.status != Status::pass) finding.cause.field = field;
    return finding;
  }

  int light() const { return plan_.plane_of(frame_.checks.light); }

  int defined(int plane) const {
    if (!staged_.has_undefined[plane]) return plane;
    throw InvalidPlan(text("a claim looks at {}, which is undefined", plan_.name_of_plane(plane)));
  }

  Lit own_light() const { return staged_.lit(defined(light())); }
  const Image& result(int view) const {
    return staged_.last().planes[defined(plan_.plane_of(view))];
  }
  std::string last_step() const { return plan_.step_names().back(); }

  int first_plane_of(const std::string& field) const {
    return plan_.plane_of(
        std::ranges::find(frame_.checks.lanes, field, &FieldLane::field)->parts[0].view);
  }

  Capture render_stored(const Plan& plan) {
    return bench_.render(with_everything_stored(with_samples_in_memory(plan)), frame_.path,
                         frame_.recording);
  }

  const Frame& frame_;
  const Plan& plan_;
  Bench& bench_;
  const Staged& staged_;
  Judged& judged_;
};

}  // namespace

Finding check_claim(const Claim& claim, const Frame& frame, Bench& bench, Judged& judged) {
  ClaimChecker checker(frame, bench, judged);
  return std::visit([&](const auto& each) { return checker.check(each); }, claim);
}

}  // namespace tileproof
