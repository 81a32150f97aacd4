#include "judge/judge.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "judge/compare.h"
#include "judge/rules.h"
#include "reference/after_pass.h"
#include "reference/render.h"

namespace tileproof {
namespace {

class Judge {
 public:
  Judge(const Plan& intended, const Plan& rendered, const Render& render)
      : plan_(intended), rendered_(rendered), render_(render), steps_(intended.steps()) {
    result_.plan = intended;
  }

  Judged run() {
    const bool is_staged = std::ranges::any_of(steps_, &Step::checkpoint) ||
                           std::ranges::any_of(plan_.attachments, [](const Attachment& each) {
                             return each.resolve != Resolve::none;
                           });
    if (is_staged) {
      in_stages();
    } else {
      check_steps(plan_, 0, steps_.size(), render_(rendered_));
      check_posts(result_.last(), result_.last());
    }
    return std::move(result_);
  }

 private:
  // False once something has failed: what follows a failure would only repeat it.
  bool note(Finding finding) {
    if (!result_.finding.failed() && finding.status > result_.finding.status) {
      result_.finding = std::move(finding);
    }
    return !result_.finding.failed();
  }

  Comparison comparison_after(const Step& step, std::string where) const {
    return {lanes_of(plan_, step.stage), std::move(where),
            std::ranges::none_of(plan_.attachments, &Attachment::widened),
            plan_.attachments[0].name == "lighting"};
  }

  bool check_steps(const Plan& plan, size_t first, size_t end, Capture capture) {
    reference::Request request{plan, first, end};
    if (first > 0) {
      request.start = result_.last().images;
      request.earlier = result_.expected;
    }
    result_.expected = reference::render_cached(std::move(request));
    if (first == 0) result_.first_expected = result_.expected;
    result_.unchecked = std::max(result_.unchecked, result_.expected->unchecked);
    const Step& step = *steps_[end - 1];
    result_.stages.emplace_back(step.stage, std::move(capture));
    const std::string where =
        end - first == 1 ? text("after the {} stage", step.name) : "at the end of the frame";
    return note(compare(comparison_after(step, where), *result_.expected, result_.last().images));
  }

  void in_stages() {
    const Plan stored = with_everything_stored(plan_);
    const Plan stored_rendering = with_everything_stored(rendered_);
    for (size_t first = 0, end = 1; end <= steps_.size(); ++end) {
      if (!steps_[end - 1]->checkpoint && end < steps_.size()) continue;
      if (!check_steps(stored, first, end, render_(truncated_after(stored_rendering, end - 1)))) {
        return;
      }
      first = end;
    }
    const Capture& samples = result_.last();
    if (!check_resolves(samples, samples, "") || !check_posts(samples, samples)) return;
    if (stored_rendering == rendered_) return;

    // The same pipelines again, with nothing to look at but what the plan keeps.
    Capture& capture = result_.as_planned.emplace(render_(rendered_));
    for (int i = 0; i < plan_.attachment_count(); ++i) {
      if (!plan_.keeps(i)) capture.images[i] = {};
    }
    const std::string how = plan_.render_to_single_sampled
                                ? "when multisampled on chip"
                                : "when attachments are transient or not stored";
    if (note(compare(comparison_after(*steps_.back(), how), *result_.expected, capture.images)) &&
        check_resolves(samples, capture, " " + how)) {
      check_posts(samples, capture);
    }
  }

  bool check_resolves(const Capture& source, const Capture& capture, const std::string& how) {
    for (int i = 0; i < plan_.attachment_count(); ++i) {
      if (capture.resolved[i].empty()) continue;
      const Attachment& attachment = plan_.attachments[i == plan_.stencil() ? plan_.depth() : i];
      const bool by_command = attachment.resolve == Resolve::command;
      const Comparison comparison{
          channel_lanes(plan_.attachments[i].name, plan_.attachments[i].format),
          (by_command ? "after vkCmdResolveImage" : "after the resolve in the pass") + how};
      const Image& samples = source.images[i];
      const std::span resolved(&capture.resolved[i], 1);
      const Rect area = by_command ? whole(plan_.size) : plan_.area_of(plan_.passes.back());
      const auto matches = [&](Expected expected) {
        reference::confine_resolve(expected.images[0], area, *result_.expected, i);
        return compare(comparison, expected, resolved);
      };
      // Only an average in the pass and a depth resolve have a mode that the driver must follow.
      const bool is_integer = is_color(samples.format) && info(samples.format).is_integer();
      const bool mode_is_free = by_command || is_integer || plan_.render_to_single_sampled ||
                                info(samples.format).channels[0].numeric == Numeric::srgb;
      if (mode_is_free && !note(matches(reference::resolve_in_any_mode(samples)))) return false;
      if (is_integer) continue;
      Finding finding = matches({{reference::resolve(samples, attachment.resolve_mode())}});
      if (finding.failed() && mode_is_free) {
        finding.basis = Basis::contract;
        finding.rule = rules::kAverage;
      }
      if (!note(std::move(finding))) return false;
    }
    return true;
  }

  bool check_posts(const Capture& source, const Capture& capture) {
    static constexpr std::array kNames{"after a copy",
                                       "in the outline made from it",
                                       "in the outline gathered from it",
                                       "after a post-process pass",
                                       "after a post-process subpass",
                                       "after a nearest blit",
                                       "after a mirrored blit",
                                       "after point sampling",
                                       "after linear filtering"};
    for (size_t i = 0; i < plan_.posts.size(); ++i) {
      const auto [kind, attachment] = plan_.posts[i];
      const Image& from =
          kind == PostKind::subpass ? capture.resolved[attachment] : source.images[attachment];
      const bool keeps_fields = !plan_.posts[i].is_outline() && kind != PostKind::sample_linear;
      const Comparison comparison{
          keeps_fields ? lanes_in(lanes_of(plan_, steps_.back()->stage), attachment)
                       : channel_lanes(plan_.attachments[attachment].name, from.format),
          kNames[static_cast<size_t>(kind)]};
      const uint8_t packed =
          plan_.layout ? channels_in_slot(plan_.layout->packed_channels(), attachment) : 0;
      const Expected expected{{reference::post_process(from, kind, packed)}};
      if (!note(compare(comparison, expected, {&capture.posts[i], 1}))) return false;
    }
    return true;
  }

  const Plan& plan_;
  const Plan& rendered_;
  const Render& render_;
  std::vector<const Step*> steps_;
  Judged result_;
};

}  // namespace

const Capture& Judged::after(Stage stage) const {
  const auto found = std::ranges::find(stages, stage, &std::pair<Stage, Capture>::first);
  if (found == stages.end()) throw std::logic_error("the frame has no such stage");
  return found->second;
}

Judged judge(const Plan& intended, const Plan& rendered, const Render& render) {
  return Judge(intended, rendered, render).run();
}

}  // namespace tileproof
