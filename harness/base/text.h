#pragma once

#include <fmt/core.h>

#include <string>

namespace tileproof {

std::string render_text(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, compiled once: the runner links no libfmt, and other files need only its core.
template <class... Arguments>
std::string text(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return render_text(pattern, fmt::make_format_args(arguments...));
}

// 65536 as "65,536".
std::string with_commas(std::size_t number);

std::string lower_case(std::string_view words);

template <class Words>
std::string joined(const Words& words, std::string_view separator = ", ") {
  std::string all;
  for (bool is_first = true; const auto& word : words) {
    if (!is_first) all += separator;
    all += word;
    is_first = false;
  }
  return all;
}

}  // namespace tileproof
