#include "gpu/image_use.h"

#include <gtest/gtest.h>

#include "plan/probe.h"

namespace tileproof::gpu {
namespace {

// A frame that is cut short needs less of an image, and must still be read back to the same codes.
TEST(ImageUse, only_a_transfer_reads_back_24_bits_of_depth) {
  const auto has_transfers = [](Format format) {
    Probe probe({.formats = {}, .depth = format});
    probe.add_step({});
    return use_of(probe.plan(), 0, Read::input, {.usage = way::Usage::least_usage})
        .has(VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  };
  EXPECT_TRUE(has_transfers(Format::X8_D24_UNORM_PACK32));
  EXPECT_TRUE(has_transfers(Format::D24_UNORM_S8_UINT));
  EXPECT_FALSE(has_transfers(Format::D16_UNORM));
}

}  // namespace
}  // namespace tileproof::gpu
