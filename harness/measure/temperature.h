#pragma once

#include <map>
#include <string>

namespace tileproof::measure {

// Degrees Celsius by sensor, from the thermal zones and hardware monitors that may be read.
std::map<std::string, double> read_temperatures(const std::string& classes = "/sys/class");

}  // namespace tileproof::measure
