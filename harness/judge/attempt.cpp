#include "judge/attempt.h"

#include <cmath>

#include "base/activity.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "base/phase_clock.h"
#include "base/text.h"
#include "judge/engine_blame.h"
#include "judge/rehearsal.h"
#include "plan/frame_text.h"
#include "plan/traits.h"
#include "plan/validate.h"

namespace tileproof {
namespace {

// A bundle that is older than a case may lack that case's programs.
void require_layouts_programs(const Frame& frame, const Layout& layout) {
  if (layout.is_builtin) return;
  const auto require_built = [](const Program& program) {
    if (!program.is_built()) throw Unsupported({LackKind::program, program.name()});
  };
  for (const Plan* plan : plans_of(frame)) {
    for (const Invocation* each : plan->invocations()) {
      if (each->program.meaning().packing) require_built(each->program);
    }
  }
  for (const Check& check : frame.checks.claims) {
    if (const auto* claim = std::get_if<KeepsBitsOnChip>(&check.claim))
      require_built(claim->program);
  }
}

bool is_from_a_twin(const Finding& finding) {
  const auto* mismatch = std::get_if<Mismatch>(&finding.seen);
  return mismatch && mismatch->moment == Moment::read_by_step;
}

class Attempt {
 public:
  Attempt(const Trial& trial, Bench& bench, Scrutiny scrutiny, CaseResult& result)
      : trial_(trial), bench_(bench), is_dry_(scrutiny == Scrutiny::dry_run), result_(result) {}

  void run() {
    if (trial_.entries().empty()) throw std::logic_error("the case verifies no frame");
    if (!is_dry_) result_.metrics = trial_.metrics();
    for (size_t i = 0; i < trial_.entries().size() && result_.status != Status::fail; ++i) {
      activity().frame = static_cast<int>(result_.frame = i);
      try {
        judge_entry(trial_.entries()[i]);
      } catch (const Unsupported&) {
        if (!trial_.entries()[i].is_optional) throw;
      } catch (const DriverError& error) {
        record(error.is_out_of_memory ? breakdown(Blame::host, Rule::resources, error.what())
                                      : breakdown(Blame::driver, Rule::renders, error.what()),
               result_);
        result_.cause.call = error.call;
      }
    }
    if (frames_too_coarse_ == trial_.entries().size())
      throw Unsupported({LackKind::precision, trial_.layout().name});
    const Frame& last = trial_.entries()[result_.frame].frame;
    if (result_.cause.blame == Blame::driver && holds_engine_shaders(last))
      blame_engine(last, trial_.generated_twin_of(result_.frame), trial_.layout(), bench_, result_);
    if (result_.status != Status::fail && !is_dry_) trial_.conclude(result_.metrics);
    if (!has_judged_) return;
    result_.metrics["checked_samples"] = static_cast<double>(checked_);
    result_.metrics["unchecked_samples"] = static_cast<double>(unchecked_);
    result_.metrics["digest"] = in_hex(digest_);
  }

 private:
  void judge_entry(const Trial::Entry& entry) {
    require_layouts_programs(entry.frame, trial_.layout());
    validate(entry.frame);
    if (is_dry_) return rehearse(entry.frame, bench_);
    Judged judged = judge(entry.frame, bench_);
    // The built-in scenes cannot suit every layout. What was checked of this one is right.
    if (judged.checks_too_little && !trial_.layout().is_builtin) {
      result_.metrics["frames_too_coarse"] = static_cast<double>(++frames_too_coarse_);
      return;
    }
    if (!judged.staged.stages.empty()) {
      note_coverage(judged);
      if (entry.observer) entry.observer(judged.staged, result_.metrics);
    }
    for (auto& [name, metric] : judged.metrics) result_.metrics[name] = std::move(metric);
    result_.pictures.merge(judged.pictures);
    // Advice goes by traits, and transience had no part in a failure that came before the twins.
    if (judged.finding.failed() && !is_from_a_twin(judged.finding))
      result_.traits = trial_.traits(Twins::left_out);
    // The frames with generated functions have said what there is to warn of in the device.
    if (!judged.finding.failed() && trial_.layout().generated && holds_engine_shaders(entry.frame))
      return;
    if (judged.finding.status > result_.status) record(std::move(judged.finding), result_);
  }

  // The digest tells whether a picture moved between two runs.
  void note_coverage(const Judged& judged) {
    const Staged& staged = judged.staged;
    const PhaseTimer timer(Phase::comparison);
    const auto in_all_cells = [&](size_t samples) {
      return std::llround(static_cast<double>(samples) * judged.cells);
    };
    checked_ += in_all_cells(staged.samples -
                             std::min(staged.samples, staged.unchecked + staged.undefined));
    has_judged_ = true;
    unchecked_ += in_all_cells(staged.unchecked);
    for (size_t plane = 0; plane < staged.has_undefined.size(); ++plane) {
      if (staged.has_undefined[plane]) continue;
      const auto of_all_cells = judged.digests.find(static_cast<int>(plane));
      if (of_all_cells != judged.digests.end()) digest_ += of_all_cells->second;
      digest_ = digest(staged.last().planes[plane].bytes, digest_);
    }
  }

  const Trial& trial_;
  Bench& bench_;
  bool is_dry_;
  CaseResult& result_;
  bool has_judged_ = false;
  size_t frames_too_coarse_ = 0;
  size_t checked_ = 0;
  size_t unchecked_ = 0;
  uint64_t digest_ = 0;
};

}  // namespace

void record(Finding finding, CaseResult& result) {
  result.status = finding.status;
  result.message = sentence(finding);
  result.cause = std::move(finding.cause);
  result.lacks.reset();
  result.pictures.merge(finding.pictures);
  result.values = std::move(finding.values);
  if (finding.in_large_frame && finding.in_large_frame->cell) {
    const Rect& cell = *finding.in_large_frame->cell;
    result.metrics["cell"] = std::vector{static_cast<double>(cell.x), static_cast<double>(cell.y)};
  }
  if (const auto& wrong = finding.operation) {
    result.metrics.insert({{"shader_stage", wrong->stage},
                           {"shader_topic", wrong->topic},
                           {"operation", wrong->name},
                           {"operation_type", wrong->type},
                           {"operands", wrong->operands},
                           {"operation_expected", wrong->expected},
                           {"operation_actual", wrong->actual}});
  }
  if (finding.bad_pixels == 0) return;
  result.metrics["bad_pixels"] = static_cast<double>(finding.bad_pixels);
  result.metrics["first_pixel"] =
      std::vector<double>(finding.first_pixel.begin(), finding.first_pixel.end());
  result.metrics["worst_error"] = finding.worst_error;
}

CaseResult attempt(const std::function<Trial()>& make_trial, Bench& bench, Scrutiny scrutiny) {
  CaseResult result;
  activity().frame = 0;
  try {
    const Trial trial = make_trial();
    result.traits = trial.traits();
    Attempt(trial, bench, scrutiny, result).run();
  } catch (const Unsupported& missing) {
    return {.status = Status::skip,
            .lacks = missing.lack,
            .message = missing.what(),
            .traits = std::move(result.traits)};
  } catch (const std::logic_error& error) {
    record(breakdown(Blame::suite, Rule::valid_use,
                     text("a fault in tileproof, not the driver: {}", error.what())),
           result);
  }
  return result;
}

}  // namespace tileproof
