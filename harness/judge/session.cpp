#include <atomic>

#include "base/activity.h"
#include "base/errors.h"
#include "base/heap.h"
#include "deferred/bundle.h"
#include "gpu/own_pipelines.h"
#include "gpu/renderer.h"
#include "judge/attempt.h"
#include "judge/ideal.h"
#include "judge/room.h"
#include "judge/suite.h"
#include "plan/frame_file.h"
#include "plan/traits.h"
#include "plan/validate.h"
#include "reference/render.h"

namespace tileproof {
namespace {

// A device, for the length of one case.
class CaseBench : public Bench {
 public:
  explicit CaseBench(gpu::Renderer& renderer) : renderer_(renderer) {}

  void require_support(const Plan& plan, Path path, const Recording& recording) override {
    renderer_.require_support(plan, path, recording);
  }

  Capture render(const Plan& plan, Path path, const Recording& recording) override {
    wait_for_room(plan);
    follow_last_case(false);
    has_rendered_ = true;
    return renderer_.render(plan, path, recording);
  }

  Capture render_in_strips(const Plan& plan, Path path, const Recording& recording,
                           const StripReader& reader) override {
    follow_last_case(large_size_in(plan).has_value());
    has_rendered_ = true;
    return renderer_.render_in_strips(plan, path, recording, reader);
  }

  bool has_standard_sample_locations() const override {
    return renderer_.device().features.at("standardSampleLocations");
  }

  MergeFeedback merge_feedback(const Plan& plan, Path path, const Recording& recording) override {
    return renderer_.merge_feedback(plan, path, recording);
  }

  bool has_rendered() const { return has_rendered_; }

 private:
  // On a software driver, a large frame's images would come on top of what small cases have cached.
  void follow_last_case(bool in_large_strips) {
    static std::atomic<bool> last_was;
    if (has_rendered_ || last_was.exchange(in_large_strips) || !in_large_strips) return;
    if (renderer_.device().type != "cpu") return;
    forget_caches();
    return_free_memory();
  }

  void wait_for_room(const Plan& plan) {
    const std::optional<Size> size = large_size_in(plan);
    if (!size && !RoomForLargeFrame::is_wanted()) reference::forget_large();
    if (!size || room_) return;
    // It would come on top of what smaller frames have left in the caches.
    if (room_.emplace(*size).is_for_new_size()) forget_caches();
    return_free_memory();
  }

  void forget_caches() {
    renderer_.forget_pipelines();
    reference::forget_cached();
  }

  gpu::Renderer& renderer_;
  bool has_rendered_ = false;
  std::optional<RoomForLargeFrame> room_;
};

Trial trial_of(const Experiment& experiment) {
  Frame frame;
  try {
    frame = frame_from_json(experiment.frame);
  } catch (const BadInput& error) {
    throw InvalidPlan(error.what());
  }
  require_defined_behaviour(frame.plan);
  Trial trial({frame.path}, builtin_layout("compact"), Format::D24_UNORM_S8_UINT);
  trial.verify(std::move(frame));
  return trial;
}

// One with too many samples unchecked shows wrong values, but a healthy device would not pass it.
bool can_pass(Frame frame) {
  if (!frame.checks.claims.empty() || large_size_in(frame.plan)) return true;
  frame.plan.repetition.reset();
  IdealBench ideal;
  try {
    return judge(frame, ideal).finding.cause.blame != Blame::suite;
  } catch (const InvalidPlan&) {
    return true;
  }
}

CaseResult run_case(gpu::Renderer& renderer, size_t case_index, Scrutiny scrutiny,
                    const std::function<Trial()>& make_trial) {
  activity().case_index = static_cast<long>(case_index);
  CaseBench bench(renderer);
  CaseResult result = attempt(make_trial, bench, scrutiny);
  if (bench.has_rendered()) renderer.end_captured_frame();
  // They outrank any other finding, which they may have caused. They cannot cause lack of memory.
  const auto messages = gpu::take_validation_messages();
  if (!messages.empty() && result.cause.blame != Blame::host) {
    record(breakdown(Blame::suite, Rule::valid_use, "validation: " + messages[0]), result);
    result.metrics["validation_messages"] = static_cast<double>(messages.size());
  }
  return result;
}

}  // namespace

struct Session::State {
  gpu::Renderer renderer;
};

Session::Session(const std::string& device, bool validate)
    : state_(new State{gpu::Renderer(device, validate)}) {}

Session::~Session() = default;

const DeviceInfo& Session::device() const { return state_->renderer.device(); }

CaseResult Session::run(const Suite& suite, size_t case_index) {
  return run_case(state_->renderer, case_index, Scrutiny::judged,
                  [&] { return suite.trial(case_index, device()); });
}

CaseResult Session::run(const Experiment& experiment, size_t number) {
  gpu::Renderer& renderer = state_->renderer;
  const gpu::OwnPipelines own(experiment.compiles_anew);
  std::optional<Trial> trial;
  CaseResult result =
      run_case(renderer, number, experiment.is_dry ? Scrutiny::dry_run : Scrutiny::judged,
               [&] { return trial.emplace(trial_of(experiment)); });
  if (result.cause.blame == Blame::driver && result.cause.basis &&
      !can_pass(trial->entries()[0].frame))
    record(breakdown(Blame::suite, Rule::valid_use, "the frame could pass on no device"), result);
  return result;
}

CaseResult Session::rehearse(const Suite& suite, size_t case_index) {
  return run_case(state_->renderer, case_index, Scrutiny::dry_run,
                  [&] { return suite.trial(case_index, device()); });
}

std::map<std::string, bool> Session::core_commands() const {
  return state_->renderer.core_commands();
}

long Session::case_on_gpu() const { return state_->renderer.case_on_gpu(); }

std::vector<DeviceInfo> list_devices() { return gpu::list_devices(); }

}  // namespace tileproof
