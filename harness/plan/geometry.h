#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace tileproof {

using Vec3 = std::array<double, 3>;
using Vec4 = std::array<double, 4>;

struct Size {
  int width = 0;
  int height = 0;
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
  bool operator==(const Rect&) const = default;
};

constexpr Rect whole(Size size) { return {0, 0, size.width, size.height}; }

// Bulky data that is cheap to copy and still compares by value.
template <class T>
class Shared {
 public:
  Shared(T value = {}) : value_(std::make_shared<const T>(std::move(value))) {}
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  bool operator==(const Shared& other) const { return value_ == other.value_ || **this == *other; }

 private:
  std::shared_ptr<const T> value_;
};

struct Vertex {
  std::array<float, 3> position{};
  std::array<float, 3> normal{};
  uint32_t material = 0;
  bool operator==(const Vertex&) const = default;
};

using Matrix = std::array<float, 16>;  // Column by column.
inline constexpr Matrix kIdentity{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

// A triangle list. It must stay between the near and far planes: the reference does not clip.
struct Mesh {
  std::vector<Vertex> vertices;
  Matrix transform = kIdentity;
  bool unorm16_positions = false;  // Positions are then multiples of 1/65535 in [0, 1].
  bool operator==(const Mesh&) const = default;
};

Vec3 normalized(const Vec3& vector);
double degrees_between(const Vec3& a, const Vec3& b);
// Direction `index` of `count`, spread evenly over the sphere by the golden angle.
Vec3 even_direction(size_t index, size_t count);

// The integer hash behind every pattern and seeded choice. Changing it renames every seed.
constexpr uint32_t scramble(uint32_t x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bU;
  x = (x ^ (x >> 16)) * 0x45d9f3bU;
  return x ^ (x >> 16);
}

// The same numbers on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(uint32_t seed) : state_(scramble(seed + 1)) {}
  uint32_t next() { return scramble(state_ += 0x9e3779b1U); }
  int below(size_t limit) { return static_cast<int>(next() % limit); }
  double between(double low, double high) { return low + (high - low) * (next() / 4294967296.0); }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  uint32_t state_;
};

}  // namespace tileproof
