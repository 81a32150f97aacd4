#include "reference/stroke.h"

namespace tileproof::reference {

Stroke::Stroke(const Mesh& mesh, Corners vertices, const Viewport& viewport, int breadth,
               Doubts doubts)
    : ends_{mesh.project(vertices[0], viewport), mesh.project(vertices[1], viewport)},
      normals_{mesh.vertices[vertices[0]].normal, mesh.vertices[vertices[1]].normal},
      viewport_(viewport.area),
      is_point_(mesh.topology == Topology::points),
      half_breadth_(breadth / 2.0) {
  const Point from = ends_[0].at;
  const Point to = ends_[1].at;
  length_ = std::hypot(to.x - from.x, to.y - from.y);
  // A line's ends snap along both axes, and so do the corners that are made from them.
  const double snap = kSubpixel + kPositionError * std::max(viewport_.width, viewport_.height);
  slack_ = (is_point_ ? 1 : 3) * snap + (doubts.samples_lie_anywhere ? 1 : 0) +
           (doubts.lines_may_stray && !is_point_ ? 2 : 0);
  const double reach = half_breadth_ + slack_ + (is_point_ ? 0 : 2);
  box_.min = {std::min(from.x, to.x) - reach, std::min(from.y, to.y) - reach};
  box_.max = {std::max(from.x, to.x) + reach, std::max(from.y, to.y) + reach};
}

std::pair<int, int> Stroke::span(int row) const {
  const Point from = ends_[0].at;
  const Point to = ends_[1].at;
  double left = box_.min.x;
  double right = box_.max.x;
  if (length_ >= slack_ && from.y != to.y) {
    const double slope = (to.x - from.x) / (to.y - from.y);
    const double middle = from.x + slope * (row + 0.5 - from.y);
    const double reach =
        std::abs(slope) / 2 + (half_breadth_ + slack_) * length_ / std::abs(to.y - from.y);
    left = std::clamp(middle - reach, box_.min.x, box_.max.x);
    right = std::clamp(middle + reach, box_.min.x, box_.max.x);
  }
  return {static_cast<int>(std::max(left, 0.0)), static_cast<int>(right + 1)};
}

double Stroke::margin_in_viewport(Point at) const {
  return std::min({at.x - viewport_.x, viewport_.x + viewport_.width - at.x, at.y - viewport_.y,
                   viewport_.y + viewport_.height - at.y});
}

double Stroke::distance_along(Point at) const {
  const Point from = ends_[0].at;
  const Point to = ends_[1].at;
  return ((at.x - from.x) * (to.x - from.x) + (at.y - from.y) * (to.y - from.y)) / length_;
}

// One whose centre is outside the viewport may be dropped whole (VkPointClippingBehavior).
Stroke::Margins Stroke::point_margins(Point sample) const {
  const Point centre = ends_[0].at;
  const double inside =
      half_breadth_ - std::max(std::abs(sample.x - centre.x), std::abs(sample.y - centre.y));
  return {std::min({inside, margin_in_viewport(centre), margin_in_viewport(sample)}), inside};
}

Stroke::Margins Stroke::line_margins(Point sample) const {
  const Point from = ends_[0].at;
  const Point to = ends_[1].at;
  const Point centre{std::floor(sample.x) + 0.5, std::floor(sample.y) + 0.5};
  if (length_ < slack_) return {-kUnbounded, 0};
  const auto aside = [&](Point at) { return std::abs(twice_the_area(from, to, at)); };
  const double along = distance_along(sample);
  const double rectangle =
      std::min({half_breadth_ - aside(sample) / length_, along, length_ - along});
  Margins margins{rectangle, rectangle};
  for (const auto major : {&Point::x, &Point::y}) {
    const double run = std::abs(to.*major - from.*major);
    // Snapping can change which axis is the major one.
    const double other_run = std::sqrt(std::max(length_ * length_ - run * run, 0.0));
    if (run == 0 || run < other_run - slack_) continue;
    const auto [first, last] = std::minmax(from.*major, to.*major);
    // Bresenham's may take every sample for the centre, and ends within a pixel either way.
    for (const Point at : {sample, centre}) {
      const double across = half_breadth_ - aside(at) / run;
      const double lengthwise = std::min(at.*major - first, last - at.*major);
      margins.least = std::min({margins.least, across, lengthwise - 1});
      margins.most = std::max(margins.most, std::min(across, lengthwise + 1));
    }
  }
  // Clipping moves an end to the viewport's edge, and may take a wide line's fragments beyond it.
  const bool is_clipped = std::min(margin_in_viewport(from), margin_in_viewport(to)) < slack_;
  const double near_edge = is_clipped ? 2 * half_breadth_ + 1 : 0;
  margins.least = std::min(margins.least, margin_in_viewport(sample) - near_edge);
  return margins;
}

bool Stroke::covers(Point sample, Choices& choices) const {
  const auto [least, most] = is_point_ ? point_margins(sample) : line_margins(sample);
  if (most < -slack_) return false;
  return least > slack_ || choices.choose(least + most > 0);
}

// The ways differ in where along the line they take a fragment's values.
Real Stroke::depth(Point sample) const {
  const double from = ends_[0].depth;
  const double to = ends_[1].depth;
  const double rounding = kInterpolationError * std::max(from, to);
  if (from == to || length_ < slack_) return {from, std::abs(to - from) + rounding, kSingleUlp};
  const double slope = (to - from) / length_;
  return {from + slope * distance_along(sample),
          std::abs(slope) * (2 * half_breadth_ + 2 + slack_) + rounding, kSingleUlp};
}

Real3 Stroke::normal(Point /*at*/) const {
  Real3 result;
  for (int c = 0; c < 3; ++c) {
    const double from = normals_[0][c];
    result[c] = from == normals_[1][c]
                    ? Real(from, kInterpolationError * std::abs(from), kSingleUlp)
                    : Real::unbounded(from, kSingleUlp);
  }
  return result;
}

}  // namespace tileproof::reference
