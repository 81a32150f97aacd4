#include "export/ranges.h"

#include "export/ranks.h"

namespace tileproof::exporting {

void widen(const Channel& channel, int64_t by, TexelRange& range, int c) {
  const int64_t low = channel.rank(range.low[c]);
  const int64_t high = channel.rank(range.high[c]);
  range.low[c] = code_of_rank(channel, std::min(low, std::max(low - by, lowest_rank(channel))));
  range.high[c] = code_of_rank(channel, std::max(high, std::min(high + by, highest_rank(channel))));
}

// It may be any code, though it is not undefined: what does not depend on it is still known.
static void leave_open(ExpectedImage& image, size_t texel) {
  constexpr int64_t kEveryCode = int64_t{1} << 33;
  const FormatInfo& format = info(image.ideal.format);
  TexelRange range = image.range(texel);
  for (int c = 0; c < format.channel_count; ++c) widen(format.channels[c], kEveryCode, range, c);
  image.set(texel, range);
}

void take_in(const FormatInfo& format, const TexelRange& other, TexelRange& range) {
  for (int c = 0; c < format.channel_count; ++c) {
    const auto rank = [&](uint32_t code) { return format.channels[c].rank(code); };
    range.low[c] = std::ranges::min(range.low[c], other.low[c], {}, rank);
    range.high[c] = std::ranges::max(range.high[c], other.high[c], {}, rank);
  }
  range.state.undefined |= other.state.undefined;
}

std::vector<ExpectedImage> without_alternatives(const Expected& expected) {
  std::vector<ExpectedImage> images = expected.images;
  for (size_t i = 0; i < images.size(); ++i) {
    const FormatInfo& format = info(images[i].ideal.format);
    for (const auto& [texel, outcomes] : expected.alternatives) {
      TexelRange range = images[i].range(texel);
      for (const Expected::Outcome& outcome : outcomes) take_in(format, outcome[i], range);
      images[i].set(texel, range);
      if (outcomes.empty()) leave_open(images[i], texel);
    }
  }
  return images;
}

// A program need not give its least and its most for the ends of its inputs' ranges. So a result
// that moved with them gets as much room again, and one that jumped may be anything. The texel
// of a texture that made it jump may reach the pixels around it too.
void allow_for_what_was_not_tried(const ExpectedImage& likeliest, bool has_textures,
                                  ExpectedImage& image) {
  std::vector<size_t> jumped;
  const FormatInfo& format = info(image.ideal.format);
  for (size_t texel = 0; texel < image.states.size(); ++texel) {
    TexelRange range = image.range(texel);
    const TexelRange first = likeliest.range(texel);
    if (range.state.origin == Origin::kept) continue;
    for (int c = 0; c < format.channel_count; ++c) {
      const Channel& channel = format.channels[c];
      const int64_t moved = std::max(channel.rank(first.low[c]) - channel.rank(range.low[c]),
                                     channel.rank(range.high[c]) - channel.rank(first.high[c]));
      const int64_t near = format.is_integer()  ? 0
                           : channel.is_float() ? channel.rank(channel.encode(1.125)) -
                                                      channel.rank(channel.encode(1))
                                                : all_ones(channel.bits) / 16;
      widen(channel, moved, range, c);
      if (moved > near && (jumped.empty() || jumped.back() != texel)) jumped.push_back(texel);
    }
    image.set(texel, range);
  }
  const int reach = has_textures ? 1 : 0;
  for (const size_t texel : jumped) {
    const auto pixel = static_cast<int>(texel / image.ideal.samples);
    const int width = image.ideal.size.width;
    for (int down = -reach; down <= reach; ++down) {
      for (int right = -reach; right <= reach; ++right) {
        leave_open(image, image.ideal.clamped_index(pixel % width + right, pixel / width + down) +
                              texel % image.ideal.samples);
      }
    }
  }
}

}  // namespace tileproof::exporting
