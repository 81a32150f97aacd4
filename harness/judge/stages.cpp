#include "judge/stages.h"

#include <algorithm>
#include <set>

#include "base/phase_clock.h"
#include "base/visit.h"
#include "judge/expectations.h"
#include "judge/judge.h"
#include "judge/second_look.h"
#include "judge/twins.h"
#include "judge/wrong_operation.h"

namespace tileproof {
namespace {

using reference::Contents;

bool draws(const Part& part) { return std::holds_alternative<Part::Steps>(part.work); }

Moment moment_of(const Part& part) {
  return match(
      part.work,
      [](Part::Steps steps) {
        return steps.end - steps.first == 1 ? Moment::after_step : Moment::after_steps;
      },
      [](const Part::Resolving& resolve) {
        return resolve.area ? Moment::after_resolve_in_pass : Moment::after_operation;
      },
      [](const ViewTransfer*) { return Moment::after_operation; },
      [](const Dispatch*) { return Moment::after_operation; });
}

// Empty if all of it is defined, in every legal outcome.
std::vector<uint8_t> undefined_in(const Expected& expected, size_t index) {
  const ExpectedImage& image = expected.images[index];
  const auto channels = static_cast<uint8_t>(all_ones(info(image.ideal.format).channel_count));
  std::vector<uint8_t> undefined;
  const auto mark = [&](size_t texel, const TexelState& state) {
    if (!(state.undefined & channels)) return;
    undefined.resize(image.states.size());
    undefined[texel] |= state.undefined & channels;
  };
  const auto first = std::ranges::find_if(
      image.states, [=](const TexelState& state) { return state.undefined & channels; });
  for (size_t texel = first - image.states.begin(); texel < image.states.size(); ++texel)
    mark(texel, image.states[texel]);
  for (const auto& [texel, outcomes] : expected.alternatives) {
    for (const Expected::Outcome& outcome : outcomes) mark(texel, outcome[index].state);
  }
  return undefined;
}

Image rounded_to(Format format, const Image& wide) {
  Image narrow(format, wide.size);
  for (size_t texel = 0; texel < wide.texel_count(); ++texel)
    narrow.set_values(texel, wide.values(texel));
  return narrow;
}

// One part alone needs nothing that the plan does not keep.
bool needs_storing(const std::vector<PartsOfStage>& stages) {
  return stages.size() > 1 || stages[0].size() > 1;
}

std::vector<Plan> plans_showing(const std::vector<PartsOfStage>& stages, const Plan& rendered,
                                const Checks& checks) {
  const Plan shown =
      needs_storing(stages) ? with_everything_stored(with_samples_in_memory(rendered)) : rendered;
  std::vector<Plan> plans;
  plans.reserve(stages.size() + 1);
  for (const PartsOfStage& stage : stages)
    plans.push_back(truncated(shown, stage.back().last_operation, stage.back().end_step));
  if (shown != rendered) plans.push_back(rendered);
  for (Plan& plan : plans) plan = with_floats_in(std::move(plan), checks.before_storage);
  return plans;
}

const Expected& last_expected(const Staged& staged, int plane) {
  const auto found = std::find_if(staged.expected.rbegin(), staged.expected.rend(),
                                  [&](const auto& each) { return each->of(plane); });
  if (found == staged.expected.rend()) throw std::logic_error("no part draws to that plane");
  return **found;
}

class StagedJudge {
 public:
  StagedJudge(const Plan& intended, const Plan& rendered, const Checks& checks, Bench& bench,
              Path path, const Recording& recording)
      : intended_(intended),
        rendered_(rendered),
        plan_(with_samples_in_memory(intended)),
        checks_(checks),
        bench_(bench),
        path_(path),
        recording_(recording),
        planes_(plan_.planes()),
        stages_(stages_of(plan_, checks.checkpoints)),
        is_stored_(needs_storing(stages_)),
        held_(planes_.size()) {}

  Staged run() {
    const std::vector<Plan> plans = plans_showing(stages_, rendered_, checks_);
    for (size_t i = 0; i < stages_.size(); ++i) {
      result_.stages.push_back(capture(plans[i]));
      if (!check_stage(stages_[i], result_.last())) return std::move(result_);
    }
    for (const Held& each : held_) result_.has_undefined.push_back(!each.undefined.empty());
    if (plans.size() > stages_.size()) check_as_planned(plans.back());
    return std::move(result_);
  }

