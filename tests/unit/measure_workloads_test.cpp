#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/errors.h"
#include "deferred/bundle.h"
#include "gpu/scope.h"
#include "judge/ideal.h"
#include "judge/twins.h"
#include "measure/costs.h"
#include "measure/draws.h"
#include "measure/heats.h"
#include "measure/sweeps.h"
#include "plan/repetition.h"
#include "plan/validate.h"

namespace tileproof::measure {
namespace {

std::vector<Workload> workloads_at(Size size, const char* layout = "compact") {
  std::vector<Workload> workloads;
  plan_costs(builtin_layout(layout), size, workloads);
  plan_sweeps(size, workloads);
  std::erase_if(workloads, [](const Workload& each) { return !each.obstacle.empty(); });
  EXPECT_GT(workloads.size(), 30U);
  return workloads;
}

Plan timed_plan_of(const std::string& id, Size size) {
  const std::vector<Workload> all = workloads_at(size);
  return timed_plan(std::ranges::find(all, id, &Workload::id)->pictures[0]);
}

TEST(Workloads, AreValidAtTheLeastAndTheGreatestSize) {
  for (const Size size : {Size{64, 64}, Size{2560, 2560}, Size{65, 2559}, Size{2559, 65}}) {
    for (const Workload& each : workloads_at(size)) {
      for (const TimedPicture& picture : each.pictures) {
        EXPECT_NO_THROW(validate(picture.frame)) << each.id;
      }
    }
  }
}

TEST(Workloads, ADiscardRepeatsOnlyInACellThatItsHolesFit) {
  const std::vector<Workload> all = workloads_at({64, 64});
  Plan plan = std::ranges::find(all, "cost/order/front_to_back_discard", &Workload::id)->cell();
  for (const auto& [cell, fits] :
       {std::pair{Size{42, 54}, true}, {{44, 48}, false}, {{48, 45}, false}}) {
    for (ImageSpec& image : plan.images) image.size = cell;
    if (fits) {
      EXPECT_NO_THROW(validate(plan));
    } else {
      EXPECT_THROW(validate(plan), InvalidPlan);
    }
  }
}

TEST(Workloads, EveryPassHasEnoughDrawsToBeTiledAndAFamilyHasEquallyMany) {
  for (const char* layout : {"compact", "byte_r8"}) {
    std::map<std::string, std::set<size_t>> totals;
    for (const Workload& each : workloads_at({64, 64}, layout)) {
      for (const TimedPicture& picture : each.pictures) {
        const Plan plan = timed_plan(picture);
        const Pass& pass = *plan.passes()[0];
        const Recording usual;
        const std::vector<gpu::Scope> scopes = gpu::scopes_on(each.path(), plan, pass, usual);
        size_t total = 0;
        for (const gpu::Scope& scope : scopes) {
          size_t draws = 0;
          for (const auto& subpass : scope.subpasses) draws += subpass.commands.size();
          EXPECT_GE(draws, 8U) << each.id;
          total += draws;
        }
        totals[each.family()].insert(total);
        // The draws cost no pass and no copy that the ledger does not know of.
        EXPECT_EQ(traffic_of(plan, each.path()).total_bytes(),
                  traffic_of(repeated(picture.frame.plan), each.path()).total_bytes());
      }
    }
    for (const auto& [family, counts] : totals) EXPECT_EQ(counts.size(), 1U) << family;
  }
}

TEST(Workloads, BothPicturesHaveTheSameImagesPipelinesAndTriangles) {
  const auto without_its_picture = [](Plan plan) {
    for (Step& step : plan.passes()[0]->steps) {
      for (Draw* draw : step.draws()) {
        Mesh outline = *draw->mesh;
        for (Vertex& vertex : outline.vertices) vertex = {{vertex.position[0], vertex.position[1]}};
        draw->mesh = outline;
        draw->constants.erase("seed");
      }
    }
    return plan;
  };
  for (const Workload& each : workloads_at({72, 100})) {
    EXPECT_TRUE(without_its_picture(timed_plan(each.pictures[0])) ==
                without_its_picture(timed_plan(each.pictures[1])))
        << each.id;
  }
}

// Of every 16 by 16 tile of a screen over which the two cells repeat.
bool differ_in_every_tile(const Image& one, const Image& other, Size screen) {
  constexpr int kTile = 16;
  const Size tiles = cells_in(screen, {kTile, kTile});
  std::vector<char> differs(tiles.pixels());
  for (int y = 0; y < screen.height; ++y) {
    for (int x = 0; x < screen.width; ++x) {
      const size_t tile = y / kTile * tiles.width + x / kTile;
      if (differs[tile]) continue;
      const size_t texel = one.index(x % one.size.width, y % one.size.height);
      differs[tile] = one.codes(texel) != other.codes(texel);
    }
  }
  return std::ranges::count(differs, false) == 0;
}

// Also those that are transient, which a path without fetch stores, and a tiler may spill.
TEST(Workloads, NoTileOfAnyImageIsTheSameInBothPictures) {
  constexpr Size kScreen{68, 260};
  for (const char* layout : {"compact", "byte_r8"}) {
    for (const Workload& each : workloads_at(kScreen, layout)) {
      // It has an attachment of class and shadow alone, which only these two families store.
      const bool stores_it = each.family() == "cost/fetch" || each.family() == "cost/store";
      if (layout == std::string("byte_r8") && !stores_it) continue;
      const auto images_of = [&](int picture) {
        return ideal_capture(with_everything_stored(each.pictures[picture].frame.plan)).planes;
      };
      const std::vector<Image> first = images_of(0);
      const std::vector<Image> second = images_of(1);
      for (int plane = 0; plane < each.cell().plane_of_buffer(0); ++plane) {
        ASSERT_FALSE(first[plane].empty());
        EXPECT_TRUE(differ_in_every_tile(first[plane], second[plane], kScreen))
            << layout << ' ' << each.id << ' ' << each.cell().name_of_plane(plane);
      }
    }
  }
}

struct Triangles {
  size_t count = 0;
  double mean_area = 0;
  double mean_box = 0;
  double mean_hop = 0;  // From one to the next.
};

Triangles triangles_of(const std::string& id, Size screen) {
  const Plan plan = timed_plan_of(id, screen);
  Triangles sums;
  Point last{};
  for (const Draw* draw : plan.steps()[0]->draws()) {
    for (size_t v = 0; v < draw->mesh->vertices.size(); v += 3, ++sums.count) {
      const auto [p, q, r] = draw->mesh->project_triangle(v, screen);
      const auto [left, right] = std::minmax({p.at.x, q.at.x, r.at.x});
      const auto [top, bottom] = std::minmax({p.at.y, q.at.y, r.at.y});
      sums.mean_area += std::abs(twice_the_area(p.at, q.at, r.at)) / 2;
      sums.mean_box += (right - left) * (bottom - top);
      sums.mean_hop += std::hypot(p.at.x - last.x, p.at.y - last.y);
      last = p.at;
    }
  }
  const auto count = static_cast<double>(sums.count);
  return {sums.count, sums.mean_area / count, sums.mean_box / count, sums.mean_hop / count};
}

TEST(Workloads, GeometryDiffersOnlyInItsOrderOrShapeOnAPhonesScreen) {
  const Triangles sorted = triangles_of("cost/geometry/sorted", kOnGpu.size);
  const Triangles scattered = triangles_of("cost/geometry/scattered", kOnGpu.size);
  const Triangles thin = triangles_of("cost/geometry/thin", kOnGpu.size);
  for (const Triangles& each : {sorted, scattered, thin}) {
    EXPECT_EQ(each.count, sorted.count);
    EXPECT_NEAR(each.mean_area, 32, 0.01);
  }
  EXPECT_LT(sorted.mean_hop, 20);
  EXPECT_GT(scattered.mean_hop, kOnGpu.size.width / 3);
  EXPECT_GT(thin.mean_box, 15 * sorted.mean_box);
}

// What happens to frames of so many MiB, on a device with so much room.
std::string heats_of(std::vector<int64_t> sizes, int64_t room, bool is_for_memory = true) {
  for (int64_t& size : sizes) size <<= 20;
  std::string story;
  int64_t used = 0;
  const auto load = [&](size_t frame) {
    if (used + sizes[frame] > room << 20)
      throw DriverError("no", "vkAllocateMemory", is_for_memory);
    used += sizes[frame];
    story += std::to_string(frame);
  };
  const auto time = [&] {
    used = 0;
    story += '|';
  };
  const auto skip = [&](size_t frame, const std::string& why) {
    EXPECT_TRUE(why.starts_with("it does not fit in memory"));
    story += "(" + std::to_string(frame) + ")";
  };
  in_heats(sizes, {load, time, skip});
  return story;
}

TEST(Heats, HoldAsManyFramesAsFit) {
  EXPECT_EQ(heats_of({100, 200, 200}, 9999), "012|");
  EXPECT_EQ(heats_of({100, 200, 300, 800, 100}, 9999), "01|2|3|4|");
  EXPECT_EQ(heats_of({100, 100, 100}, 250), "01|2|");
}

TEST(Heats, SkipOnlyAFrameThatDoesNotFitAlone) {
  EXPECT_EQ(heats_of({100, 300, 100}, 250), "0|(1)2|");
  EXPECT_EQ(heats_of({300}, 250), "(0)");
  EXPECT_THROW(heats_of({300}, 250, false), DriverError);
}

}  // namespace
}  // namespace tileproof::measure
