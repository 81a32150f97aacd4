#pragma once

#include "run/results.h"
#include "run/subject.h"

// All of the runner's JSON. What it writes is ASCII; what it cannot read is a BadInput.
namespace tileproof {

std::string results_to_json(const Results& results);
Results results_from_json(std::string_view json);

// Of results.json or measurements.json.
Subject subject_from_json(std::string_view json);

// What a worker that starts afresh cannot take from the command line, since --resume inherits it.
struct WorkerOrders {
  Selection selection;
  std::string layout_hash;
};
std::string orders_to_json(const WorkerOrders& orders);
WorkerOrders orders_from_json(std::string_view json);

std::string host_to_json(const Host& host);

// One line, with no line break in it.
std::string record_to_json(const CaseRecord& record);
CaseRecord record_from_json(std::string_view json);

std::string devices_to_json(const std::vector<DeviceInfo>& devices);
std::vector<DeviceInfo> devices_from_json(std::string_view json);

// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(const std::string& bytes);

}  // namespace tileproof