 private:
  // What the device is known to hold in a plane.
  struct Held {
    const Image* codes = nullptr;  // Null until a part has covered it.
    std::vector<uint8_t> undefined;
  };

  struct JudgedPart {
    const Part* part;
    std::vector<Held> before;
    Expectation expectation;
  };

  Capture capture(const Plan& plan) const {
    Capture result = bench_.render(plan, path_, recording_);
    // Buffers come after the images, of which the judge's own plan may have more.
    const auto first_buffer = result.planes.end() - std::ssize(plan.buffers);
    result.planes.insert(first_buffer, planes_.size() - result.planes.size(), Image());
    for (size_t plane = 0; plane < planes_.size(); ++plane) {
      Image& image = result.planes[plane];
      const bool is_wide = !checks_.before_storage.empty() && !image.empty() &&
                           image.format != planes_[plane].format;
      if (is_wide) image = rounded_to(planes_[plane].format, image);
    }
    return result;
  }

  static Contents contents_of(const Held& held, uint8_t packed = 0) {
    return {held.codes ? *held.codes : Image(), held.undefined, packed};
  }

  std::vector<Contents> contents_for(const Part& part, const std::vector<Held>& before) const {
    const std::vector<uint8_t> packed = packed_channels(part.plan_in(plan_), checks_);
    std::vector<Contents> contents(planes_.size());
    for (const auto* list : {&part.planes, &part.sources}) {
      for (const int plane : *list) contents[plane] = contents_of(before[plane], packed[plane]);
    }
    return contents;
  }

  Outlook outlook_of(const Part& part) const {
    const auto* pass = std::get_if<Pass>(&intended_.operations[part.last_operation]);
    return {is_stored_, pass && pass->on_chip_samples, path_,
            checks_.after_storage && path_ == Path::sampled};
  }

  Expectation expect(const Part& part, const std::vector<Held>& before) const {
    return expectation_of(plan_, part, contents_for(part, before), outlook_of(part));
  }

  Finding finding_of(const JudgedPart& judged, const Comparison& how, const Images& actual) const {
    const auto& [part, before, expectation] = judged;
    Finding finding = compare(how, expectation, actual);
    if (!finding.failed()) return finding;
    const FailedPart failed{
        part->plan_in(plan_), *part, contents_for(*part, before), outlook_of(*part), how,
        expectation,          actual};
    return after_second_look(with_wrong_operation(std::move(finding), failed, bench_, recording_),
                             failed);
  }

  Comparison comparison(const Part& part) const {
    return comparison(part.plan_in(plan_), part.planes, part.step, moment_of(part));
  }

  Comparison comparison(const Plan& plan, const std::vector<int>& planes, const std::string& step,
                        Moment moment) const {
    const int light = checks_.light == kUnused ? kUnused : plan.plane_of(checks_.light);
    const auto found = std::ranges::find(planes, light);
    return {.lanes = lanes_of(plan, checks_, planes, step),
            .step = step,
            .moment = moment,
            .allows_rounding = checks_.before_storage.empty(),
            .light = found == planes.end() ? kUnused : static_cast<int>(found - planes.begin()),
            // That claim's warning covers NaN, in the pixels that have no bound.
            .allows_nan_where_unbounded = checks_.has<ShowsHighlight>()};
  }

  static Images images_in(const Capture& capture, const std::vector<int>& planes) {
    Images images;
    for (const int plane : planes)
      images.push_back(capture.planes[plane].empty() ? nullptr : &capture.planes[plane]);
    return images;
  }

  // The device stored it, but a plan that goes on from there has no claim to it.
  void discard_after(size_t operation) {
    for (const int index : discarded_by(plan_, operation)) {
      const Rect area = plan_.area_of(std::get<Pass>(plan_.operations[operation]));
      const Plane& plane = planes_[index];
      std::vector<uint8_t>& undefined = held_[index].undefined;
      undefined.resize(plane.size.pixels() * plane.samples);
      for (int y = area.y; y < area.y + area.height; ++y) {
        const size_t first = (static_cast<size_t>(y) * plane.size.width + area.x) * plane.samples;
        std::fill_n(&undefined[first], area.width * plane.samples, kAllChannels);
      }
    }
  }

