#pragma once

#include <nlohmann/json_fwd.hpp>

#include "measure/measurements.h"

namespace tileproof::measure {

// Adds to `file` the members of measurements.json that were measured.
void add_measurements(const Measurements& measurements, nlohmann::ordered_json& file);

}  // namespace tileproof::measure
