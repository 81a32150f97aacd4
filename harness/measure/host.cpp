#include "measure/host.h"

#include <chrono>
#include <filesystem>
#include <fstream>

#include "model/geometry.h"

namespace tileproof::measure {

double time_yardstick() {
  constexpr int kSteps = 50'000;
  const auto start = std::chrono::steady_clock::now();
  volatile uint32_t state = 1;
  for (int i = 0; i < kSteps; ++i) state = scramble(state);
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double time_kept_waiting() {
  double total = 0;
  std::error_code unreadable;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    double running_ns = 0;
    double waiting_ns = 0;
    std::ifstream(thread.path() / "schedstat") >> running_ns >> waiting_ns;
    total += waiting_ns;
  }
  return total / 1e6;
}

}  // namespace tileproof::measure
