#include <gtest/gtest.h>

#include <algorithm>

#include "deferred/bundle.h"
#include "measure/costs.h"
#include "plan/probe.h"

namespace tileproof::measure {
namespace {

constexpr Size kFullHd{1920, 1080};
constexpr int64_t kRgba8Bytes = 8'294'400;
constexpr Format kRgba8 = Format::R8G8B8A8_UNORM;
constexpr Format kDepth24 = Format::X8_D24_UNORM_PACK32;

Probe painted(const Probe::Setup& setup) {
  Probe probe(setup);
  probe.add_step({probe.paint(probe.everywhere())});
  return probe;
}

Traffic compact(const std::string& id) {
  const std::vector<LedgerRow> rows = draw_up_ledger(builtin_layout("compact"), kFullHd);
  return std::ranges::find(rows, id, &LedgerRow::id)->traffic;
}

TEST(Ledger, AnAttachmentWrittenAndReadOnceAt60Hz) {
  Probe probe = painted({.formats = {kRgba8}, .size = kFullHd});
  probe.add_pass().attachments[0].store = Store::dont_care;
  probe.add_step({});
  const Traffic traffic = traffic_of(probe.plan(), Path::subpass);
  EXPECT_EQ(traffic.store_bytes, kRgba8Bytes);
  EXPECT_EQ(traffic.load_bytes, kRgba8Bytes);
  EXPECT_NEAR(traffic.gb_per_second(60), 0.995, 0.0005);
}

TEST(Ledger, BitsPerPixel) {
  const Traffic one = traffic_of(painted({{kRgba8}, kDepth24}).plan(), Path::subpass);
  EXPECT_EQ(one.bits_per_pixel, 56);
  EXPECT_EQ(one.colour_bits_per_pixel, 32);
  EXPECT_EQ(one.bytes_per_tile({16, 16}), 1792);
  EXPECT_EQ(4 * bits_of(kRgba8) + bits_of(kDepth24, 4), 224);
  const Plan four = painted({std::vector(4, kRgba8), kDepth24, 4}).plan();
  EXPECT_EQ(traffic_of(four, Path::subpass).bits_per_pixel, 608);
}

TEST(Ledger, StencilCountsOnce) {
  const Plan plan = painted({{kRgba8}, Format::D24_UNORM_S8_UINT}).plan();
  EXPECT_EQ(traffic_of(plan, Path::subpass).bits_per_pixel, 64);
}

TEST(Ledger, PartTilesCount) {
  EXPECT_EQ(tile_count({2220, 1080}, {16, 16}), 9452);
  EXPECT_EQ(tile_count({32, 16}, {16, 16}), 2);
}

// `compact` has 8 bytes of lighting, two attachments of 4, and 2 of depth.
TEST(Ledger, FetchStoresOnlyTheLight) {
  for (const char* path : {"subpass", "local_read", "raster_order", "tile_image"}) {
    EXPECT_EQ(compact(path).total_bytes(), 2 * kRgba8Bytes) << path;
    EXPECT_EQ(compact(path).render_passes, 1) << path;
  }
  EXPECT_EQ(compact("subpass_stored").total_bytes(), 18 * kRgba8Bytes / 4);
}

TEST(Ledger, NonFetchPaysForEveryStage) {
  const Traffic sampled = compact("sampled");
  const int64_t pixels = kRgba8Bytes / 4;
  EXPECT_EQ(sampled.render_passes, 3);
  EXPECT_EQ(sampled.load_bytes, (14 + 10) * pixels);
  EXPECT_EQ(sampled.store_bytes, (18 + 14 + 8) * pixels);
  EXPECT_EQ(sampled.texture_bytes, (8 + 8) * pixels);
  // The ambient stage reads the attachment whose mask it overwrites.
  EXPECT_EQ(sampled.copy_bytes, 2 * kRgba8Bytes);
  EXPECT_EQ(compact("dynamic").total_bytes(), sampled.total_bytes());
}

TEST(Ledger, AResolveByCommandStoresAndReadsEverySample) {
  EXPECT_EQ(compact("subpass_4x_resolve_in_pass").total_bytes(), compact("subpass").total_bytes());
  const Traffic command = compact("subpass_4x_resolve_command");
  EXPECT_EQ(command.store_bytes, 4 * 2 * kRgba8Bytes);
  EXPECT_EQ(command.resolve_bytes, 5 * 2 * kRgba8Bytes);
}

}  // namespace
}  // namespace tileproof::measure
