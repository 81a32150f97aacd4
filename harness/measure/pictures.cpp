#include "measure/pictures.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "base/errors.h"
#include "judge/judge.h"
#include "measure/draws.h"
#include "measure/heats.h"
#include "plan/frame_text.h"
#include "plan/repetition.h"
#include "plan/validate.h"

namespace tileproof::measure {
namespace {

// Bounds the memory: each holds a screen's triangles, and all that is wrong in its pictures.
constexpr unsigned kMostThreads = 4;

// One frame is with the driver at a time, and the one that it failed on stays the last announced.
class Turns {
 public:
  explicit Turns(const Announce& announce) : announce_(announce) {}

  Capture take(const Workload& workload, const std::function<Capture()>& render) {
    const std::scoped_lock turn(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    announce_({"rendering", &workload});
    try {
      Capture capture = render();
      announce_({});
      return capture;
    } catch (const std::exception& error) {
      const auto* refusal = dynamic_cast<const DriverError*>(&error);
      if (dynamic_cast<const Unsupported*>(&error) || (refusal && refusal->is_out_of_memory)) {
        announce_({});
      } else {
        failure_ = std::current_exception();
      }
      throw;
    }
  }

 private:
  const Announce& announce_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

// Shows the judge one of a workload's pictures, in the draws that are timed.
class TimedBench : public Bench {
 public:
  TimedBench(gpu::Renderer& renderer, Turns& turns, const Workload& workload, size_t picture,
             int frames)
      : renderer_(renderer),
        turns_(turns),
        workload_(workload),
        picture_(workload.pictures[picture]),
        other_(workload.pictures[1 - picture]),
        as_planned_(repeated(picture_.frame.plan)),
        frames_(frames) {}

  void require_support(const Plan& plan, Path path, const Recording& recording) override {
    renderer_.require_support(plan, path, recording);
  }

  Capture render(const Plan& plan, Path path, const Recording& recording) override {
    const Plan drawn = in_many_draws(picture_, plan);
    return turns_.take(workload_, [&] { return renderer_.render(drawn, path, recording); });
  }

  Capture render_in_strips(const Plan& plan, Path path, const Recording& recording,
                           const StripReader& reader) override {
    const Plan drawn = in_many_draws(picture_, plan);
    if (plan == as_planned_) return render_as_timed(drawn, reader);
    return turns_.take(workload_,
                       [&] { return renderer_.render_in_strips(drawn, path, recording, reader); });
  }

  MergeFeedback merge_feedback(const Plan& plan, Path path, const Recording& recording) override {
    return renderer_.merge_feedback(plan, path, recording);
  }

 private:
  // A driver may render otherwise into images that it has seen before, so these are real samples.
  Capture render_as_timed(const Plan& drawn, const StripReader& reader) {
    const Plan other = timed_plan(other_);
    return turns_.take(workload_, [&] {
      gpu::TimedFrame frame = renderer_.timed(other, workload_.path());
      frame.load(drawn, frames_);
      return frame.outcome_of_samples(reader);
    });
  }

  gpu::Renderer& renderer_;
  Turns& turns_;
  const Workload& workload_;
  const TimedPicture& picture_;
  const TimedPicture& other_;
  const Plan as_planned_;
  int frames_;  // In a sample.
};

void judge_pictures(gpu::Renderer& renderer, Turns& turns, int frames, Timing& timing) {
  const Workload& workload = timing.workload;
  for (size_t picture = 0; picture < workload.pictures.size(); ++picture) {
    const Frame& frame = workload.pictures[picture].frame;
    validate(frame);
    TimedBench bench(renderer, turns, workload, picture, frames);
    const Judged judged = judge(frame, bench);
    timing.unchecked_share =
        std::max(timing.unchecked_share, static_cast<double>(judged.staged.unchecked) /
                                             static_cast<double>(judged.staged.samples));
    if (!judged.finding.failed()) continue;
    timing.status = Timing::Status::wrong;
    timing.message = sentence(judged.finding);
    timing.cause = judged.finding.cause;
    // Only a bundle of format 1 has no generated functions to measure with.
    if (timing.cause.blame == Blame::driver && holds_engine_shaders(frame))
      timing.cause.blame = Blame::layout;
    return;
  }
}

void check(gpu::Renderer& renderer, Turns& turns, int frames, Timing& timing) {
  if (!timing.workload.obstacle.empty()) return timing.skip(timing.workload.obstacle);
  try {
    judge_pictures(renderer, turns, frames, timing);
  } catch (const Unsupported& missing) {
    timing.skip(missing.what());
  } catch (const DriverError& error) {
    if (!error.is_out_of_memory) throw;
    timing.skip(does_not_fit(error));
  }
}

}  // namespace

void check_pictures(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce) {
  std::vector<Timing>& timings = measurements.timings;
  Turns turns(announce);
  std::atomic<size_t> next = 0;
  const auto check_remaining = [&] {
    for (size_t i = next++; i < timings.size(); i = next++) {
      check(renderer, turns, measurements.pace.frames_per_sample, timings[i]);
    }
    return gpu::take_validation_messages();
  };
  std::vector<std::future<std::vector<std::string>>> threads;
  threads.push_back(std::async(std::launch::deferred, check_remaining));
  while (threads.size() < std::min(kMostThreads, std::thread::hardware_concurrency())) {
    threads.push_back(std::async(std::launch::async, check_remaining));
  }
  for (auto& thread : threads) {
    std::ranges::move(thread.get(), std::back_inserter(measurements.validation_messages));
  }
}

}  // namespace tileproof::measure
