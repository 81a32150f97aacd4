#pragma once

#include <array>
#include <cstddef>

namespace tileproof {

using Vec3 = std::array<double, 3>;
using Vec4 = std::array<double, 4>;

struct Point {
  double x = 0;
  double y = 0;
};

struct Size {
  int width = 0;
  int height = 0;

  size_t pixels() const { return static_cast<size_t>(width) * height; }
  bool operator==(const Size&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool contains(int px, int py) const {
    return px >= x && py >= y && px < x + width && py < y + height;
  }
  // False for an empty one.
  bool contains(const Rect& other) const;
  bool operator==(const Rect&) const = default;
};

constexpr Rect whole(Size size) { return {0, 0, size.width, size.height}; }

// All zero if they do not meet.
Rect overlap_of(Rect a, Rect b);

Vec3 normalized(const Vec3& vector);
double degrees_between(const Vec3& a, const Vec3& b);
// Direction `index` of `count`, spread evenly over the sphere by the golden angle.
Vec3 even_direction(size_t index, size_t count);

}  // namespace tileproof
