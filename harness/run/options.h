#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/request.h"
#include "plan/path.h"

namespace tileproof {

enum class Exit { nothing_failing, something_failing, bad_input, unfinished };

inline constexpr double kDefaultTimeout = 60;
inline constexpr double kDefaultExplainSeconds = 60;
inline constexpr int kMostJobs = 256;

// What is tested, and how hard. A resumed run must keep to it.
struct Selection {
  std::vector<std::string> filter;
  std::optional<std::string> caselist;
  bool quick = false;
  std::optional<std::string> shard;
  std::optional<int> repeat;
  bool validate = false;
  bool dry_run = false;
  std::optional<std::string> device;
  std::optional<std::string> layout;
  bool layout_only = false;
  std::optional<std::string> frame;
  std::optional<Path> path;            // Of the frame.
  std::vector<std::string> recording;  // Ways, as tidy_ways() gives them.
  // An exploration has one of these two.
  std::optional<int> frames;
  std::optional<double> minutes;
  std::vector<uint32_t> seeds;  // Of its present round, for the workers alone.
};

struct RunOptions {
  std::string program;  // As the user typed it.
  std::string out;
  Selection selection;
  int jobs = 1;
  double timeout = kDefaultTimeout;
  double explain_seconds = kDefaultExplainSeconds;
  bool fail_fast = false;
  bool resume = false;
  bool overwrite = false;
};

struct ExploreOptions {
  std::optional<uint32_t> seed;
  std::optional<int> frames;
  std::optional<double> minutes;
};

struct ExportOptions {
  std::string frame;
  std::string out;
  std::optional<std::string> device;
  double timeout = kDefaultTimeout;
};

struct MeasureOptions {
  std::string out;
  std::optional<std::string> layout;
  measure::Request request;
  double timeout = kDefaultTimeout;
  bool overwrite = false;
};

}  // namespace tileproof
