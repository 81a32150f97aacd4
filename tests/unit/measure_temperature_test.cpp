#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "measure/temperature.h"

namespace tileproof::measure {
namespace {

TEST(Temperature, ReadsSensorsAndLeavesOutThoseThatAreOff) {
  std::string root = testing::TempDir() + "sensors-XXXXXX";
  ASSERT_TRUE(mkdtemp(root.data()));
  EXPECT_TRUE(read_temperatures(root).empty());
  for (const auto& [name, content] :
       std::map<std::string, std::string>{{"thermal/thermal_zone0/temp", "41500"},
                                          {"thermal/thermal_zone0/type", "gpu"},
                                          {"thermal/thermal_zone1/temp", "-273000"},
                                          {"thermal/thermal_zone2/temp", "disabled"},
                                          {"hwmon/hwmon3/temp1_input", "60000"},
                                          {"hwmon/hwmon3/name", "gpu"}}) {
    const std::filesystem::path file = std::filesystem::path(root) / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << content << '\n';
  }
  const std::map<std::string, double> expected{{"gpu (thermal_zone0)", 41.5}, {"gpu (hwmon3)", 60}};
  EXPECT_EQ(read_temperatures(root), expected);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace tileproof::measure
