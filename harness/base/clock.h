#pragma once

#include <array>
#include <chrono>
#include <ctime>
#include <string>

namespace tileproof {

// Seconds on a clock that never goes back.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::string utc_now() {
  const std::time_t time = std::time(nullptr);
  std::array<char, 32> iso{};
  std::strftime(iso.data(), iso.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&time));
  return iso.data();
}

}  // namespace tileproof
