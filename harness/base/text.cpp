#define FMT_HEADER_ONLY
#include "base/text.h"

#include <fmt/format.h>

namespace tileproof {

std::string render_text(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

std::string with_commas(std::size_t number) { return fmt::format("{}", fmt::group_digits(number)); }

}  // namespace tileproof
