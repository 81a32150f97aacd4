#include "measure/rounds.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/clock.h"
#include "measure/draws.h"
#include "measure/heats.h"
#include "measure/yardstick.h"

namespace tileproof::measure {
namespace {

// Long enough for a GPU to raise its clocks after the checks, during which it was mostly idle.
constexpr double kFirstWarmUpSeconds = 0.25;

struct Entrant {
  Timing& timing;
  std::vector<gpu::Elapsed> samples;
};

// An entrant's frame, for one sitting.
struct Seat {
  Seat(gpu::Renderer& renderer, Entrant& its_entrant, int frames)
      : entrant(its_entrant),
        first(timed_plan(workload().pictures[0])),
        second(timed_plan(workload().pictures[1])),
        frame(renderer.timed(first, workload().path())) {
    frame.load(second, frames);
  }

  const Workload& workload() const { return entrant.timing.workload; }

  Entrant& entrant;
  Plan first;
  Plan second;
  gpu::TimedFrame frame;
};

// Transient ones count too: not every device can leave their memory uncommitted.
int64_t bytes_of_images(const Plan& cell) {
  int64_t per_pixel = 0;
  for (const ImageSpec& image : cell.images)
    per_pixel += int64_t{info(image.format).bytes} * image.samples;
  return per_pixel * static_cast<int64_t>(cell.repetition->over.pixels());
}

class Rounds {
 public:
  Rounds(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce)
      : renderer_(renderer),
        measurements_(measurements),
        announce_(announce),
        on_cpu_(renderer.device().type == "cpu"),
        pace_(measurements.pace) {
    for (Timing& timing : measurements.timings) {
      if (timing.status != Timing::Status::timed) continue;
      families_[timing.workload.family()].push_back(&entrants_.emplace_back(Entrant{timing}));
    }
  }

  // Each family sits several times, far apart, so that a passing disturbance spoils few samples.
  void run() {
    for (int sitting = 0; sitting < kSittings; ++sitting) {
      const int rounds =
          first_round_of(sitting + 1, pace_.rounds) - first_round_of(sitting, pace_.rounds);
      for (auto& [name, family] : families_) sit(family, rounds);
    }
    keep_one_clock();
  }

 private:
  void sit(std::vector<Entrant*>& family, int rounds) {
    std::vector<int64_t> bytes;
    bytes.reserve(family.size());
    for (const Entrant* each : family)
      bytes.push_back(bytes_of_images(each->timing.workload.cell()));
    std::vector<std::unique_ptr<Seat>> heat;
    const auto load = [&](size_t index) {
      Entrant& entrant = *family[index];
      announce_({"timing", &entrant.timing.workload});
      heat.push_back(std::make_unique<Seat>(renderer_, entrant, pace_.frames_per_sample));
      entrant.timing.tile = heat.back()->frame.tile_shape();
    };
    const auto skip = [&](size_t index, const std::string& why) {
      family[index]->timing.skip(why);
      family[index]->timing.yardstick_ms.clear();
      family[index]->samples.clear();
    };
    in_heats(bytes, {load, [&] { take_turns(std::exchange(heat, {}), rounds); }, skip});
    std::erase_if(family,
                  [](const Entrant* each) { return each->timing.status == Timing::Status::skip; });
  }

  void take_turns(std::vector<std::unique_ptr<Seat>> heat, int rounds) {
    const double warm = now() + std::exchange(warm_up_, 0);
    do {
      for (const auto& seat : heat) sample(*seat);
    } while (now() < warm);

    for (int round = 0; round < rounds; ++round) {
      order_.shuffle(heat);
      for (const auto& seat : heat) {
        if (on_cpu_) seat->entrant.timing.yardstick_ms.push_back(time_yardstick());
        seat->entrant.samples.push_back(sample(*seat));
      }
    }
  }

  gpu::Elapsed sample(Seat& seat) const {
    announce_({"timing", &seat.workload()});
    const double start = now();
    const gpu::Elapsed elapsed = seat.frame.run();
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

  gpu::Renderer& renderer_;
  Measurements& measurements_;
  const Announce& announce_;
  bool on_cpu_;
  Pace pace_;
  std::deque<Entrant> entrants_;
  std::map<std::string, std::vector<Entrant*>> families_;
  Random order_{1};
  double warm_up_ = kFirstWarmUpSeconds;
};

}  // namespace

void time_in_rounds(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce) {
  Rounds(renderer, measurements, announce).run();
}

}  // namespace tileproof::measure
