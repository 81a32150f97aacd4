#include "plan/geometry.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tileproof {

bool Rect::contains(const Rect& other) const {
  return other.width > 0 && other.height > 0 && contains(other.x, other.y) &&
         other.width <= x + width - other.x && other.height <= y + height - other.y;
}

Rect overlap_of(Rect a, Rect b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const int width = std::min(a.x + a.width, b.x + b.width) - x;
  const int height = std::min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? Rect{x, y, width, height} : Rect{};
}

Vec3 normalized(const Vec3& vector) {
  const auto [x, y, z] = vector;
  const double length = std::sqrt(x * x + y * y + z * z);
  return {x / length, y / length, z / length};
}

double degrees_between(const Vec3& a, const Vec3& b) {
  const double cross =
      std::hypot(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
  return std::atan2(cross, a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) * 180 / std::numbers::pi;
}

Vec3 even_direction(size_t index, size_t count) {
  const auto i = static_cast<double>(index);
  const double z = 1 - (2 * i + 1) / static_cast<double>(count);
  const double radius = std::sqrt(1 - z * z);
  const double angle = i * std::numbers::pi * (3 - std::sqrt(5.0));
  return {radius * std::cos(angle), radius * std::sin(angle), z};
}

}  // namespace tileproof
