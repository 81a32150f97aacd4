#pragma once

#include <array>
#include <chrono>
#include <ctime>
#include <string>
#include <thread>

namespace tileproof {

// Seconds on a clock that never goes back.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline void sleep_until(double time) {
  std::this_thread::sleep_for(std::chrono::duration<double>(time - now()));
}

inline std::string utc_now() {
  const std::time_t time = std::time(nullptr);
  std::array<char, 32> iso{};
  std::strftime(iso.data(), iso.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&time));
  return iso.data();
}

}  // namespace tileproof
