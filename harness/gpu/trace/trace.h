#pragma once

#include <map>
#include <set>
#include <variant>

#include "gpu/device_info.h"
#include "gpu/fetching.h"
#include "gpu/scribe.h"
#include "gpu/trace/api.h"
#include "plan/path.h"
#include "plan/plan.h"
#include "plan/recording.h"

// What the GPU layer does to render a plan on a device, as data. A scribe takes the driver's place,
// so the calls go on to the end where the driver would crash or hang.
namespace tileproof::gpu {

// A handle is a number, which no other in the trace has.
struct TracedCall {
  ApiValue arguments;  // Its type is the command.
  uint64_t made = 0;   // The handle that it gave.
  size_t thread = 0;

  std::string_view name() const { return arguments.type->name; }
  bool operator==(const TracedCall&) const = default;
};

struct MappedPlace {
  uint64_t memory = 0;
  size_t offset = 0;
};

// What the host left in a range that it then flushed.
struct HostWrite {
  MappedPlace at;
  std::string bytes;
};

struct RowsRead {
  MappedPlace at;
  FetchedRows rows;
};

struct CountRead {
  MappedPlace at;  // With no memory, in what vkGetQueryPoolResults gave.
  FetchedCount count;
};

using TracedEvent = std::variant<TracedCall, HostWrite, RowsRead, CountRead>;

// What a device must have for the GPU layer to make those same calls.
struct DeviceNeeds {
  // A limit must be at least the value, and any other member must have its bits.
  struct Property {
    const ApiEntry* structure;
    std::string_view member;
    uint32_t value;
  };

  uint32_t minor_version = 1;
  std::set<std::string_view> extensions;
  std::vector<ApiValue> features;  // Structures, with no member set that can be done without.
  std::vector<Property> properties;
  std::map<Format, uint32_t> format_features;

  // The name of a thing on such a device.
  std::string_view spelling(std::string_view name, const Providers& providers) const;
};

struct Trace {
  DeviceInfo device;
  DeviceNeeds needs;
  std::vector<TracedEvent> events;
  std::map<uint64_t, Program> programs;  // By shader module.
  std::vector<uint32_t> memory_types;    // The property flags of each.
  std::set<std::string> false_alarms;    // That the validation layer is known to raise.
};

class Tracer {
 public:
  // Chooses a device as a Renderer does, and only asks it what it has.
  explicit Tracer(const std::string& device);

  const DeviceInfo& device() const { return device_; }
  // Throws Unsupported.
  Trace trace_of(const Plan& plan, Path path, const Recording& recording, Fetching fetching) const;

 private:
  DeviceInfo device_;
};

}  // namespace tileproof::gpu
