#define FMT_HEADER_ONLY
#include "base/text.h"

#include <fmt/format.h>

namespace tileproof {

std::string render_text(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string with_commas(std::size_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string lower_case(std::string_view words) {
  std::string lower(words);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  return lower;
}

}  // namespace tileproof
