// Lines and points, against rasterisers that follow the specification's words.

#include <gtest/gtest.h>

#include <functional>

#include "base/random.h"
#include "coverage.h"
#include "plan/shapes.h"

namespace tileproof::reference {
namespace {

constexpr Size kStrokeSize{32, 32};

// Whether a pixel with this centre is drawn.
using Rasteriser = std::function<bool(Point)>;

bool accepts(const Draw& draw, const Rasteriser& draws) {
  const Coverage coverage(draw, kStrokeSize);
  for (int y = 0; y < kStrokeSize.height; ++y) {
    for (int x = 0; x < kStrokeSize.width; ++x) {
      if (!coverage.allows(x, y, draws({x + 0.5, y + 0.5}))) return false;
    }
  }
  return true;
}

struct Segment {
  Point from;
  Point to;
  int width = 1;

  Draw draw() const {
    return {
        .mesh = FlatMesh(kStrokeSize, Topology::lines).vertex(from, 0.25, 0).vertex(to, 0.75, 0),
        .line_width = width};
  }

  Point run() const { return {to.x - from.x, to.y - from.y}; }
  bool is_x_major() const { return std::abs(run().x) >= std::abs(run().y); }

  Segment moved_aside(double by) const {
    const Point step = is_x_major() ? Point{0, by} : Point{by, 0};
    return {{from.x + step.x, from.y + step.y}, {to.x + step.x, to.y + step.y}, width};
  }

  double share_at(Point at) const {
    const auto [x, y] = run();
    return ((at.x - from.x) * x + (at.y - from.y) * y) / (x * x + y * y);
  }

  double major_share_at(Point at) const {
    return is_x_major() ? (at.x - from.x) / run().x : (at.y - from.y) / run().y;
  }

  Point from_line(Point at, double share) const {
    return {at.x - from.x - share * run().x, at.y - from.y - share * run().y};
  }

  bool is_beside(Point at, double share) const {
    const auto [x, y] = from_line(at, share);
    return share >= 0 && share <= 1 && std::hypot(x, y) < width / 2.0;
  }

  bool in_rectangle(Point at) const { return is_beside(at, share_at(at)); }
  bool in_parallelogram(Point at) const { return is_beside(at, major_share_at(at)); }

  bool exits_diamond(Point centre) const {
    const auto is_inside = [&](double share) {
      const auto [x, y] = from_line(centre, std::clamp(share, 0.0, 1.0));
      return std::abs(x) + std::abs(y) < 0.5;
    };
    return is_inside(major_share_at(centre)) && !is_inside(1);
  }

