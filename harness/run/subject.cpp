#include "run/subject.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "run/device_text.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

// Text is compared as it is stored.
auto driver_of(const DeviceInfo& device) {
  return std::tuple(device.vendor_id, device.device_id, device.driver_id, device.driver_version,
                    valid_utf8(device.name), valid_utf8(device.driver_info),
                    valid_utf8(device.simulation));
}

}  // namespace

std::optional<Subject> subject_of_file(const std::string& path) {
  try {
    return subject_from_json(read_file(path, kResultsLimitMib));
  } catch (const BadInput&) {
    return {};
  }
}

std::string what_differs(const Subject& theirs, const Subject& ours) {
  if (theirs.dry_run != ours.dry_run) {
    return theirs.dry_run ? "a dry run" : "judged pictures, which a dry run cannot join";
  }
  if (!theirs.device) return "a device that did not open";
  if (!ours.device || driver_of(*theirs.device) != driver_of(*ours.device)) {
    const std::string& fault = theirs.device->simulation;
    return text("another device or driver: {}{}", device_title(*theirs.device),
                fault.empty() ? "" : ", simulating " + fault);
  }
  if (theirs.layout.hash != ours.layout.hash || theirs.layout.name != ours.layout.name) {
    return text("another layout: {} ({})", theirs.layout.name, theirs.layout.hash);
  }
  return theirs.build == ours.build ? "" : text("another build of tileproof: {}", theirs.build);
}

}  // namespace tileproof
