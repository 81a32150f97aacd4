#include "plan/ways.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {

bool Ways::choose(std::string_view word) {
  bool is_known = false;
  for_each_kind([&]<class Kind>(std::string_view, Kind Ways::* member) {
    const std::optional<Kind> found = named<Kind>(word);
    if (found) this->*member = *found;
    is_known |= found.has_value();
  });
  return is_known;
}

std::vector<std::string> Ways::words() const {
  std::vector<std::string> all;
  for_each_kind([&]<class Kind>(std::string_view, Kind Ways::* member) {
    if (this->*member != Kind{}) all.emplace_back(name_of(this->*member));
  });
  return all;
}

bool Ways::is_indexed() const {
  using enum way::Draws;
  return draws != direct && draws != indirect && draws != counted;
}

std::vector<std::span<const std::string_view>> words_of_ways() {
  std::vector<std::span<const std::string_view>> all;
  Ways::for_each_kind(
      [&]<class Kind>(std::string_view, Kind Ways::*) { all.push_back(names_of(Kind{})); });
  return all;
}

std::vector<std::string> tidy_ways(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (Ways().choose(word)) continue;
    std::vector<std::string> known;
    for (const auto kind : words_of_ways()) known.insert(known.end(), kind.begin() + 1, kind.end());
    throw BadInput(text("'{:.80}' is no way of recording; there are {}", word, joined(known)));
  }
  std::vector<std::string> tidy;
  for (const auto kind : words_of_ways()) {
    std::optional<size_t> chosen;
    for (const std::string& word : words) {
      const std::optional<size_t> position = position_of(word, kind);
      if (position && chosen && position != chosen)
        throw BadInput(text("a frame cannot be both {} and {}", kind[*chosen], kind[*position]));
      if (position) chosen = position;
    }
    if (chosen) tidy.emplace_back(kind[*chosen]);
  }
  return tidy;
}

}  // namespace tileproof
