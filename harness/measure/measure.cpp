#include "measure/measure.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "judge/merging.h"
#include "measure/costs.h"
#include "measure/draws.h"
#include "measure/pictures.h"
#include "measure/sweeps.h"
#include "measure/temperature.h"
#include "plan/lack.h"
#include "plan/repetition.h"

namespace tileproof::measure {
namespace {

class Survey {
 public:
  Survey(gpu::Renderer& renderer, Measurements& measurements, const Announce& announce)
      : renderer_(renderer), m_(measurements), announce_(announce) {}

  void run(const Layout& layout, const Keep& keep) {
    m_.device = renderer_.device();
    m_.pace = m_.device.type == "cpu" ? kOnCpu : kOnGpu;
    m_.pace.size = m_.request.size.value_or(m_.pace.size);
    m_.pace.frames_per_sample = m_.request.frames_per_sample.value_or(m_.pace.frames_per_sample);
    m_.pace.rounds = m_.request.rounds.value_or(m_.pace.rounds);
    m_.ledger = draw_up_ledger(layout, m_.request.ledger.size);
    keep(m_);
    std::vector<Workload> workloads;
    std::vector<Sweep> sweeps;
    if (m_.request.only != "cost") {
      sweeps = plan_sweeps(m_.pace.size, workloads);
      ask_about_merging(sweeps, workloads);
      keep(m_);
    }
    if (m_.request.only != "budget") m_.costs = plan_costs(layout, m_.pace.size, workloads);
    for (Workload& workload : workloads) m_.timings.push_back({std::move(workload)});
    check_pictures(renderer_, m_, announce_);
    keep_wrong_frames(keep);

    const auto before = read_temperatures();
    time_in_rounds(renderer_, m_, announce_);
    for (const auto& [sensor, celsius] : read_temperatures()) {
      if (before.contains(sensor)) m_.temperatures.push_back({sensor, before.at(sensor), celsius});
    }
    for (Sweep& sweep : sweeps) {
      sweep.knee = knee_of(sweep);
      m_.budget->sweeps.push_back(sweep);
    }
    if (!m_.costs) return;
    for (Cost& cost : *m_.costs) cost.ratio = ratio_of(cost);
    keep(m_);
    read_counters();
  }

 private:
  // A driver that draws wrongly may well crash next.
  void keep_wrong_frames(const Keep& keep) const {
    const auto is_wrong = [](const Timing& each) { return each.status == Timing::Status::wrong; };
    if (std::ranges::none_of(m_.timings, is_wrong)) return;
    Measurements so_far = m_;
    so_far.costs.reset();
    std::erase_if(so_far.timings, std::not_fn(is_wrong));
    keep(so_far);
  }

  std::optional<MergeFeedback::Subpass> merging_of(const Plan& cell) {
    const Plan plan = repeated(cell);
    try {
      const MergeFeedback feedback = renderer_.merge_feedback(plan, Path::subpass);
      const Finding finding = is_consistent(feedback, *plan.passes()[0], {});
      if (finding.failed()) contradiction_ = sentence(finding);
      return feedback.subpasses.back();
    } catch (const Unsupported&) {
      return {};
    }
  }

  void ask_about_merging(std::vector<Sweep>& sweeps, const std::vector<Workload>& workloads) {
    announce_({"saying which subpasses merge"});
    std::vector<SweepPoint> single_sampled;
    for (const Plan& plan : fine_sweep(m_.pace.size)) {
      single_sampled.emplace_back(point_of(plan)).merge = merging_of(plan);
    }
    for (Sweep& sweep : sweeps) {
      for (SweepPoint& point : sweep.points) {
        point.merge = merging_of(std::ranges::find(workloads, point.timing, &Workload::id)->cell());
        if (point.samples == 1) single_sampled.push_back(point);
      }
      sweep.merge_limit = merge_limit_of(sweep.points);
    }
    m_.budget = {most_merged_bits(single_sampled), merge_limit_of(single_sampled)};
    if (!contradiction_.empty()) forget_merging(sweeps);
  }

  void forget_merging(std::vector<Sweep>& sweeps) {
    m_.notes.push_back("the merge feedback contradicts itself, and is not used: " + contradiction_);
    m_.budget = Budget{};
    for (Sweep& sweep : sweeps) {
      sweep.merge_limit.reset();
      for (SweepPoint& point : sweep.points) point.merge.reset();
    }
  }

  std::span<const double> samples_of(const std::string& id) const {
    const auto id_of = [](const Timing& timing) { return timing.workload.id; };
    return std::ranges::find(m_.timings, id, id_of)->samples_ms;
  }

  std::optional<Knee> knee_of(const Sweep& sweep) const {
    std::vector<TimedPoint> points;
    for (const SweepPoint& point : sweep.points) {
      if (const auto ms = samples_of(point.timing); !ms.empty()) points.push_back({point.bits, ms});
    }
    return find_knee(points);
  }

  std::optional<Interval> ratio_of(const Cost& cost) const {
    const auto changed = samples_of(cost.changed);
    const auto baseline = samples_of(cost.baseline);
    if (changed.empty() || baseline.empty()) return {};
    return estimate_ratio(changed, baseline);
  }

  // After the timing, which a query would disturb. Many systems keep counters for root alone.
  void read_counters() {
    try {
      announce_({"listing its counters"});
      const std::vector<gpu::CounterInfo> offered = renderer_.list_counters();
      for (const gpu::CounterInfo& info : offered) m_.counters.push_back({info});
      for (const Timing& timing : m_.timings) {
        const std::string& id = timing.workload.id;
        if (offered.empty() || timing.samples_ms.empty() || !id.starts_with("cost/")) continue;
        announce_({"counting", &timing.workload});
        const std::vector<double> values = renderer_.read_counters(
            offered, timed_plan(timing.workload.pictures[0]), timing.workload.path());
        for (size_t i = 0; i < values.size(); ++i) m_.counters[i].values[id] = values[i];
      }
    } catch (const DriverError& error) {
      m_.notes.push_back(text("the counters could not be read: {}", error.what()));
    }
  }

  gpu::Renderer& renderer_;
  Measurements& m_;
  const Announce& announce_;
  std::string contradiction_;
};

}  // namespace

Measurements measure(const Request& request, const Layout& layout, const Announce& announce,
                     const Keep& keep) {
  Measurements measurements{request};
  {
    announce({"opening the device"});
    gpu::Renderer renderer(request.device.value_or(""), request.validate, /*profiling=*/true);
    Survey(renderer, measurements, announce)
        .run(with_stencil_of(layout.generated ? *layout.generated : layout,
                             depth_stencil_format_of(renderer.device())),
             keep);
    keep(measurements);
    announce({"closing the device"});
  }
  std::vector<std::string>& messages = measurements.validation_messages;
  std::ranges::move(gpu::take_validation_messages(), std::back_inserter(messages));
  if (!messages.empty()) {
    measurements.notes.push_back(
        text("{} validation messages; the first: {}", messages.size(), messages.front()));
  }
  return measurements;
}

}  // namespace tileproof::measure
