#include "reference/raster.h"

#include <bit>

namespace tileproof::reference {
namespace {

// Clipping cancels terms that may be 64 times as large as what is left.
constexpr double kClippingError = 64 * kPositionError;

uint64_t key_of(Point from, Point to) {
  uint64_t key = 1;
  for (const double part : {from.x, from.y, to.x, to.y}) {
    key = std::rotl(key ^ std::bit_cast<uint64_t>(part + 0.0), 23) * 0x9e3779b97f4a7c15ULL + 1;
  }
  return key;
}

}  // namespace

Point sample_position(int samples, int sample) {
  // In sixteenths, for 1, 2, 4 and 8 samples in turn.
  static constexpr Point kPositions[]{{8, 8},  {12, 12}, {4, 4}, {6, 2},   {14, 6},
                                      {2, 10}, {10, 14}, {9, 5}, {7, 11},  {13, 9},
                                      {5, 3},  {3, 13},  {1, 7}, {11, 15}, {15, 1}};
  const Point position = kPositions[samples - 1 + sample];
  return {position.x / 16, position.y / 16};
}

Triangle::Triangle(const Facet& facet, Size viewport, Doubts doubts, bool may_be_clipped)
    : normals_(facet.normals),
      leverage_(facet.leverage),
      may_be_clipped_(may_be_clipped),
      sample_slack_(doubts.samples_lie_anywhere ? 0.5 : 0) {
  const std::optional<Size>& copied_over = doubts.copied_over;
  std::array<Point, 3> corners;
  for (int v = 0; v < 3; ++v) {
    const Projected& corner = facet.corners[v];
    inverse_w_[v] = corner.inverse_w;
    depths_[v] = corner.depth;
    corners[v] = corner.at;
    // Clipping makes new vertices, which snap.
    if (corner.is_on_grid && !copied_over && !may_be_clipped) continue;
    const Size drawn = copied_over.value_or(viewport);
    // A copy's position was rounded once more.
    const double error = (may_be_clipped || facet.is_piece ? kClippingError : kPositionError) +
                         (copied_over ? kSingleUlp : 0);
    slack_ = kSubpixel + error * std::max(drawn.width, drawn.height);
  }

  const auto [p, q, r] = corners;
  const double clockwise = twice_the_area(p, q, r);
  area_ = std::abs(clockwise);
  is_clockwise_ = clockwise > 0;
  box_.min = {std::min({p.x, q.x, r.x}) - slack_, std::min({p.y, q.y, r.y}) - slack_};
  box_.max = {std::max({p.x, q.x, r.x}) + slack_, std::max({p.y, q.y, r.y}) + slack_};
  for (int v = 0; v < 3; ++v) {
    Point from = corners[(v + 1) % 3];
    Point to = corners[(v + 2) % 3];
    if (std::pair(to.x, to.y) < std::pair(from.x, from.y)) std::swap(from, to);
    Edge& edge = edges_[v];
    edge.a = from.y - to.y;
    edge.b = to.x - from.x;
    edge.c = -(edge.a * from.x + edge.b * from.y);
    edge.reach = slack_ * (std::abs(edge.a) + std::abs(edge.b));
    edge.open = (slack_ + sample_slack_) * (std::abs(edge.a) + std::abs(edge.b));
    edge.key = key_of(from, to);
    edge.inside_is_positive = edge.a * corners[v].x + edge.b * corners[v].y + edge.c > 0;
  }
}

std::pair<int, int> Triangle::span(int row) const {
  double left = box_.min.x;
  double right = box_.max.x;
  for (const Edge& edge : edges_) {
    const double sign = edge.inside_is_positive ? 1 : -1;
    const double slope = sign * edge.a;
    const double best = sign * (edge.b * row + edge.c) + std::max(sign * edge.b, 0.0) + edge.reach;
    if (slope > 0) left = std::max(left, -best / slope);
    if (slope < 0) right = std::min(right, -best / slope);
  }
  if (left > right) return {0, 0};
  return {static_cast<int>(std::max(left, 0.0)), static_cast<int>(right + 1)};
}

bool Triangle::covers(Point sample, Choices& choices) const {
  if (sample.x + sample_slack_ < box_.min.x || sample.x - sample_slack_ > box_.max.x ||
      sample.y + sample_slack_ < box_.min.y || sample.y - sample_slack_ > box_.max.y) {
    return false;
  }
  Vec3 sides{};
  for (int i = 0; i < 3; ++i) {
    const Edge& edge = edges_[i];
    sides[i] = edge.a * sample.x + edge.b * sample.y + edge.c;
    if ((edge.inside_is_positive ? sides[i] : -sides[i]) < -edge.open) return false;
  }
  // A sample exactly on an edge is open too: Vulkan has no top-left rule.
  for (int i = 0; i < 3; ++i) {
    const Edge& edge = edges_[i];
    if (std::abs(sides[i]) <= edge.open &&
        choices.choose(sides[i] >= 0, edge.key) != edge.inside_is_positive) {
      return false;
    }
  }
  if (!may_be_clipped_) return true;
  const Real share = depth(sample);
  if (share.high < 0 || share.low > 1) return false;
  if (share.low >= 0 && share.high <= 1) return true;
  return choices.choose(share.value >= 0 && share.value <= 1,
                        edges_[0].key ^ edges_[1].key ^ edges_[2].key);
}

Real Triangle::interpolate(Point at, const Vec3& values, bool perspective) const {
  const double rounding = kInterpolationError *
                          std::max({std::abs(values[0]), std::abs(values[1]), std::abs(values[2])});
  if (values[0] == values[1] && values[1] == values[2]) return {values[0], rounding, kSingleUlp};

  Vec3 scales{};
  double sum = 0;
  double total = 0;
  double outside = 0;  // 1 inside the triangle, more where a pixel's centre is extrapolated.
  double levered = 0;
  double shiftiness = 0;
  for (int i = 0; i < 3; ++i) {
    const Edge& edge = edges_[i];
    const double to_weight = (edge.inside_is_positive ? 1 : -1) / area_;
    const double weight = (edge.a * at.x + edge.b * at.y + edge.c) * to_weight;
    const double correction = perspective ? inverse_w_[i] : 1;
    scales[i] = to_weight * correction;
    sum += weight * correction * values[i];
    total += weight * correction;
    outside += std::abs(weight);
    levered += std::abs(weight) * leverage_[i];
    shiftiness += edge.reach / area_;
  }
  const double value = sum / total;

  // Snapping the vertices is the same as moving the point, by the slack times its weights in the
  // snapped triangle.
  const bool may_be_inside = outside <= 1 + 2 * shiftiness;
  const double weights = shiftiness < 0.5 ? levered / (1 - shiftiness)
                         : may_be_inside  ? 2 * levered
                                          : kUnbounded;
  const double shift = slack_ == 0 ? 0 : slack_ * weights;
  Point slope;
  Point total_slope;
  for (int i = 0; i < 3; ++i) {
    slope.x += edges_[i].a * scales[i] * (values[i] - value);
    slope.y += edges_[i].b * scales[i] * (values[i] - value);
    total_slope.x += edges_[i].a * scales[i];
    total_slope.y += edges_[i].b * scales[i];
  }
  const double least_total = total - shift * (std::abs(total_slope.x) + std::abs(total_slope.y));
  const double error =
      least_total > 0 ? shift * (std::abs(slope.x) + std::abs(slope.y)) / least_total : kUnbounded;
  return {value, error + rounding * outside, kSingleUlp};
}

Real Triangle::near(Point at, double reach, const Vec3& values, bool perspective) const {
  Real range = interpolate(at, values, perspective);
  for (int corner = 0; reach > 0 && corner < 4; ++corner) {
    const Real there =
        interpolate({at.x + (corner % 2 ? reach : -reach), at.y + (corner / 2 ? reach : -reach)},
                    values, perspective);
    range = Real::between(range.value, std::min(range.low, there.low),
                          std::max(range.high, there.high), range.ulp);
  }
  return range;
}

Real Triangle::depth(Point sample) const { return near(sample, sample_slack_, depths_, false); }

Real Triangle::varying(Point at, double reach, bool is_inside, const Real3& values,
                       bool perspective, double ulp) const {
  Real range = near(at, reach, {values[0].value, values[1].value, values[2].value}, perspective);
  const Real least = min(min(values[0], values[1]), values[2]);
  const Real most = max(max(values[0], values[1]), values[2]);
  const double largest = std::max(least.magnitude(), most.magnitude());
  double doubt = 0;
  for (int i = 0; i < 3; ++i) {
    // Each value may be rounded, and so may its product and two sums.
    const double own = values[i].high - values[i].low + 4 * ulp * largest;
    Vec3 alone{};
    alone[i] = 1;
    if (own != 0) doubt += own * near(at, reach, alone, perspective).magnitude();
  }
  if (is_inside) {
    const double step = (range.high - range.low) * kSubpixel + kInterpolationError * largest;
    range.low = std::max(range.low, least.low - step);
    range.high = std::min(range.high, most.high + step);
  }
  return range.widened(doubt);
}

// Either the gradient's length or its larger part may be used (primsrast-depth-bias-computation).
Real Triangle::depth_slope() const {
  const double here = depth(box_.min).value;
  const double across = std::abs(depth({box_.min.x + 1, box_.min.y}).value - here);
  const double down = std::abs(depth({box_.min.x, box_.min.y + 1}).value - here);
  const double length = std::hypot(across, down);
  return Real::between(length, std::max(across, down), length, kSingleUlp)
      .widened(kInterpolationError);
}

Real3 Triangle::normal(Point at) const {
  Real3 result;
  for (int c = 0; c < 3; ++c) {
    result[c] = interpolate(at, {normals_[0][c], normals_[1][c], normals_[2][c]}, true);
  }
  return result;
}

}  // namespace tileproof::reference
