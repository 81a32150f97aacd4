#include "base/names.h"

#include "base/text.h"

namespace tileproof {

std::vector<std::string_view> split_at_commas(std::string_view list) {
  std::vector<std::string_view> names;
  for (size_t start = 0; (start = list.find_first_not_of(", ", start)) != list.npos;) {
    names.push_back(list.substr(start, list.find_first_of(", ", start) - start));
    start += names.back().size();
  }
  return names;
}

std::optional<size_t> position_of(std::string_view name, std::span<const std::string_view> names) {
  const std::string wanted = lower_case(name);
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].size() == name.size() && lower_case(names[i]) == wanted) return i;
  }
  return std::nullopt;
}

}  // namespace tileproof
