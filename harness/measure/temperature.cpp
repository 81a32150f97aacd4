#include "measure/temperature.h"

#include <glob.h>

#include <fstream>
#include <memory>
#include <span>

namespace tileproof::measure {
namespace {

// Phones list sensors that are off, or that measure something else, with values past these.
constexpr double kColdest = 1;
constexpr double kHottest = 150;

void add_sensors(const std::string& pattern, const char* name_file,
                 std::map<std::string, double>& sensors) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return;
  for (const std::string path : std::span(found.gl_pathv, found.gl_pathc)) {
    const std::string folder = path.substr(0, path.rfind('/'));
    double millidegrees = 0;
    std::string name;
    std::ifstream(path) >> millidegrees;
    std::getline(std::ifstream(folder + name_file), name);
    const double celsius = millidegrees / 1000;
    if (celsius < kColdest || celsius > kHottest) continue;
    // Names repeat, and folders do not.
    sensors[name.append(" (").append(folder, folder.rfind('/') + 1).append(")")] = celsius;
  }
}

}  // namespace

std::map<std::string, double> read_temperatures(const std::string& classes) {
  std::map<std::string, double> sensors;
  add_sensors(classes + "/thermal/thermal_zone*/temp", "/type", sensors);
  add_sensors(classes + "/hwmon/hwmon*/temp1_input", "/name", sensors);
  return sensors;
}

}  // namespace tileproof::measure
