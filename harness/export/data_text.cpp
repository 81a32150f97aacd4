#include "export/data_text.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace tileproof::exporting {
namespace {

// In words. Anything shorter reads better where it is.
constexpr size_t kLeastRepeat = 16;

class HostWriter {
 public:
  HostWriter(const std::string& base, size_t offset, std::string_view bytes, Listing& to)
      : base_(base), offset_(offset), bytes_(bytes), words_(words_in(bytes)), to_(to) {}

  void run() {
    const auto first = static_cast<uint8_t>(bytes_[0]);
    const size_t other = bytes_.find_first_not_of(bytes_[0]);
    const bool is_filled =
        other == bytes_.npos || bytes_.find_first_not_of('\0', other) == bytes_.npos;
    to_.add(text("std::memset({}, {:#x}, {});", address(0), is_filled ? first : 0,
                 is_filled ? std::min(other, bytes_.size()) : bytes_.size()));
    if (is_filled && first != 0 && other != bytes_.npos)
      to_.add(text("std::memset({}, 0, {});", address_text(base_, offset_ + other),
                   bytes_.size() - other));
    if (is_filled) return;
    size_t literals = 0;
    for (size_t at = 0; at < words_.size();) {
      const auto [period, count] = repeat_at(at);
      if (count < kLeastRepeat) {
        ++at;
        continue;
      }
      put(literals, at);
      if (period) to_.add(text("repeat({}, {}, {});", address(at), 4 * count, 4 * period));
      literals = at += count;
    }
    put(literals, words_.size());
  }

 private:
  std::string address(size_t word) const { return address_text(base_, offset_ + 4 * word); }

  // How far back the same words lie, and how many. Zeros are there already, and have no period.
  std::pair<size_t, size_t> repeat_at(size_t at) {
    const auto rest = std::span(words_).subspan(at);
    const size_t zeros =
        std::ranges::find_if(rest, [](uint32_t word) { return word; }) - rest.begin();
    if (zeros >= kLeastRepeat || rest.size() < kLeastRepeat) return {0, zeros};
    std::pair<size_t, size_t> best;
    const auto [earlier, is_new] = seen_.try_emplace(bytes_.substr(4 * at, 4 * kLeastRepeat), at);
    if (is_new) return best;
    const size_t period = at - earlier->second;
    while (best.second < rest.size() && rest[best.second] == words_[at + best.second - period])
      ++best.second;
    return {period, best.second};
  }

  void put(size_t first, size_t end) {
    while (end > first && words_[end - 1] == 0) --end;
    if (end == first) return;
    to_.add(text("put({}, {{{}}});", address(first),
                 word_list(std::span(words_).subspan(first, end - first))));
  }

  const std::string& base_;
  size_t offset_;
  std::string_view bytes_;
  std::vector<uint32_t> words_;
  Listing& to_;
  std::unordered_map<std::string_view, size_t> seen_;  // Where each run of words first began.
};

}  // namespace

std::string address_text(const std::string& base, size_t offset) {
  return offset ? text("{} + {}", base, offset) : base;
}

void add_host_write(const std::string& base, size_t offset, std::string_view bytes, Listing& to) {
  if (!bytes.empty()) HostWriter(base, offset, bytes, to).run();
}

}  // namespace tileproof::exporting
