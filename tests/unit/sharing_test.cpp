// What cases that run side by side share, and how they take turns.
#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "judge/room.h"
#include "plan/probe.h"
#include "reference/render.h"

namespace tileproof {
namespace {

reference::Request request_to_clear(Size size) {
  Probe probe({.formats = {Format::R32G32B32A32_UINT}, .size = size});
  probe.add_step({ClearRect{0, {0, 0, 1, 1}, {1, 2, 3, 4}}});
  return {.plan = probe.frame().plan};
}

TEST(Sharing, small_frames_and_a_large_one_do_not_push_each_other_out_of_the_cache) {
  const reference::Request large = request_to_clear({1024, 768});
  const reference::Request small = request_to_clear({8, 8});
  const auto of_small = reference::render_cached(small);
  const auto of_large = reference::render_cached(large);
  reference::render_cached(request_to_clear({9, 9}));
  EXPECT_EQ(reference::render_cached(large), of_large);
  reference::forget_large();
  EXPECT_EQ(of_large.use_count(), 1);
  EXPECT_EQ(reference::render_cached(small), of_small);
}

TEST(Sharing, one_large_frame_has_the_room_at_a_time) {
  EXPECT_FALSE(RoomForLargeFrame::is_wanted());
  std::atomic<int> inside = 0;
  const auto most_inside = [&](Size size) {
    int most = 0;
    for (int round = 0; round < 200; ++round) {
      const RoomForLargeFrame room(size);
      most = std::max(most, ++inside);
      std::this_thread::yield();
      EXPECT_TRUE(RoomForLargeFrame::is_wanted());
      --inside;
    }
    return most;
  };
  std::vector<std::future<int>> threads;
  for (const int width : {1, 1, 2, 3})
    threads.push_back(std::async(std::launch::async, most_inside, Size{width, 1}));
  for (std::future<int>& each : threads) EXPECT_EQ(each.get(), 1);
  EXPECT_FALSE(RoomForLargeFrame::is_wanted());
}

TEST(Sharing, the_room_says_when_the_size_has_changed) {
  EXPECT_TRUE(RoomForLargeFrame({7, 5}).is_for_new_size());
  EXPECT_FALSE(RoomForLargeFrame({7, 5}).is_for_new_size());
  EXPECT_TRUE(RoomForLargeFrame({5, 7}).is_for_new_size());
}

}  // namespace
}  // namespace tileproof
