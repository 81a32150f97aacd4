#include "base/host.h"

#include <gtest/gtest.h>

#include <map>

#include "base/files.h"

namespace tileproof {
namespace {

using namespace std::string_literals;

Host host_with(std::map<std::string, std::string> properties,
               const std::map<std::string, std::string>& files = {}) {
  const std::string root =
      testing::TempDir() + "host_" + testing::UnitTest::GetInstance()->current_test_info()->name();
  for (const auto& [path, content] : files) {
    make_folder(root + path.substr(0, path.rfind('/')));
    write_file(root + path, content);
  }
  return host_from([&](const char* name) { return properties[name]; }, root);
}

TEST(Host, AnAndroidWithoutSocPropertiesGivesItsPlatform) {
  const Host host = host_with({{"ro.product.model", "Phone 3"}, {"ro.board.platform", "sdm845"}});
  EXPECT_EQ(host.model, "Phone 3");
  EXPECT_EQ(host.soc, "sdm845");
}

TEST(Host, ABoardIsNamedByItsDeviceTree) {
  const Host host = host_with(
      {}, {{"/sys/firmware/devicetree/base/model", "Radxa ROCK 5B\0"s},
           {"/sys/firmware/devicetree/base/compatible", "radxa,rock-5b\0rockchip,rk3588\0"s}});
  EXPECT_EQ(host.model, "Radxa ROCK 5B");
  EXPECT_EQ(host.soc, "rockchip,rk3588");
}

TEST(Host, APcIsNamedByItsFirmware) {
  const Host host = host_with({}, {{"/sys/class/dmi/id/sys_vendor", "Maker \n"},
                                   {"/sys/class/dmi/id/product_name", "Tower 9\n"}});
  EXPECT_EQ(host.brand + "|" + host.model, "Maker|Tower 9");
}

TEST(Host, AMachineThatSaysNothingHasNoName) { EXPECT_EQ(host_with({}).model, ""); }

}  // namespace
}  // namespace tileproof
