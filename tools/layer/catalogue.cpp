#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <string_view>

#include "fault.h"

namespace tileproof::layer {
namespace {

constexpr const char* state_variable = "TILEPROOF_FAULT_STATE";

std::vector<Fault>& all_faults() {
  static std::vector<Fault> faults;
  return faults;
}

std::vector<const Fault*> chosen;

template <class T>
bool add_once(std::vector<const T*>& list, const T* item) {
  for (const T* other : list) {
    if (other == item) return false;
  }
  list.push_back(item);
  return true;
}

bool choose_all(std::string_view names);

bool choose(std::string_view name) {
  for (const Fault& fault : catalogue()) {
    if (name != fault.name) continue;
    if (fault.hooks.keeps_state && !std::getenv(state_variable)) {
      std::fprintf(stderr, "tileproof fault layer: '%s' needs %s to name a file it may create\n",
                   fault.name, state_variable);
      return false;
    }
    if (!choose_all(fault.hooks.with)) return false;
    add_once(chosen, &fault);
    return true;
  }
  std::fprintf(stderr,
               "tileproof fault layer: unknown fault '%.*s' in TILEPROOF_FAULT; faults.tsv beside "
               "the layer lists them\n",
               static_cast<int>(name.size()), name.data());
  return false;
}

bool choose_all(std::string_view names) {
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find_first_of(", "));
    if (!name.empty() && !choose(name)) return false;
    names.remove_prefix(name.size() < names.size() ? name.size() + 1 : name.size());
  }
  return true;
}

void append_line(const char* path, const char* line) {
  std::FILE* file = std::fopen(path, "a");
  if (!file || std::fprintf(file, "%s\n", line) < 0 || std::fclose(file) != 0) {
    std::fprintf(stderr, "tileproof fault layer: cannot write %s\n", path);
  }
}

}  // namespace

Faults::Faults(std::initializer_list<Fault> faults) {
  for (const Fault& fault : faults) all_faults().push_back(fault);
}

const char* name_of(Kind kind) {
  constexpr const char* names[] = {"wrong", "legal", "lesser", "tiler",
                                   "fatal", "slow",  "mutant", "count"};
  return names[static_cast<int>(kind)];
}

const std::vector<Fault>& catalogue() { return all_faults(); }

bool choose_faults() {
  const char* names = std::getenv("TILEPROOF_FAULT");
  return choose_all(names ? names : "");
}

const std::vector<const Fault*>& chosen_faults() { return chosen; }

void log_once(const char* line) {
  static std::mutex mutex;
  static std::vector<const char*> logged;
  const std::lock_guard lock(mutex);
  const char* path = std::getenv("TILEPROOF_FAULT_LOG");
  if (path && add_once(logged, line)) append_line(path, line);
}

bool marked() { return access(std::getenv(state_variable), F_OK) == 0; }

void mark() { append_line(std::getenv(state_variable), "struck"); }

void must(VkResult result) {
  if (result == VK_SUCCESS) return;
  std::fprintf(stderr, "tileproof fault layer: a call of its own failed with %d\n", result);
  std::abort();
}

int64_t nanoseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace tileproof::layer
