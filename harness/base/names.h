#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace tileproof {

std::vector<std::string_view> split_at_commas(std::string_view list);
// In any letter case.
std::optional<size_t> position_of(std::string_view name, std::span<const std::string_view> names);

// An enumeration whose enumerators are also the words that files and messages use for it.
#define TILEPROOF_ENUM(Name, ...)                                                     \
  enum class Name : uint8_t { __VA_ARGS__ };                                          \
  inline std::span<const std::string_view> names_of(Name) {                           \
    static const std::vector<std::string_view> names = split_at_commas(#__VA_ARGS__); \
    return names;                                                                     \
  }

template <class Enum>
concept NamedEnum = requires(Enum value) { names_of(value); };

template <NamedEnum Enum>
std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<size_t>(value)];
}

template <NamedEnum Enum>
std::optional<Enum> named(std::string_view name) {
  const std::optional<size_t> position = position_of(name, names_of(Enum{}));
  return position ? std::optional(static_cast<Enum>(*position)) : std::nullopt;
}

template <NamedEnum Enum>
std::vector<Enum> every() {
  std::vector<Enum> all(names_of(Enum{}).size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Enum>(i);
  return all;
}

}  // namespace tileproof
