#include "run/json_text.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {
namespace {

using Json = nlohmann::ordered_json;
using Strings = std::vector<std::string>;

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

template <class Reader>
auto parse(std::string_view json, Reader read) {
  try {
    return read(Json::parse(json));
  } catch (const Json::parse_error& error) {
    throw BadInput(text("it is cut short or not JSON (byte {})", error.byte));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw BadInput(text("it is not a tileproof result: {}", what.substr(what.find("] ") + 2)));
  }
}

// Whole numbers lose their ".0", and the library writes null for what is not finite.
Json number(double value) {
  const bool whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json numbers(const std::vector<double>& values) {
  Json array = Json::array();
  for (const double value : values) array.push_back(number(value));
  return array;
}

Json seconds(double value) { return number(std::round(value * 1e6) / 1e6); }

Json nullable(const std::optional<std::string>& value) { return value ? Json(*value) : Json(); }

double read_number(const Json& json) { return json.is_null() ? NAN : json.get<double>(); }

std::optional<std::string> read_nullable(const Json& json) {
  if (json.is_null()) return {};
  return json.get<std::string>();
}

Json write_metric(const Metric& metric) {
  if (const auto* value = std::get_if<double>(&metric)) return number(*value);
  if (const auto* values = std::get_if<std::vector<double>>(&metric)) return numbers(*values);
  if (const auto* word = std::get_if<std::string>(&metric)) return *word;
  return std::get<Strings>(metric);
}

Metric read_metric(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  if (!json.is_array()) return read_number(json);
  if (!json.empty() && json.front().is_string()) return json.get<Strings>();
  std::vector<double> values;
  for (const Json& value : json) values.push_back(read_number(value));
  return values;
}

Json write_record(const CaseRecord& record) {
  Json json;
  json["name"] = record.name;
  json["status"] = name_of(record.status);
  json["basis"] = nullptr;
  if (record.basis != Basis::none) {
    json["basis"] = record.basis == Basis::spec ? "spec" : "contract";
  }
  json["message"] = record.message;
  json["seconds"] = seconds(record.seconds);
  Json& metrics = json["metrics"] = Json::object();
  for (const auto& [name, metric] : record.metrics) metrics[name] = write_metric(metric);
  json["images"] = record.images;
  if (!record.rule.empty()) json["rule"] = record.rule;
  if (!record.traits.empty()) json["traits"] = record.traits;
  if (record.attempts != 1) json["attempts"] = record.attempts;
  if (record.failed_attempts != 0) json["failed_attempts"] = record.failed_attempts;
  if (!record.reproduce.empty()) json["reproduce"] = record.reproduce;
  if (!record.values.empty()) json["values"] = record.values;
  if (record.images_omitted) json["images_omitted"] = true;
  return json;
}

CaseRecord read_record(const Json& json) {
  CaseRecord record;
  json.at("name").get_to(record.name);
  const auto status = json.at("status").get<std::string>();
  const auto* known = std::find(kStatusNames.begin(), kStatusNames.end(), status);
  if (known == kStatusNames.end()) throw BadInput(text("'{}' is not a status", status));
  record.status = static_cast<Status>(known - kStatusNames.begin());
  if (const auto basis = read_nullable(json.at("basis"))) {
    record.basis = basis == "spec" ? Basis::spec : Basis::contract;
  }
  json.at("message").get_to(record.message);
  json.at("seconds").get_to(record.seconds);
  for (const auto& [name, metric] : json.at("metrics").items()) {
    record.metrics[name] = read_metric(metric);
  }
  json.at("images").get_to(record.images);
  record.rule = json.value("rule", record.rule);
  record.traits = json.value("traits", record.traits);
  record.attempts = json.value("attempts", record.attempts);
  record.failed_attempts = json.value("failed_attempts", record.failed_attempts);
  record.reproduce = json.value("reproduce", record.reproduce);
  record.values = json.value("values", record.values);
  record.images_omitted = json.value("images_omitted", record.images_omitted);
  return record;
}

// Calls visit(key, member) for each member that needs no conversion.
template <class Device, class Visit>
void plain_members(Device& device, Visit visit) {
  visit("index", device.index);
  visit("name", device.name);
  visit("type", device.type);
  visit("vendor_id", device.vendor_id);
  visit("device_id", device.device_id);
  visit("driver_id", device.driver_id);
  visit("driver_name", device.driver_name);
  visit("driver_info", device.driver_info);
  visit("driver_version", device.driver_version);
  visit("api_version", device.api_version);
  visit("simulation", device.simulation);
  visit("layers", device.layers);
  visit("paths", device.paths);
  visit("extensions", device.extensions);
  visit("features", device.features);
}

Json write_device(const DeviceInfo& device) {
  Json json;
  plain_members(device, [&](const char* key, const auto& member) { json[key] = member; });
  Json& limits = json["limits"] = Json::object();
  for (const auto& [name, limit] : device.limits) limits[name] = number(limit);
  return json;
}

DeviceInfo read_device(const Json& json) {
  DeviceInfo device;
  plain_members(device, [&](const char* key, auto& member) { json.at(key).get_to(member); });
  for (const auto& [name, limit] : json.at("limits").items()) {
    device.limits[name] = read_number(limit);
  }
  return device;
}

Json write_selection(const Selection& selection) {
  Json json;
  json["filter"] = selection.filter;
  json["caselist"] = nullable(selection.caselist);
  json["quick"] = selection.quick;
  json["shard"] = nullable(selection.shard);
  json["repeat"] = selection.repeat.value_or(1);
  json["validate"] = selection.validate;
  json["device"] = nullable(selection.device);
  json["layout"] = nullable(selection.layout);
  return json;
}

Selection read_selection(const Json& json) {
  return {.filter = json.at("filter").get<Strings>(),
          .caselist = read_nullable(json.at("caselist")),
          .quick = json.at("quick").get<bool>(),
          .shard = read_nullable(json.at("shard")),
          .repeat = json.at("repeat").get<int>(),
          .validate = json.at("validate").get<bool>(),
          .device = read_nullable(json.at("device")),
          .layout = read_nullable(json.at("layout"))};
}

Json write_run(const Results& results) {
  Json json;
  json["started"] = results.started;
  json["seconds"] = seconds(results.cost.seconds);
  json["cpu_seconds"] = seconds(results.cost.cpu_seconds);
  json["peak_memory_bytes"] = results.cost.peak_memory_bytes;
  for (size_t i = 0; i < kPhaseNames.size(); ++i) {
    Json& phase = json["phases"][std::string(kPhaseNames[i])];
    phase["seconds"] = seconds(results.cost.phases[i].seconds);
    phase["cpu_seconds"] = seconds(results.cost.phases[i].cpu_seconds);
  }
  json["jobs"] = results.jobs;
  json["timeout"] = number(results.timeout);
  json["selection"] = write_selection(results.selection);
  json["stopped"] = nullable(results.stopped);
  if (!results.notes.empty()) json["notes"] = results.notes;
  return json;
}

void read_run(const Json& json, Results& results) {
  json.at("started").get_to(results.started);
  json.at("seconds").get_to(results.cost.seconds);
  json.at("cpu_seconds").get_to(results.cost.cpu_seconds);
  json.at("peak_memory_bytes").get_to(results.cost.peak_memory_bytes);
  for (size_t i = 0; i < kPhaseNames.size(); ++i) {
    const Json& phase = json.at("phases").at(std::string(kPhaseNames[i]));
    phase.at("seconds").get_to(results.cost.phases[i].seconds);
    phase.at("cpu_seconds").get_to(results.cost.phases[i].cpu_seconds);
  }
  json.at("jobs").get_to(results.jobs);
  json.at("timeout").get_to(results.timeout);
  results.selection = read_selection(json.at("selection"));
  results.stopped = read_nullable(json.at("stopped"));
  results.notes = json.value("notes", results.notes);
}

Results read_results(const Json& json) {
  if (const int format = json.at("format").get<int>(); format != kResultsFormat) {
    throw BadInput(text("it has format {}, and this runner knows {}", format, kResultsFormat));
  }
  Results results;
  const Json& suite = json.at("suite");
  suite.at("version").get_to(results.version);
  suite.at("build").get_to(results.build);
  suite.at("layout").at("name").get_to(results.layout.name);
  suite.at("layout").at("hash").get_to(results.layout.hash);
  if (!json.at("device").is_null()) results.device = read_device(json.at("device"));
  read_run(json.at("run"), results);
  json.at("not_run").get_to(results.selected);
  for (const Json& entry : json.at("cases")) {
    CaseRecord record = read_record(entry);
    results.selected.push_back(record.name);
    results.cases[results.selected.back()] = std::move(record);
  }
  return results;
}

}  // namespace

// A case a line, so that grep and diff work on the file.
std::string results_to_json(const Results& results) {
  Json suite;
  suite["version"] = results.version;
  suite["build"] = results.build;
  suite["layout"]["name"] = results.layout.name;
  suite["layout"]["hash"] = results.layout.hash;
  Json not_run = Json::array();
  std::string cases;
  for (const std::string& name : results.selected) {
    if (const auto found = results.cases.find(name); found != results.cases.end()) {
      cases += cases.empty() ? "\n" : ",\n";
      cases += record_to_json(found->second);
    } else {
      not_run.push_back(name);
    }
  }
  return text(
      "{{\"format\": {}, \"complete\": {},\n\"suite\": {},\n\"device\": {},\n\"run\": {},\n"
      "\"not_run\": {},\n\"cases\": [{}\n]}}\n",
      kResultsFormat, results.complete(), dump(suite),
      dump(results.device ? write_device(*results.device) : Json()), dump(write_run(results)),
      dump(not_run), cases);
}

Results results_from_json(std::string_view json) { return parse(json, read_results); }

std::string record_to_json(const CaseRecord& record) { return dump(write_record(record)); }

CaseRecord record_from_json(std::string_view json) { return parse(json, read_record); }

std::string devices_to_json(const std::vector<DeviceInfo>& devices) {
  Json array = Json::array();
  for (const DeviceInfo& device : devices) array.push_back(write_device(device));
  return dump(array, 2);
}

std::vector<DeviceInfo> devices_from_json(std::string_view json) {
  return parse(json, [](const Json& array) {
    std::vector<DeviceInfo> devices;
    for (const Json& device : array) devices.push_back(read_device(device));
    return devices;
  });
}

std::string values_to_json(const ValueWindow& window) {
  Json json;
  json["x"] = window.x;
  json["y"] = window.y;
  json["width"] = window.width;
  json["height"] = window.height;
  Json& lanes = json["lanes"] = Json::array();
  for (const ValueWindow::Lane& lane : window.lanes) {
    Json& entry = lanes.emplace_back();
    entry["name"] = lane.name;
    entry["labels"] = lane.labels;
    entry["expected"] = numbers(lane.expected);
    entry["actual"] = numbers(lane.actual);
  }
  return dump(json);
}

std::string valid_utf8(const std::string& bytes) {
  return Json::parse(dump(bytes), nullptr, /*allow_exceptions=*/false).get<std::string>();
}

}  // namespace tileproof
