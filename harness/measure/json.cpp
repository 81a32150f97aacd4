#include "measure/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace tileproof::measure {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kStatusNames{"timed", "wrong", "skip"};

// To the nanosecond, for a time in milliseconds.
Json write(double value) { return std::round(value * 1e6) / 1e6; }

Json write(int value) { return value; }

Json write(const Interval& interval) {
  return {{"median", write(interval.median)},
          {"low", write(interval.low)},
          {"high", write(interval.high)}};
}

Json write(const Knee& knee) {
  return {{"below_bits", knee.below_bits},
          {"above_bits", knee.above_bits},
          {"ratio", write(knee.ratio)}};
}

Json write(const SweepPoint& point) {
  return {{"timing", point.timing},
          {"bits", point.bits},
          {"attachments", point.attachments},
          {"samples", point.samples},
          {"merge_status", point.merge ? Json(point.merge->status_name()) : Json()},
          {"merge_description", point.merge ? point.merge->description : ""}};
}

Json write_limit(const std::optional<SweepPoint>& point) {
  if (!point) return {};
  return {{"bits", point->bits},
          {"status", point->merge->status_name()},
          {"description", point->merge->description}};
}

Json write(const Temperature& temperature) {
  return {{"sensor", temperature.sensor},
          {"start_celsius", temperature.start_celsius},
          {"end_celsius", temperature.end_celsius}};
}

Json write(const Counter& counter) {
  return {{"name", counter.info.name},
          {"description", counter.info.description},
          {"unit", counter.info.unit},
          {"values", counter.values}};
}

Json write(const Timing& timing);
Json write(const Sweep& sweep);
Json write(const Budget& budget);
Json write(const Cost& cost);

template <class T>
Json write(const std::vector<T>& items) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(write(item));
  return array;
}

template <class T>
Json write(const std::optional<T>& value) {
  return value ? write(*value) : Json();
}

Json write(const Timing& timing) {
  const Plan& plan = timing.workload.cell();
  Json formats = Json::array();
  for (const Attachment& each : plan.passes()[0]->attachments) {
    if (!plan.views[each.view].is_stencil) formats.push_back(info(plan.format_of(each.view)).name);
  }
  Json written{{"id", timing.workload.id},
               {"status", kStatusNames[static_cast<size_t>(timing.status)]},
               {"message", timing.message},
               {"path", name_of(timing.workload.path())},
               {"formats", formats},
               {"samples", plan.images[0].samples},
               {"unchecked_share", write(timing.unchecked_share)},
               {"ms", timing.samples_ms.empty() ? Json() : write(estimate(timing.samples_ms))},
               {"samples_ms", write(timing.samples_ms)},
               {"yardstick_ms", write(timing.yardstick_ms)}};
  if (const Cause& cause = timing.cause; cause.blame) {
    written["blame"] = name_of(*cause.blame);
    written["basis"] = cause.basis ? Json(name_of(*cause.basis)) : Json();
    written["rule_id"] = cause.rule_id;
  }
  return written;
}

Json write(const Sweep& sweep) {
  return {{"id", sweep.id},
          {"title", sweep.title},
          {"points", write(sweep.points)},
          {"merge_limit", write_limit(sweep.merge_limit)},
          {"knee", write(sweep.knee)}};
}

Json write(const Budget& budget) {
  return {{"merge_limit", write_limit(budget.merge_limit)}, {"sweeps", write(budget.sweeps)}};
}

Json write(const Cost& cost) {
  return {{"id", cost.changed},         {"title", cost.title},
          {"baseline", cost.baseline},  {"changed", cost.changed},
          {"ratio", write(cost.ratio)}, {"verdict", name_of(cost.verdict())}};
}

Json write_ledger(const std::vector<LedgerRow>& ledger, const LedgerTerms& terms) {
  Json rows = Json::array();
  for (const auto& [id, path, samples, traffic] : ledger) {
    const double rate = traffic.gb_per_second(terms.frame_rate);
    rows.push_back(
        {{"id", id},
         {"path", name_of(path)},
         {"samples", samples},
         {"render_passes", traffic.render_passes},
         {"colour_bits_per_pixel", traffic.colour_bits_per_pixel},
         {"bits_per_pixel", traffic.bits_per_pixel},
         {"bytes_per_tile", traffic.bytes_per_tile(terms.tile)},
         {"load_bytes", traffic.load_bytes},
         {"store_bytes", traffic.store_bytes},
         {"resolve_bytes", traffic.resolve_bytes},
         {"texture_bytes", traffic.texture_bytes},
         {"copy_bytes", traffic.copy_bytes},
         {"total_bytes", traffic.total_bytes()},
         {"gb_per_second", write(rate)},
         {"bandwidth_share", terms.bandwidth ? write(rate / *terms.bandwidth) : Json()}});
  }
  return {{"width", terms.size.width},
          {"height", terms.size.height},
          {"tile_width", terms.tile.width},
          {"tile_height", terms.tile.height},
          {"tiles", tile_count(terms.size, terms.tile)},
          {"frame_rate", terms.frame_rate},
          {"bandwidth_gb_per_second", write(terms.bandwidth)},
          {"rows", rows}};
}

Json write_tiles(const Measurements& measurements) {
  Json extensions = Json::array();
  for (const std::string& name : measurements.device.extensions) {
    if (name.starts_with("VK_QCOM_tile")) extensions.push_back(name);
  }
  Json properties = Json::array();
  for (const Timing& timing : measurements.timings) {
    if (!timing.tile) continue;
    properties.push_back({{"timing", timing.workload.id},
                          {"width", timing.tile->size.width},
                          {"height", timing.tile->size.height},
                          {"apron_width", timing.tile->apron.width},
                          {"apron_height", timing.tile->apron.height}});
  }
  return {{"extensions", extensions}, {"properties", properties}};
}

}  // namespace

void add_measurements(const Measurements& measurements, Json& file) {
  const Request& request = measurements.request;
  file["merge_budget_bits"] = measurements.budget ? write(measurements.budget->merge_bits) : Json();
  file["conditions"] = {{"frame_set", kFrameSet},
                        {"width", measurements.pace.size.width},
                        {"height", measurements.pace.size.height},
                        {"clock", measurements.by_timestamps ? "gpu_timestamps" : "wall_clock"},
                        {"frames_per_sample", measurements.pace.frames_per_sample},
                        {"frame_cap", write(request.frame_cap)},
                        {"confidence", kConfidence},
                        {"validate", request.validate},
                        {"temperatures", write(measurements.temperatures)}};
  file["budget"] = write(measurements.budget);
  file["costs"] = write(measurements.costs);
  file["timings"] = write(measurements.timings);
  file["ledger"] = write_ledger(measurements.ledger, request.ledger);
  file["counters"] = write(measurements.counters);
  file["tiles"] = write_tiles(measurements);
  file["notes"] = measurements.notes;
}

}  // namespace tileproof::measure
