#include "measure/rounds.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/clock.h"
#include "measure/yardstick.h"

namespace tileproof::measure {
namespace {

// Long enough for a GPU to raise its clocks after the checks, during which it was mostly idle.
constexpr double kFirstWarmUpSeconds = 0.25;

struct Entrant {
  Entrant(gpu::Renderer& renderer, Timing& its_timing)
      : timing(its_timing),
        frame(renderer.timed(timing.workload.frame.plan, timing.workload.frame.path)) {}

  Timing& timing;
  gpu::TimedFrame frame;
  std::vector<gpu::Elapsed> samples;
};

class Rounds {
 public:
  Rounds(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce)
      : measurements_(measurements),
        announce_(announce),
        on_cpu_(renderer.device().type == "cpu"),
        pace_(measurements.pace) {
    for (Timing& timing : measurements.timings) {
      if (timing.status != Timing::Status::timed) continue;
      announce({"compiling", &timing.workload});
      families_[timing.workload.family()].push_back(&entrants_.emplace_back(renderer, timing));
    }
  }

  // Each family sits several times, far apart, so that a passing disturbance spoils few samples.
  void run() {
    double warm_up = kFirstWarmUpSeconds;
    for (int sitting = 0; sitting < kSittings; ++sitting) {
      const int rounds =
          first_round_of(sitting + 1, pace_.rounds) - first_round_of(sitting, pace_.rounds);
      for (auto& [name, family] : families_) sit(family, rounds, std::exchange(warm_up, {}));
    }
    keep_one_clock();
  }

 private:
  void sit(std::vector<Entrant*>& family, int rounds, double warm_up) {
    for (Entrant* entrant : family) {
      announce_({"timing", &entrant->timing.workload});
      entrant->frame.load(pace_.frames_per_sample);
      entrant->timing.tile = entrant->frame.tile_shape();
    }
    const double warm = now() + warm_up;
    do {
      for (Entrant* entrant : family) sample(*entrant);
    } while (now() < warm);

    for (int round = 0; round < rounds; ++round) {
      order_.shuffle(family);
      for (Entrant* entrant : family) {
        if (on_cpu_) entrant->timing.yardstick_ms.push_back(time_yardstick());
        entrant->samples.push_back(sample(*entrant));
      }
    }
    for (Entrant* entrant : family) entrant->frame.unload();
  }

  gpu::Elapsed sample(Entrant& entrant) const {
    announce_({"timing", &entrant.timing.workload});
    const double start = now();
    const gpu::Elapsed elapsed = entrant.frame.run();
    if (const auto cap = measurements_.request.frame_cap) {
      sleep_until(start + pace_.frames_per_sample / *cap);
    }
    return elapsed;
  }

  // Timestamps that ever stand still are as good as none.
  void keep_one_clock() {
    const bool by_timestamps = std::ranges::all_of(entrants_, [](const Entrant& entrant) {
      return std::ranges::count(entrant.samples, 0, &gpu::Elapsed::gpu_ms) == 0;
    });
    for (Entrant& entrant : entrants_) {
      for (const gpu::Elapsed& elapsed : entrant.samples) {
        entrant.timing.samples_ms.push_back(by_timestamps ? elapsed.gpu_ms : elapsed.wall_ms);
      }
    }
    measurements_.by_timestamps = by_timestamps && !entrants_.empty();
  }

  Measurements& measurements_;
  const Announce& announce_;
  bool on_cpu_;
  Pace pace_;
  std::deque<Entrant> entrants_;
  std::map<std::string, std::vector<Entrant*>> families_;
  Random order_{1};
};

}  // namespace

void time_in_rounds(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce) {
  Rounds(renderer, measurements, announce).run();
}

}  // namespace tileproof::measure
