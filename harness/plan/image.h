#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "plan/format.h"
#include "plan/geometry.h"

namespace tileproof {

using Codes = std::array<uint32_t, 4>;

// One plane's texels on the host, as Vulkan stores them, row by row, with a pixel's samples side by
// side.
struct Image {
  Format format = Format::R8_UNORM;
  Size size;
  int samples = 1;
  std::vector<uint8_t> bytes;  // Empty for a plane that was not kept.

  Image() = default;
  Image(Format texel_format, Size extent, int sample_count = 1)
      : format(texel_format),
        size(extent),
        samples(sample_count),
        bytes(texel_count() * info(format).bytes) {}

  bool empty() const { return bytes.empty(); }
  size_t texel_count() const { return static_cast<size_t>(size.width) * size.height * samples; }
  size_t index(int x, int y, int sample = 0) const {
    return (static_cast<size_t>(y) * size.width + x) * samples + sample;
  }

  size_t clamped_index(int x, int y) const {
    return index(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1));
  }

  Codes codes(size_t texel) const {
    const FormatInfo& layout = info(format);
    const uint8_t* own = &bytes[texel * layout.bytes];
    if (layout.bytes == sizeof(Codes)) return load<Codes>(own);
    const uint64_t word = layout.bytes == 4   ? load<uint32_t>(own)
                          : layout.bytes == 8 ? load<uint64_t>(own)
                          : layout.bytes == 2 ? load<uint16_t>(own)
                                              : *own;
    const auto code = [&](int c) {
      return static_cast<uint32_t>(word >> layout.channels[c].offset) & layout.masks[c];
    };
    return {code(0), code(1), code(2), code(3)};
  }

  void set_codes(size_t texel, const Codes& values) {
    const FormatInfo& layout = info(format);
    uint8_t* own = &bytes[texel * layout.bytes];
    if (layout.bytes == sizeof(Codes)) return save(values, own);
    const auto placed = [&](int c) {
      return uint64_t{values[c] & layout.masks[c]} << layout.channels[c].offset;
    };
    const uint64_t word = placed(0) | placed(1) | placed(2) | placed(3);
    if (layout.bytes == 4) return save(static_cast<uint32_t>(word), own);
    if (layout.bytes == 8) return save(word, own);
    layout.bytes == 2 ? save(static_cast<uint16_t>(word), own)
                      : save(static_cast<uint8_t>(word), own);
  }

  void fill(const Codes& values);

  // What a shader would read: missing channels are 0, and missing alpha 1.
  Vec4 values(size_t texel) const;
  void set_values(size_t texel, const Vec4& values);

  bool operator==(const Image&) const = default;

 private:
  template <class Word>
  static Word load(const uint8_t* from) {
    Word word;
    std::memcpy(&word, from, sizeof word);
    return word;
  }

  template <class Word>
  static void save(const Word& word, uint8_t* to) {
    std::memcpy(to, &word, sizeof word);
  }
};

}  // namespace tileproof
