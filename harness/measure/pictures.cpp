#include "measure/pictures.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "base/errors.h"
#include "judge/stages.h"
#include "plan/validate.h"

namespace tileproof::measure {
namespace {

// Bounds the memory. The reference spreads a frame as large as this over the cores by itself.
constexpr int kPixelsAtOnce = 1 << 19;

// The reference takes most of the time, so threads judge side by side.
class Checker {
 public:
  Checker(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce)
      : renderer_(renderer), m_(measurements), announce_(announce) {}

  void check_remaining() {
    for (size_t i = next_++; i < m_.timings.size(); i = next_++) check(m_.timings[i]);
    const std::scoped_lock turn(turn_);
    std::ranges::move(gpu::take_validation_messages(), std::back_inserter(m_.validation_messages));
  }

 private:
  // One frame is with the driver at a time, and the one that it failed on stays the last announced.
  Capture render(const Workload& workload, const Plan& plan) {
    const std::scoped_lock turn(turn_);
    if (failure_) std::rethrow_exception(failure_);
    announce_({"rendering", &workload});
    try {
      Capture capture = renderer_.render(plan, workload.frame.path);
      announce_({});
      return capture;
    } catch (const Unsupported&) {
      announce_({});
      throw;
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  void check(Timing& timing) {
    const Workload& workload = timing.workload;
    if (!workload.obstacle.empty()) {
      timing.status = Timing::Status::skip;
      timing.message = workload.obstacle;
      return;
    }
    try {
      const Frame& frame = workload.frame;
      validate(frame);
      const Staged staged =
          judge_in_stages(frame.plan, frame.plan, frame.checks, frame.path,
                          [&](const Plan& plan) { return render(workload, plan); });
      timing.unchecked_share =
          static_cast<double>(staged.unchecked) / static_cast<double>(staged.samples);
      if (!staged.finding.failed()) return;
      timing.status = Timing::Status::wrong;
      timing.message = sentence(staged.finding);
      timing.cause = staged.finding.cause;
    } catch (const Unsupported& missing) {
      timing.status = Timing::Status::skip;
      timing.message = missing.what();
    }
  }

  gpu::Renderer& renderer_;
  Measurements& m_;
  const Announce& announce_;
  std::atomic<size_t> next_ = 0;
  std::mutex turn_;
  std::exception_ptr failure_;
};

}  // namespace

void check_pictures(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce) {
  const Size size = measurements.pace.size;
  const int threads = std::min(kPixelsAtOnce / (size.width * size.height),
                               static_cast<int>(std::thread::hardware_concurrency()));
  Checker checker(renderer, measurements, announce);
  std::vector<std::future<void>> others;
  for (int i = 1; i < threads; ++i) {
    others.push_back(std::async(std::launch::async, [&] { checker.check_remaining(); }));
  }
  checker.check_remaining();
  for (auto& other : others) other.get();
}

}  // namespace tileproof::measure
