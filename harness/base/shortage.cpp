#include "base/shortage.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <new>
#include <system_error>

#include "base/files.h"
#include "base/text.h"

namespace tileproof {
namespace {

// A refused request leaves less room than it asked for, and often no other trace. This is more than
// drivers have been seen to ask for unchecked: SwiftShader takes 71 MiB at its first draw.
constexpr int64_t kUnreportedRequestBytes = 128 << 20;
// More than the largest frame's images take.
constexpr int64_t kLargestRequestBytes = 256 << 20;
// More than a worker's whole memory.
constexpr int64_t kLargestFileBytes = int64_t{4} << 30;

// A file of /proc with lines such as "VmPeak:  1024 kB". It is read with no allocation.
class KernelSizes {
 public:
  explicit KernelSizes(const char* path) {
    const Descriptor file(open(path, O_RDONLY | O_CLOEXEC));
    length_ = std::max<ssize_t>(read(file.get(), text_.data(), text_.size()), 0);
  }

  std::optional<int64_t> bytes(std::string_view label) const {
    const std::string_view all(text_.data(), length_);
    const size_t digits = all.find_first_of("0123456789", all.find(label));
    if (digits == std::string_view::npos) return {};
    int64_t kib = 0;
    std::from_chars(&all[digits], text_.data() + length_, kib);
    return kib * 1024;
  }

 private:
  std::array<char, 4096> text_{};
  size_t length_;
};

int64_t limit_on(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INT64_MAX;
  return static_cast<int64_t>(std::min<uint64_t>(limit.rlim_cur, INT64_MAX));
}

// The least that the process has ever had to spare.
int64_t least_room_bytes() {
  if (!memory_limit()) return INT64_MAX;
  const KernelSizes status("/proc/self/status");
  const int64_t peak = status.bytes("VmPeak:").value_or(0);
  // The kernel keeps no peak of the data, but little else comes and goes.
  const int64_t code = status.bytes("VmSize:").value_or(0) - status.bytes("VmData:").value_or(0);
  return std::min(limit_on(RLIMIT_AS) - peak,
                  limit_on(RLIMIT_DATA) - std::max<int64_t>(peak - code, 0));
}

bool can_open_files() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno != EMFILE && errno != ENFILE;
  for (const int end : ends) close(end);
  return true;
}

}  // namespace

std::string sentence(Shortage shortage) {
  if (shortage == Shortage::file_size) return "the machine's limit on file size is too low";
  return text("the machine ran out of {}",
              shortage == Shortage::files ? "file descriptors" : name_of(shortage));
}

Shortage shortage_behind(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error)) return Shortage::memory;
  const auto* refusal = dynamic_cast<const std::system_error*>(&error);
  if (!refusal || refusal->code() != std::errc::resource_unavailable_try_again) {
    return Shortage::none;
  }
  // A thread needs memory for its stack.
  return has_neared_memory_limit() ? Shortage::memory : Shortage::threads;
}

std::optional<uint64_t> memory_limit() {
  const int64_t limit = std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA));
  return limit == INT64_MAX ? std::nullopt : std::optional<uint64_t>(limit);
}

bool has_neared_memory_limit() { return least_room_bytes() < kUnreportedRequestBytes; }

// Threads and processes count against the same limits, and this kind copies no memory. It is vfork,
// but for its own stack: AddressSanitizer cannot follow a vfork on a signal stack.
bool can_start_a_thread() {
  alignas(16) std::array<char, 1 << 14> stack;
  const pid_t probe = clone([](void*) { return 0; }, stack.data() + stack.size(),
                            CLONE_VM | CLONE_VFORK | SIGCHLD, nullptr);
  if (probe < 0) return errno != EAGAIN;
  waitpid(probe, nullptr, 0);
  return true;
}

Shortage shortage_so_far() {
  // Not by itself: a broken driver may ask for an absurd size.
  const bool was_refused = errno == ENOMEM && least_room_bytes() < kLargestRequestBytes;
  if (was_refused || has_neared_memory_limit()) return Shortage::memory;
  if (!can_open_files()) return Shortage::files;
  return can_start_a_thread() ? Shortage::none : Shortage::threads;
}

bool has_file_size_limit() { return limit_on(RLIMIT_FSIZE) < kLargestFileBytes; }

bool memory_is_scarce() {
  const int64_t available = KernelSizes("/proc/meminfo").bytes("MemAvailable:").value_or(INT64_MAX);
  return std::min(least_room_bytes(), available) < kLargestRequestBytes;
}

}  // namespace tileproof
