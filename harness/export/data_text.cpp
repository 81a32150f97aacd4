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
    const size_t alike = std::min(bytes_.find_first_not_of(bytes_[0]), bytes_.size());
    if (bytes_.find_first_not_of('\0', alike) == bytes_.npos) {
      fill(0, bytes_[0], alike);
      return fill(alike, 0, bytes_.size() - alike);
    }
    fill(0, 0, bytes_.size());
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

  void fill(size_t at, char byte, size_t count) {
    if (count > 0)
      to_.add(text("std::memset({}, {:#x}, {});", address_text(base_, offset_ + at),
                   static_cast<uint8_t>(byte), count));
  }

  void put(size_t first, size_t end) {
    while (end > first && words_[end - 1] == 0) --end;
    if (end == first) return;
    const std::string_view own = bytes_.substr(4 * first, 4 * (end - first));
    if (own.find_first_not_of(own[0]) == own.npos) return fill(4 * first, own[0], own.size());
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
