#pragma once

#include "measure/measurements.h"

namespace tileproof::measure {

// The findings, as lines for a terminal.
std::vector<std::string> summarise(const Measurements& measurements);

}  // namespace tileproof::measure