  // Those in which no lane could be found wrong.
  size_t undefined_samples(const Part& part, std::vector<Lane> lanes, size_t samples) const {
    const auto held_for = [&](const Lane::Part& bits) -> const Held& {
      return held_[part.planes[bits.image]];
    };
    std::erase_if(lanes, [&](const Lane& lane) {
      return std::ranges::any_of(lane.parts,
                                 [&](const auto& bits) { return held_for(bits).codes->empty(); });
    });
    const auto is_defined_throughout = [&](const Lane& lane) {
      return std::ranges::all_of(
          lane.parts, [&](const auto& bits) { return held_for(bits).undefined.empty(); });
    };
    if (std::ranges::any_of(lanes, is_defined_throughout)) return 0;
    size_t count = 0;
    for (size_t texel = 0; texel < samples; ++texel) {
      const auto is_undefined = [&](const Lane::Part& bits) {
        const std::vector<uint8_t>& undefined = held_for(bits).undefined;
        return !undefined.empty() && (undefined[texel] >> bits.channel) & 1;
      };
      count += std::ranges::all_of(
          lanes, [&](const Lane& lane) { return std::ranges::any_of(lane.parts, is_undefined); });
    }
    return count;
  }

  void note_coverage(const Part& part, const std::vector<Lane>& lanes,
                     const std::shared_ptr<const Expected>& expected) {
    const size_t samples = expected->images[0].states.size();
    const size_t defined = samples - undefined_samples(part, lanes, samples);
    result_.checks_anything |= defined > 0;
    if (!draws(part)) return;
    result_.expected.push_back(expected);
    if (result_.defined() > 0 &&
        (defined == 0 || expected->unchecked * result_.defined() <= result_.unchecked * defined))
      return;
    result_.samples = samples;
    result_.unchecked = defined == 0 ? 0 : expected->unchecked;
    result_.undefined = samples - defined;
  }

  bool check_part(const Part& part, const Capture& capture) {
    if (!judged_.empty() && judged_.back().part->last_operation < part.first_operation) {
      discard_after(judged_.back().part->last_operation);
    }
    const Expectation& expectation =
        judged_.emplace_back(JudgedPart{&part, held_, expect(part, held_)}).expectation;
    const Comparison how = comparison(part);
    {
      const PhaseTimer timer(Phase::comparison);
      for (size_t i = 0; i < part.planes.size(); ++i) {
        held_[part.planes[i]] = {&capture.planes[part.planes[i]],
                                 undefined_in(*expectation.legal, i)};
      }
      note_coverage(part, how.lanes, expectation.legal);
    }
    return result_.finding.note(finding_of(judged_.back(), how, images_in(capture, part.planes)));
  }

  bool check_stage(const PartsOfStage& stage, const Capture& capture) {
    std::set<int> covered;
    for (const Part& part : stage) {
      if (!check_part(part, capture)) return false;
      covered.insert(part.planes.begin(), part.planes.end());
    }
    // A pass that was cut short has still loaded and resolved what later parts are judged by.
    const auto* pass = std::get_if<Pass>(&plan_.operations[stage.back().last_operation]);
    if (pass && pass->steps.back().name != stage.back().step) {
      for (const int plane : plan_.planes_of(*pass)) covered.insert(plane);
    }
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
      if (!covered.contains(plane) &&
          !check_untouched(plane, stage.back(), capture, Circumstance::stored))
        return false;
    }
    return true;
  }

  // This is what sees a write to the wrong level, layer or image.
  bool check_untouched(int plane, const Part& last, const Capture& capture,
                       Circumstance circumstance) {
    if (capture.planes[plane].empty()) return true;
    const Expected expected{{reference::untouched(contents_of(held_[plane]), plan_, plane)}};
    Comparison how = comparison(plan_, {plane}, last.step, Moment::untouched);
    how.circumstance = circumstance;
    return result_.finding.note(compare(how, expected, {&capture.planes[plane]}));
  }

