#include "program/tree/type.h"

#include <algorithm>

#include "base/text.h"

namespace tileproof::tree {
namespace {

uint32_t rounded_up(uint32_t bytes, uint32_t unit) { return (bytes + unit - 1) / unit * unit; }

void add_slots(const Type& type, uint32_t& location, uint32_t component,
               std::vector<uint32_t>& slots) {
  if (type.is_basic() && !type.is_matrix()) {
    for (uint32_t row = 0; row < type.rows; ++row) slots.push_back(4 * location + component + row);
    ++location;
    return;
  }
  for (uint32_t i = 0; i < type.part_count(); ++i)
    add_slots(type.part(i), location, component, slots);
}

}  // namespace

size_t Type::size_of_others() const {
  if (kind == Kind::array) return length * members[0].size();
  return kind == Kind::structure ? scalars_before(part_count()) : is_image();
}

bool Type::holds_shorts() const {
  return is_basic() ? bits == 16 : std::ranges::any_of(members, &Type::holds_shorts);
}

uint32_t Type::part_count() const {
  if (is_basic()) return is_matrix() ? columns : is_scalar() ? 0 : rows;
  return kind == Kind::structure ? static_cast<uint32_t>(members.size()) : length;
}

Type Type::part(uint32_t index) const {
  if (is_basic()) return is_matrix() ? with_rows(rows) : scalar();
  return members.at(kind == Kind::structure ? index : 0);
}

size_t Type::scalars_before(uint32_t index) const {
  if (is_basic()) return size_t{index} * (is_matrix() ? rows : 1);
  if (kind == Kind::array) return index * members[0].size();
  size_t count = 0;
  for (uint32_t i = 0; i < index; ++i) count += members[i].size();
  return count;
}

Type array_of(const Type& element, uint32_t length) {
  return {.kind = Kind::array, .length = length, .members = {element}};
}

Type structure(std::vector<Type> members) {
  return {.kind = Kind::structure, .members = std::move(members)};
}

std::string spelling_of(const Type& type) {
  if (type.kind == Kind::array) {
    return text("{}[{}]", spelling_of(type.members[0]), type.length ? text("{}", type.length) : "");
  }
  if (type.kind == Kind::structure) {
    std::vector<std::string> members;
    for (const Type& member : type.members) members.push_back(spelling_of(member));
    return text("{{{}}}", joined(members));
  }
  if (!type.is_basic()) return std::string(name_of(type.kind));
  static constexpr const char* kScalars[]{"", "bool", "int", "uint", "float"};
  const std::string_view scalar = kScalars[static_cast<int>(type.kind)];
  if (type.is_scalar()) return text("{}{}", scalar, type.bits == 16 ? "16_t" : "");
  const std::string prefix = type.bits == 16           ? text("{}16", scalar[0])
                             : type.kind == Kind::real ? ""
                                                       : text("{}", scalar[0]);
  return type.is_matrix() ? text("{}mat{}x{}", prefix, type.columns, type.rows)
                          : text("{}vec{}", prefix, type.rows);
}

std::vector<Type> scalars_of(const Type& type) {
  std::vector<Type> all(type.is_basic() ? type.size() : 0, type.scalar());
  for (uint32_t i = 0; !type.is_basic() && i < type.part_count(); ++i)
    std::ranges::copy(scalars_of(type.part(i)), std::back_inserter(all));
  return all;
}

uint32_t BlockLayout::alignment_of(const Type& type) const {
  if (type.is_matrix()) return matrix_stride_of(type);
  if (type.is_basic()) return type.bits / 8U * (type.rows == 3 ? 4 : type.rows);
  uint32_t most = is_std140 ? 16 : 1;
  for (const Type& member : type.members) most = std::max(most, alignment_of(member));
  return most;
}

uint32_t BlockLayout::bytes_in(const Type& type) const {
  if (type.is_matrix()) return matrix_stride_of(type) * (is_row_major ? type.rows : type.columns);
  if (type.is_basic()) return type.bits / 8U * type.rows;
  if (type.kind == Kind::array) return type.length * stride_of(type);
  return rounded_up(offsets_in(type).back() + bytes_in(type.members.back()), alignment_of(type));
}

uint32_t BlockLayout::stride_of(const Type& array) const {
  return rounded_up(bytes_in(array.members[0]), alignment_of(array));
}

uint32_t BlockLayout::matrix_stride_of(const Type& matrix) const {
  return alignment_of(array_of(matrix.with_rows(is_row_major ? matrix.columns : matrix.rows)));
}

std::vector<uint32_t> BlockLayout::offsets_in(const Type& structure) const {
  std::vector<uint32_t> offsets;
  uint32_t end = 0;
  for (const Type& member : structure.members) {
    end = offsets.emplace_back(rounded_up(end, alignment_of(member))) + bytes_in(member);
  }
  return offsets;
}

void BlockLayout::add_places(const Type& type, uint32_t start, size_t end,
                             std::vector<uint32_t>& all) const {
  if (type.is_basic()) {
    uint32_t down = type.bits / 8;
    uint32_t across = type.is_matrix() ? matrix_stride_of(type) : 0;
    if (type.is_matrix() && is_row_major) std::swap(down, across);
    for (uint32_t i = 0; i < type.size(); ++i)
      all.push_back(start + i / type.rows * across + i % type.rows * down);
  } else if (type.kind == Kind::structure) {
    const std::vector<uint32_t> offsets = offsets_in(type);
    for (size_t i = 0; i < offsets.size(); ++i)
      add_places(type.members[i], start + offsets[i], end, all);
  } else {
    std::vector<uint32_t> in_element;
    add_places(type.members[0], start, end, in_element);
    const uint32_t stride = stride_of(type);
    const size_t count = type.length ? type.length : (end - std::min<size_t>(start, end)) / stride;
    for (uint32_t i = 0; i < count; ++i) {
      for (const uint32_t place : in_element) all.push_back(place + i * stride);
    }
  }
}

std::vector<uint32_t> BlockLayout::places_in(const Type& block, size_t end) const {
  std::vector<uint32_t> all;
  add_places(block, 0, end, all);
  return all;
}

std::vector<uint32_t> slots_of(const Type& type, uint32_t location, uint32_t component) {
  std::vector<uint32_t> slots;
  add_slots(type, location, component, slots);
  return slots;
}

}  // namespace tileproof::tree
