#include <fcntl.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/results.h"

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
      return session_->run(suite_, index);
    } catch (const DeviceLost& error) {
      session_.reset();
      return {.status = Status::crash, .message = text("the device was lost: {}", error.what())};
    } catch (const std::exception& error) {
      return {.status = Status::crash, .message = error.what()};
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
    const std::string message = without_brackets(result.message);
    if (result.status == Status::skip) GTEST_SKIP() << message;
    if (result.status == Status::warn) {
      RecordProperty("warning", message);
      print_line("warning: " + message);
    }
    if (is_failing(result.status)) {
      GTEST_FAIL() << message << (result.rule.empty() ? "" : "\nRule: ")
                   << without_brackets(result.rule);
    }
  }

 private:
  SharedDevice& device_;
  size_t index_;
};

}  // namespace

Exit gtest_command(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) throw BadInput(text("'{}' is not a GoogleTest option", argv[1]));

  const Suite suite;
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