  // Each kept plane is held to the last part that covers it. A step that only reads a resolve's
  // result covers that too, but it is the resolve's to answer for.
  std::vector<const JudgedPart*> final_parts() const {
    std::vector<const JudgedPart*> parts(planes_.size());
    for (const JudgedPart& each : judged_) {
      for (const int plane : each.part->planes) {
        const bool only_reads = parts[plane] && !draws(*parts[plane]->part) && draws(*each.part) &&
                                parts[plane]->part->last_operation == each.part->last_operation;
        if (!only_reads) parts[plane] = &each;
      }
    }
    return parts;
  }

  // A resolve may round otherwise this time, so what reads its result starts from this time's.
  JudgedPart expect_again(const JudgedPart& judged, const std::vector<const JudgedPart*>& finals,
                          const Capture& kept) const {
    std::vector<Held> before = judged.before;
    bool differs = false;
    for (size_t plane = 0; plane < planes_.size(); ++plane) {
      const Image& now = kept.planes[plane];
      if (!finals[plane] || finals[plane] >= &judged || now.empty() || now == *before[plane].codes)
        continue;
      before[plane].codes = &now;
      differs = true;
    }
    return {judged.part, before, differs ? expect(*judged.part, before) : judged.expectation};
  }

  // The same pipelines again, with nothing to look at but what the plan keeps.
  void check_as_planned(const Plan& plan) {
    Capture& kept = result_.as_planned.emplace(capture(plan));
    const std::vector<const JudgedPart*> finals = final_parts();
    for (size_t operation = 0; operation < intended_.operations.size(); ++operation) {
      for (const int plane : discarded_by(intended_, operation)) {
        if (!finals[plane] || finals[plane]->part->last_operation <= operation)
          kept.planes[plane] = {};
      }
    }
    const Circumstance circumstance = plan_.images.size() > intended_.images.size()
                                          ? Circumstance::on_chip
                                          : Circumstance::as_planned;
    for (const JudgedPart& each : judged_) {
      const Part& part = *each.part;
      Images actual = images_in(kept, part.planes);
      for (size_t i = 0; i < actual.size(); ++i) {
        if (finals[part.planes[i]] != &each) actual[i] = nullptr;
      }
      if (std::ranges::count(actual, nullptr) == std::ssize(actual)) continue;
      Comparison how = comparison(part);
      how.circumstance = circumstance;
      if (!result_.finding.note(finding_of(expect_again(each, finals, kept), how, actual))) return;
    }
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
      if (!finals[plane] && !check_untouched(plane, *judged_.back().part, kept, circumstance))
        return;
    }
  }

  const Plan& intended_;
  const Plan& rendered_;
  const Plan plan_;  // The intended one, with its samples in memory.
  const Checks& checks_;
  Bench& bench_;
  const Path path_;
  const Recording& recording_;
  const std::vector<Plane> planes_;
  const std::vector<PartsOfStage> stages_;
  const bool is_stored_;
  std::vector<Held> held_;
  std::vector<JudgedPart> judged_;
  Staged result_;
};

}  // namespace

const Expected& Staged::first_expected(int plane) const {
  const auto found =
      std::ranges::find_if(expected, [&](const auto& each) { return each->of(plane); });
  if (found == expected.end()) throw std::logic_error("no part draws to that plane");
  return **found;
}

Lit Staged::lit(int plane) const {
  return {last().planes[plane], *last_expected(*this, plane).of(plane)};
}

std::vector<uint8_t> Staged::undefined_as_drawn(int plane) const {
  const Expected& drawn = last_expected(*this, plane);
  return undefined_in(drawn, drawn.of(plane) - drawn.images.data());
}

std::vector<Plan> plans_in_stages(const Plan& intended, const Plan& rendered,
                                  const Checks& checks) {
  const Plan judged = with_samples_in_memory(intended);
  const std::vector<PartsOfStage> stages = stages_of(judged, checks.checkpoints);
  return plans_showing(stages, rendered, checks);
}

Staged judge_in_stages(const Plan& intended, const Plan& rendered, const Checks& checks,
                       Bench& bench, Path path, const Recording& recording) {
  return StagedJudge(intended, rendered, checks, bench, path, recording).run();
}

}  // namespace tileproof
