// What a user hands to the harness: a bundle, and the name of a device.
#include <gtest/gtest.h>

#include "base/embedded.h"
#include "base/errors.h"
#include "base/random.h"
#include "deferred/bundle.h"
#include "gpu/renderer.h"

namespace tileproof {
namespace {

TEST(Bundle, any_changed_or_missing_byte_is_refused) {
  const auto original = embedded_file("normal_xy.bundle");
  EXPECT_EQ(read_bundle(original, "good").name, "normal_xy");
  Random random(1);
  for (int i = 0; i < 60; ++i) {
    std::vector<uint8_t> bytes(original.begin(), original.end());
    const size_t at = i < 24 ? i : random.below(bytes.size());
    EXPECT_THROW(read_bundle(original.first(at), "cut"), BadInput) << at;
    bytes[at] ^= 1 << random.below(8);
    EXPECT_THROW(read_bundle(bytes, "changed"), BadInput) << at;
  }
}

TEST(ChooseDevice, by_merit_index_or_part_of_a_name) {
  const std::vector<DeviceInfo> devices{
      {.index = 0, .name = "llvmpipe (LLVM 15)", .type = "cpu"},
      {.index = 1, .name = "Adreno (TM) 750", .type = "integrated"},
      {.index = 2, .name = "llvmpipe (LLVM 23)", .type = "cpu"}};
  EXPECT_EQ(gpu::choose_device(devices, "").index, 1);
  EXPECT_EQ(gpu::choose_device(devices, "2").index, 2);
  EXPECT_EQ(gpu::choose_device(devices, "ADRENO").index, 1);
  EXPECT_EQ(gpu::choose_device(devices, "750").index, 1);
  EXPECT_THROW(gpu::choose_device(devices, "7"), BadInput);
  EXPECT_THROW(gpu::choose_device(devices, "llvmpipe"), BadInput);
}

}  // namespace
}  // namespace tileproof
