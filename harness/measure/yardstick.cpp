#include "measure/yardstick.h"

#include <future>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/random.h"

namespace tileproof::measure {
namespace {

// About as long as a frame: the scheduler would let a shorter one jump the queue.
constexpr int kSteps = 250'000;

void work() {
  volatile uint32_t state = 1;
  for (int i = 0; i < kSteps; ++i) state = scramble(state);
}

}  // namespace

double time_yardstick() {
  std::vector<std::future<void>> cores(std::max(std::thread::hardware_concurrency(), 1U));
  const double start = now();
  for (auto& core : cores) core = std::async(std::launch::async, work);
  for (auto& core : cores) core.get();
  return (now() - start) * 1e3;
}

}  // namespace tileproof::measure
