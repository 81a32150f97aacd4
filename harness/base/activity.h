#pragma once

#include <array>
#include <atomic>
#include <string>

namespace tileproof {

// What one thread is doing. It can lie in shared memory, to be read after that thread has died.
struct Activity {
  std::atomic<long> case_index = -1;
  std::atomic<int> frame = 0;  // Which of the case's frames.
  std::array<char, 80> call_name{};

  // The Vulkan command that the thread is in, or nothing.
  std::string call() const;
};

// The calling thread's own.
Activity& activity();
void keep_activity_in(Activity& place);

// While it lives, the thread is in this call.
class InCall {
 public:
  explicit InCall(const char* name);
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;
  ~InCall();
};

}  // namespace tileproof
