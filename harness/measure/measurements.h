#pragma once

#include "gpu/renderer.h"
#include "gpu/timed_frame.h"
#include "judge/case_result.h"
#include "measure/knee.h"
#include "measure/ledger.h"
#include "measure/request.h"
#include "measure/workload.h"

// What measurements.json holds. docs/measurements.schema.json says what each member means.
namespace tileproof::measure {

struct Timing {
  enum class Status { timed, wrong, skip };

  Workload workload;
  Status status = Status::timed;
  std::string message;
  Cause cause;  // Of a wrong picture.
  double unchecked_share = 0;
  std::vector<double> samples_ms;
  std::vector<double> yardstick_ms;
  std::optional<gpu::TileShape> tile;

  void skip(std::string why) {
    status = Status::skip;
    message = std::move(why);
  }
};

struct SweepPoint {
  std::string timing;
  int bits = 0;
  int attachments = 0;
  int samples = 1;
  std::optional<MergeFeedback::Subpass> merge;

  bool merged() const { return merge && merge->status == kMerged; }
};

struct Sweep {
  std::string id;
  std::string title;
  std::vector<SweepPoint> points;
  std::optional<SweepPoint> merge_limit;
  std::optional<Knee> knee;
};

struct Budget {
  std::optional<int> merge_bits;
  std::optional<SweepPoint> merge_limit;
  std::vector<Sweep> sweeps;
};

struct Cost {
  std::string title;
  std::string baseline;
  std::string changed;
  std::optional<Interval> ratio;

  Verdict verdict() const { return ratio ? verdict_on(*ratio) : Verdict::not_measured; }
};

struct LedgerRow {
  std::string id;
  Path path = Path::subpass;
  int samples = 1;
  Traffic traffic;
};

struct Counter {
  gpu::CounterInfo info;
  std::map<std::string, double> values;
};

struct Temperature {
  std::string sensor;
  double start_celsius = 0;
  double end_celsius = 0;
};

struct Measurements {
  Request request;
  DeviceInfo device;
  bool by_timestamps = false;
  Pace pace;
  std::vector<Temperature> temperatures;
  std::optional<Budget> budget;
  std::optional<std::vector<Cost>> costs;
  std::vector<Timing> timings;
  std::vector<LedgerRow> ledger;
  std::vector<Counter> counters;
  std::vector<std::string> notes;
  std::vector<std::string> validation_messages;
};

}  // namespace tileproof::measure
