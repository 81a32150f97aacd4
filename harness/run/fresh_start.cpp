#include "run/fresh_start.h"

#include <fcntl.h>
#include <sys/mman.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <cstdlib>
#include <sstream>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {
namespace {

constexpr const char* kHandedDescriptors = "TILEPROOF_CHILD_DESCRIPTORS";
constexpr const char* kHandedOrders = "TILEPROOF_CHILD_ORDERS";

}  // namespace

Descriptor memory_for_a_fresh_start([[maybe_unused]] size_t bytes) {
  // The kernel's count would include an emulator's own threads.
#if __has_include(<sys/single_threaded.h>)
  if (!__libc_single_threaded) {
    Descriptor memory(memfd_create("tileproof", MFD_CLOEXEC));
    if (memory && ftruncate(memory.get(), static_cast<off_t>(bytes)) == 0) return memory;
  }
#endif
  return Descriptor();
}

void start_afresh(const std::vector<int>& descriptors, const std::string& orders) {
  std::string words;
  try {
    words = read_file("/proc/self/cmdline", 16);
  } catch (const BadInput&) {
    return;
  }
  std::vector<char*> arguments;
  for (size_t at = 0; at < words.size(); at += std::string_view(&words[at]).size() + 1) {
    arguments.push_back(&words[at]);
  }
  arguments.push_back(nullptr);
  std::string numbers;
  for (const int number : descriptors) {
    numbers += text("{} ", number);
    fcntl(number, F_SETFD, 0);
  }
  setenv(kHandedDescriptors, numbers.c_str(), 1);
  setenv(kHandedOrders, orders.c_str(), 1);
  execv("/proc/self/exe", arguments.data());
  for (const int number : descriptors) fcntl(number, F_SETFD, FD_CLOEXEC);
  for (const char* name : {kHandedDescriptors, kHandedOrders}) unsetenv(name);
}

std::optional<FreshStart> take_fresh_start() {
  const char* numbers = std::getenv(kHandedDescriptors);
  const char* orders = std::getenv(kHandedOrders);
  if (!numbers || !orders) return {};
  FreshStart start{.orders = orders};
  std::istringstream stream(numbers);
  for (int number = 0; stream >> number;) {
    fcntl(number, F_SETFD, FD_CLOEXEC);
    start.descriptors.emplace_back(number);
  }
  for (const char* name : {kHandedDescriptors, kHandedOrders}) unsetenv(name);
  return start;
}

}  // namespace tileproof
