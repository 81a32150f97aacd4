#include "export/cpp_text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/text.h"

namespace tileproof::exporting {
namespace {

constexpr size_t kColumns = 140;

bool is_printable(char letter) { return letter >= ' ' && letter <= '~'; }

bool looks_like_a_float(uint32_t word) {
  const float size = std::abs(std::bit_cast<float>(word));
  return size > 1e-6F && size < 1e6F;
}

// A place where a line may end, within so many brackets.
struct Gap {
  size_t at;
  int depth;
};

std::vector<Gap> gaps_in(const std::string& statement) {
  std::vector<Gap> gaps;
  int depth = 0;
  bool is_quoted = false;
  for (size_t at = 0; at + 1 < statement.size(); ++at) {
    const char letter = statement[at];
    is_quoted ^= letter == '"';
    if (is_quoted) continue;
    depth += (letter == '{' || letter == '(') - (letter == '}' || letter == ')');
    const size_t next = at + 1 + (statement[at + 1] == ' ');
    if (letter == ',' || (letter == '{' && gaps.empty())) gaps.push_back({next, depth});
    if (letter == '|') gaps.push_back({next, depth + 1});
  }
  gaps.push_back({statement.size(), -1});
  return gaps;
}

}  // namespace

std::string string_literal(std::string_view words) {
  std::string literal = "\"";
  for (const char letter : words) {
    const bool is_plain = is_printable(letter) && !std::strchr("\"\\?@", letter);
    literal += is_plain ? std::string(1, letter) : text("\\{:03o}", static_cast<uint8_t>(letter));
  }
  return literal + '"';
}

std::string comment_text(std::string_view words) {
  std::string plain(words);
  std::ranges::replace_if(
      plain, [](char letter) { return !is_printable(letter) || std::strchr("\\?@", letter); }, '_');
  return plain;
}

std::string snake_case(std::string_view words) {
  constexpr size_t kLongest = 48;
  if (words.starts_with("Vk")) words.remove_prefix(2);
  std::string name;
  char last = 'A';
  for (const char letter : words) {
    const auto is_between = [](char each, char first, char end) {
      return each >= first && each <= end;
    };
    const bool is_capital = is_between(letter, 'A', 'Z');
    const bool is_kept = is_capital || is_between(letter, 'a', 'z') ||
                         (is_between(letter, '0', '9') && !name.empty());
    if ((!is_kept || (is_capital && is_between(last, 'a', 'z'))) && !name.empty() &&
        name.back() != '_') {
      name += '_';
    }
    if (is_kept) name += letter;
    last = letter;
  }
  name = lower_case(name.substr(0, kLongest));
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "some" : name;
}

std::string float_literal(float number) {
  if (!std::isfinite(number))
    return text("std::bit_cast<float>({:#x}u)", std::bit_cast<uint32_t>(number));
  const std::string digits = text("{}", number);
  return digits + (digits.find_first_of(".e") == digits.npos ? ".0f" : "f");
}

std::vector<uint32_t> words_in(std::string_view bytes) {
  std::vector<uint32_t> words((bytes.size() + 3) / 4);
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

std::string word_list(std::span<const uint32_t> words) {
  constexpr uint32_t kLeastInHex = 1 << 20;
  const auto large =
      std::ranges::count_if(words, [](uint32_t word) { return word >= kLeastInHex; });
  const bool has_floats = 3 * std::ranges::count_if(words, looks_like_a_float) >= 2 * large;
  std::vector<std::string> all;
  for (const uint32_t word : words) {
    all.push_back(has_floats && looks_like_a_float(word) ? float_literal(std::bit_cast<float>(word))
                  : word < kLeastInHex                   ? text("{}", word)
                                                         : text("{:#x}", word));
  }
  return joined(all);
}

// A short item stays whole, and a structure in an array starts a line.
void Listing::add(const std::string& statement) {
  constexpr size_t kShort = 56;
  const std::string margin(2 * depth_ + 4, ' ');
  const std::vector<Gap> gaps = gaps_in(statement);
  std::string line = margin.substr(4) + statement.substr(0, gaps[0].at);
  for (auto gap = gaps.begin(); gap + 1 != gaps.end(); ++gap) {
    const auto end = std::find_if(gap + 1, gaps.end(),
                                  [&](const Gap& later) { return later.depth <= gap->depth; });
    const size_t piece = (gap + 1)->at - gap->at;
    const size_t item = end->at - gap->at;
    const bool follows_its_like = statement[gap->at] == '{' && line.ends_with("}, ");
    if (line.size() + (item <= kShort || follows_its_like ? item : piece) > kColumns) {
      text_ += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
      line = margin;
    }
    line += statement.substr(gap->at, piece);
  }
  text_ += line + '\n';
}

void Listing::add_heading(std::string_view words) {
  text_ += text("{:{}}// {}\n", "", 2 * depth_, comment_text(words));
}

std::string Listing::new_name(const std::string& stem) {
  const int uses = ++uses_of_names_[stem];
  return uses == 1 ? stem : new_name(text("{}_{}", stem, uses));
}

std::string Listing::constant(std::string_view type, const std::string& stem,
                              std::string_view extent, const std::string& initializer) {
  std::string& name = constants_[text("{}{}{}", type, extent, initializer)];
  if (!name.empty()) return name;
  name = new_name(stem);
  add(text("const {} {}{}{};", type, name, extent, initializer));
  return name;
}

}  // namespace tileproof::exporting
