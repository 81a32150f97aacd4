#include "run/put_off.h"

#include <algorithm>

namespace tileproof {
namespace {

constexpr int kStrikesToBePutOff = 2;
constexpr int kMostStrikes = 12;
// Kills at random times seldom take a case at every try and yet spare two controls this long.
constexpr double kControlLifetimes = 8;
constexpr double kShortestControlSeconds = 0.25;
constexpr double kLongestControlSeconds = 60;
constexpr int kOwedForAFailedControl = 2;

bool awaits_control(const PutOff::Suspect& suspect) {
  return suspect.is_put_off && suspect.controls_owed > 0 && suspect.strikes < kMostStrikes;
}

}  // namespace

bool PutOff::strike(size_t index, const Fault& trouble, double worker_seconds) {
  Suspect& suspect = suspects_[index];
  suspect.trouble = trouble;
  // A limit does not come and go, so no length of time says more about it.
  if (trouble.met_a_limit()) {
    suspect.controls_owed = std::min(suspect.controls_owed, 1);
  } else {
    suspect.worker_seconds = std::max(suspect.worker_seconds, worker_seconds);
  }
  return suspect.is_put_off = ++suspect.strikes >= kStrikesToBePutOff;
}

std::optional<size_t> PutOff::first_waiting() const {
  for (const auto& [index, suspect] : suspects_) {
    if (awaits_control(suspect)) return index;
  }
  return {};
}

double PutOff::control_seconds() const {
  double longest = 0;
  for (const auto& [index, suspect] : suspects_) {
    if (awaits_control(suspect)) longest = std::max(longest, suspect.worker_seconds);
  }
  return std::clamp(kControlLifetimes * longest, kShortestControlSeconds, kLongestControlSeconds);
}

void PutOff::control_failed() {
  for (auto& [index, suspect] : suspects_) suspect.controls_owed += kOwedForAFailedControl;
}

std::vector<size_t> PutOff::release() {
  std::vector<size_t> released;
  for (auto& [index, suspect] : suspects_) {
    if (!awaits_control(suspect)) continue;
    --suspect.controls_owed;
    suspect.is_put_off = false;
    released.push_back(index);
  }
  return released;
}

std::map<size_t, PutOff::Suspect> PutOff::take(const std::function<bool(size_t)>& wanted) {
  std::map<size_t, Suspect> taken;
  for (const auto& [index, suspect] : suspects_) {
    if (suspect.is_put_off && wanted(index)) taken.emplace(index, suspect);
  }
  for (const auto& [index, suspect] : taken) suspects_.erase(index);
  return taken;
}

}  // namespace tileproof