  bool in_bresenham(Point centre) const {
    for (int row = 0; row < width; ++row) {
      if (moved_aside(row - (width - 1) / 2.0).exits_diamond(centre)) return true;
    }
    return false;
  }
};

TEST(Lines, may_be_rectangles_parallelograms_or_bresenhams_however_their_ends_snap) {
  Random random(3);
  const auto anywhere = [&] { return Point{random.between(1, 31), random.between(1, 31)}; };
  const auto snapped = [&](Point at) {
    const auto snap = [&](double x) { return (std::floor(x * 16) + random.below(2)) / 16; };
    return Point{snap(at.x), snap(at.y)};
  };
  for (int round = 0; round < 64; ++round) {
    Segment line{anywhere(), anywhere(), 1 + round % 8};
    if (round % 7 == 0) line.to = {line.from.x + random.between(-1, 1), line.from.y + 0.3};
    const Segment drawn{snapped(line.from), snapped(line.to), line.width};
    for (const auto way :
         {&Segment::in_rectangle, &Segment::in_parallelogram, &Segment::in_bresenham})
      ASSERT_TRUE(accepts(line.draw(), std::bind_front(way, drawn))) << round;
  }
}

TEST(Lines, may_not_be_a_pixel_off_or_too_wide_or_have_a_gap) {
  Random random(5);
  for (int round = 0; round < 24; ++round) {
    const double top = random.between(4, 8);
    Segment line{{3.3, top}, {27.6, top + random.between(5, 19)}, 1 + round % 3};
    if (round % 2) line = {{line.to.y, line.to.x}, {line.from.y, line.from.x}, line.width};
    const auto accepts_as = [&](const Segment& drawn) {
      return accepts(line.draw(), std::bind_front(&Segment::in_parallelogram, drawn));
    };
    ASSERT_TRUE(accepts_as(line));
    EXPECT_FALSE(accepts_as(line.moved_aside(1))) << round;
    EXPECT_FALSE(accepts_as(line.moved_aside(-1))) << round;
    EXPECT_FALSE(accepts_as({line.from, line.to, line.width + 2})) << round;
    EXPECT_FALSE(accepts(line.draw(), [&](Point at) {
      return line.in_parallelogram(at) && std::abs(line.major_share_at(at) - 0.5) > 0.08;
    })) << round;
  }
}

TEST(Lines, one_through_pixel_centres_is_settled_but_for_its_ends) {
  const Coverage coverage(Segment{{4.5, 9.5}, {20.5, 9.5}}.draw(), kStrokeSize);
  for (int x = 0; x < kStrokeSize.width; ++x) {
    EXPECT_EQ(coverage.allows(x, 9, false), x <= 5 || x >= 19) << x;
    EXPECT_EQ(coverage.allows(x, 9, true), x >= 3 && x <= 21) << x;
    EXPECT_FALSE(coverage.allows(x, 8, true) || coverage.allows(x, 10, true)) << x;
  }
}

TEST(Lines, depth_may_be_taken_along_the_line_or_its_major_axis_but_not_from_an_end) {
  const Segment line{{3.3, 4.1}, {27.6, 22.8}, 4};
  const Stroke stroke(*line.draw().mesh, {0, 1, 1}, Viewport::over(kStrokeSize), line.width, {});
  for (const Point at : {Point{14.5, 11.5}, Point{14.5, 14.5}}) {
    const Real depth = stroke.depth(at);
    for (const double share : {line.share_at(at), line.major_share_at(at)}) {
      EXPECT_GE(0.25 + share / 2, depth.low);
      EXPECT_LE(0.25 + share / 2, depth.high);
    }
    EXPECT_TRUE(depth.low > 0.25 && depth.high < 0.75);
  }
}

// vertexpostproc-clipping says only that they may be.
TEST(Lines, need_not_be_clipped_to_the_viewport_but_must_be_drawn_within_it) {
  // The viewport halves the mesh, which then runs from column 0 to column 32.
  Draw draw = Segment{{-16, 17}, {48, 17}}.draw();
  draw.viewport = Viewport{{8, 8, 16, 16}};
  EXPECT_TRUE(accepts(draw, [](Point at) { return at.y == 16.5 && at.x > 8 && at.x < 24; }));
  EXPECT_TRUE(accepts(draw, [](Point at) { return at.y == 16.5; }));
  EXPECT_FALSE(accepts(draw, [](Point) { return false; }));
}

// The budget of a frame file counts a line by its length.
TEST(Lines, a_rows_span_holds_what_may_be_covered_and_not_the_whole_bounding_box) {
  Random random(6);
  for (int round = 0; round < 24; ++round) {
    const Segment line{{random.between(0, 4), random.between(0, 4)},
                       {random.between(0, 32), random.between(28, 32)},
                       1 + round % 4};
    const Stroke stroke(*line.draw().mesh, {0, 1, 1}, Viewport::over(kStrokeSize), line.width, {});
    for (int y = 0; y < kStrokeSize.height; ++y) {
      const auto [first, end] = stroke.span(y);
      ASSERT_LT(end - first, 20);
      for (int i = 0; i < 4 * kStrokeSize.width; ++i) {
        const int x = i / 4;
        const Point offset = sample_position(4, i % 4);
        Choices choices;
        const bool may_cover =
            stroke.covers({x + offset.x, y + offset.y}, choices) || choices.next();
        ASSERT_TRUE(!may_cover || (x >= first && x < end)) << round << " at " << x << ", " << y;
      }
    }
  }
}

Draw point_at(Point centre, double size) {
  return {.mesh = FlatMesh(kStrokeSize, Topology::points).vertex(centre, 0.5, 0, {size})};
}

Rasteriser square_around(Point centre, double size) {
  return [=](Point at) {
    return std::max(std::abs(at.x - centre.x), std::abs(at.y - centre.y)) < size / 2;
  };
}

TEST(Points, are_squares_of_their_size_in_their_place) {
  for (const double size : {1, 2, 5, 12}) {
    const Point centre{14.3, 16.8};
    const Draw draw = point_at(centre, size);
    EXPECT_TRUE(accepts(draw, square_around({14.25, 16.8125}, size)));
    EXPECT_FALSE(accepts(draw, square_around({15.3, 16.8}, size)));
    EXPECT_FALSE(accepts(draw, square_around({14.3, 15.8}, size)));
    EXPECT_FALSE(accepts(draw, square_around(centre, size + 1)));
    EXPECT_FALSE(accepts(draw, square_around(centre, size - 1)));
  }
}

TEST(Points, only_one_whose_centre_is_outside_the_view_may_be_dropped) {
  const Rasteriser nothing = [](Point) { return false; };
  EXPECT_TRUE(accepts(point_at({-1, 9}, 8), nothing));
  EXPECT_TRUE(accepts(point_at({-1, 9}, 8), square_around({-1, 9}, 8)));
  EXPECT_FALSE(accepts(point_at({1, 9}, 8), nothing));
}

TEST(Points, are_never_culled) {
  Draw draw = point_at({9, 9}, 4);
  draw.cull = Cull::both;
  EXPECT_FALSE(Coverage(draw, kStrokeSize).allows(9, 9, false));
}

}  // namespace
}  // namespace tileproof::reference
