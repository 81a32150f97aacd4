#include <fcntl.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/activity.h"
#include "base/errors.h"
#include "base/files.h"
#include "base/heap.h"
#include "base/text.h"
#include "judge/rules.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/crash_watch.h"
#include "run/fault.h"

namespace tileproof {
namespace {

// Other runners parse standard output, so the driver gets standard error in its place.
class StdoutDiverted {
 public:
  StdoutDiverted() { point_stdout_at(STDERR_FILENO); }
  StdoutDiverted(const StdoutDiverted&) = delete;
  StdoutDiverted& operator=(const StdoutDiverted&) = delete;
  ~StdoutDiverted() { point_stdout_at(original_.get()); }

 private:
  static void point_stdout_at(int descriptor) {
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
  }

  const Descriptor original_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
};

// deqp-runner takes any "[word] " for a test's status.
std::string without_brackets(const std::string& message) {
  std::string line = printable(message);
  std::replace(line.begin(), line.end(), '[', '(');
  std::replace(line.begin(), line.end(), ']', ')');
  return line;
}

// The sentence, and then a line for each fact behind it.
std::string account_of(const CaseResult& result) {
  std::vector<std::string> lines{without_brackets(result.message)};
  const auto add = [&](const char* label, std::string_view fact) {
    if (!fact.empty()) lines.push_back(without_brackets(text("{}: {}", label, fact)));
  };
  const Cause& cause = result.cause;
  if (cause.blame) add("Blame", name_of(*cause.blame));
  if (cause.basis) add("Basis", name_of(*cause.basis));
  add("Rule ID", cause.rule_id);
  add("Rule", text_of_rule(cause.rule_id));
  add("Field", cause.field);
  add("Step", cause.step);
  add("On path", cause.on_path);
  add("Call", cause.call);
  if (result.lacks) add("Lacks", text("{} {}", name_of(result.lacks->kind), result.lacks->name));
  return joined(lines, "\n");
}

// Runs in a signal handler: with no supervisor, nothing else can name the call.
void print_fatal_call(const Activity& test_thread) {
  const auto& call = test_thread.call_name;
  if (call[0] == '\0') return;
  const std::string_view name(call.data(), strnlen(call.data(), call.size()));
  const std::string_view event = shortage_so_far() == Shortage::none
                                     ? "tileproof: the driver crashed in "
                                     : "tileproof: the machine's limits ended the process in ";
  for (const std::string_view part : std::array<std::string_view, 3>{event, name, "\n"}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) return;
  }
}

CaseResult result_of(const Fault& fault) {
  const CaseRecord attempt = fault.attempt_of(kNoCase);
  return {.status = attempt.status, .cause = attempt.cause, .message = attempt.message};
}

// The device of all the tests. It is opened again after it has been lost.
class SharedDevice {
 public:
  explicit SharedDevice(const Suite& suite) : suite_(suite) {}
  SharedDevice(const SharedDevice&) = delete;
  SharedDevice& operator=(const SharedDevice&) = delete;
  ~SharedDevice() {
    const StdoutDiverted diverted;
    session_.reset();
  }

  void open() {
    const StdoutDiverted diverted;
    const char* device = std::getenv("TILEPROOF_DEVICE");
    session_.emplace(device ? device : "", /*validate=*/false);
  }

  CaseResult run(size_t index) {
    const StdoutDiverted diverted;
    try {
      if (!session_) open();
      const CaseResult result = session_->run(suite_, index);
      const std::optional<Fault> trouble = host_trouble_behind(result);
      return trouble ? result_of(*trouble) : result;
    } catch (const std::exception& error) {
      if (dynamic_cast<const DeviceLost*>(&error)) session_.reset();
      return result_of(fault_from(error));
    }
  }

 private:
  const Suite& suite_;
  std::optional<Session> session_;
};

class CaseTest : public testing::Test {
 public:
  CaseTest(SharedDevice& device, size_t index) : device_(device), index_(index) {}

  void TestBody() override {
    const CaseResult result = device_.run(index_);
    if (result.status == Status::skip) GTEST_SKIP() << account_of(result);
    if (result.status == Status::warn) {
      const std::string message = without_brackets(result.message);
      RecordProperty("warning", message);
      RecordProperty("rule_id", result.cause.rule_id);
      print_line("warning: " + message);
    }
    if (is_failing(result.status)) GTEST_FAIL() << account_of(result);
  }

 private:
  SharedDevice& device_;
  size_t index_;
};

}  // namespace

Exit gtest_command(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) throw BadInput(text("'{}' is not a GoogleTest option", argv[1]));

  fit_heaps_to_memory_limit();
  const Suite suite;
  const SignalStack stack;
  const CrashWatch watch([&test_thread = activity()](int) { print_fatal_call(test_thread); });
  SharedDevice device(suite);
  for (size_t index = 0; index < suite.cases().size(); ++index) {
    const std::string& name = suite.cases()[index].name;
    const std::string group = group_of(name);
    testing::RegisterTest(group.c_str(), name.substr(group.size() + 1).c_str(), nullptr, nullptr,
                          "tileproof", 0, [&device, index] { return new CaseTest(device, index); });
  }
  const bool listing = GTEST_FLAG_GET(list_tests);
  if (!listing) device.open();
  if (RUN_ALL_TESTS() != 0) return Exit::something_failing;

  // An empty shard is in order, but a mistyped filter must not pass.
  if (!listing && !std::getenv("GTEST_TOTAL_SHARDS") &&
      testing::UnitTest::GetInstance()->test_to_run_count() == 0) {
    throw BadInput(text("--gtest_filter '{}' matches no case", GTEST_FLAG_GET(filter)));
  }
  return Exit::nothing_failing;
}

}  // namespace tileproof
