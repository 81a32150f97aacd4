#pragma once

#include <string>
#include <vector>

#include "base/names.h"

namespace tileproof::tree {

TILEPROOF_ENUM(Kind, nothing, boolean, sint, uint, real, array, structure, texture, attachment)

struct Type {
  Kind kind = Kind::nothing;
  uint8_t rows = 1;
  uint8_t columns = 1;
  uint8_t bits = 32;
  uint32_t length = 0;        // Of an array. With 0 it runs to the end of its buffer.
  std::vector<Type> members;  // An array has one, and so has an image: its texel.

  // A scalar, a vector or a matrix.
  bool is_basic() const { return kind >= Kind::boolean && kind <= Kind::real; }
  bool is_scalar() const { return is_basic() && rows == 1; }
  bool is_matrix() const { return columns > 1; }
  bool is_integer() const { return kind == Kind::sint || kind == Kind::uint; }
  bool is_image() const { return kind == Kind::texture || kind == Kind::attachment; }
  bool holds_shorts() const;
  // In scalars. An image counts as one.
  size_t size() const { return is_basic() ? size_t{rows} * columns : size_of_others(); }

  // What an index chooses among: rows, columns, elements or members.
  uint32_t part_count() const;
  Type part(uint32_t index) const;
  size_t scalars_before(uint32_t index) const;

  Type scalar() const { return {kind, 1, 1, bits}; }
  Type with_rows(int count) const { return {kind, static_cast<uint8_t>(count), 1, bits}; }
  Type with_kind(Kind other) const {
    return {other, rows, columns, other == Kind::boolean ? uint8_t{32} : bits};
  }
  Type with_bits(int width) const { return {kind, rows, columns, static_cast<uint8_t>(width)}; }

  bool operator==(const Type&) const = default;

 private:
  size_t size_of_others() const;
};

inline Type boolean(int rows = 1) { return Type{Kind::boolean}.with_rows(rows); }
inline Type sint(int rows = 1) { return Type{Kind::sint}.with_rows(rows); }
inline Type uint(int rows = 1) { return Type{Kind::uint}.with_rows(rows); }
inline Type real(int rows = 1) { return Type{Kind::real}.with_rows(rows); }
inline Type matrix(int columns, int rows) {
  return {Kind::real, static_cast<uint8_t>(rows), static_cast<uint8_t>(columns)};
}
Type array_of(const Type& element, uint32_t length = 0);
Type structure(std::vector<Type> members);

// As GLSL spells it, such as "u16vec3" or "mat2x3[4]".
std::string spelling_of(const Type& type);
// The type of each of its scalars, in order.
std::vector<Type> scalars_of(const Type& type);

// How a block lies in memory.
struct BlockLayout {
  bool is_std140 = false;  // Or else std430.
  bool is_row_major = false;

  // All in bytes.
  uint32_t stride_of(const Type& array) const;
  uint32_t matrix_stride_of(const Type& matrix) const;
  std::vector<uint32_t> offsets_in(const Type& structure) const;
  // Of each scalar. An array with no length has as many elements as fit before `end`.
  std::vector<uint32_t> places_in(const Type& block, size_t end) const;

 private:
  uint32_t alignment_of(const Type& type) const;
  uint32_t bytes_in(const Type& type) const;
  void add_places(const Type& type, uint32_t start, size_t end, std::vector<uint32_t>& all) const;
};

// For each scalar of a varying, four times its location plus its component.
std::vector<uint32_t> slots_of(const Type& type, uint32_t location, uint32_t component);

}  // namespace tileproof::tree
