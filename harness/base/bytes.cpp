#include "base/bytes.h"

#include <stb_image.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/text.h"

// stb_image_write defines it, and its header does not declare it.
extern "C" unsigned char* stbi_zlib_compress(unsigned char* data, int size, int* out_size,
                                             int quality);

namespace tileproof {
namespace {

constexpr std::string_view kBase64Letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

uint64_t digest(Bytes bytes, uint64_t seed) {
  const auto absorb = [&](uint64_t word) {
    seed = std::rotl(seed ^ word, 29) * 0x9e3779b97f4a7c15ULL + 1;
  };
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    absorb(word);
  }
  for (; at < bytes.size(); ++at) absorb(bytes[at]);
  return seed;
}

std::string in_hex(uint64_t digest) { return text("{:016x}", digest); }

uint32_t crc32(Bytes bytes) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ (table[i] & 1) * 0xedb88320U;
    }
    return table;
  }();
  uint32_t crc = ~0U;
  for (const uint8_t byte : bytes) crc = (crc >> 8) ^ kTable[(crc ^ byte) & 255];
  return ~crc;
}

std::string to_base64(Bytes bytes) {
  std::string letters;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(bytes.size() - at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= uint32_t{bytes[at + i]} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) {
      letters += i <= count ? kBase64Letters[(bits >> (18 - 6 * i)) & 63] : '=';
    }
  }
  return letters;
}

std::optional<std::vector<uint8_t>> from_base64(std::string_view letters) {
  std::vector<uint8_t> bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char letter : letters.substr(0, letters.find_last_not_of('=') + 1)) {
    const size_t value = kBase64Letters.find(letter);
    if (value == kBase64Letters.npos) return std::nullopt;
    bits = (bits << 6) | static_cast<uint32_t>(value);
    count += 6;
    if (count >= 8) bytes.push_back(static_cast<uint8_t>(bits >> (count -= 8)));
  }
  return bytes;
}

std::vector<uint8_t> deflated(Bytes bytes) {
  constexpr int kQuickest = 5;
  int size = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> packed(
      stbi_zlib_compress(const_cast<uint8_t*>(bytes.data()), static_cast<int>(bytes.size()), &size,
                         kQuickest),
      std::free);
  if (!packed) throw std::bad_alloc();
  return {packed.get(), packed.get() + size};
}

std::optional<std::vector<uint8_t>> inflated(Bytes bytes, size_t size) {
  std::vector<uint8_t> whole(size);
  const int count = stbi_zlib_decode_buffer(
      reinterpret_cast<char*>(whole.data()), static_cast<int>(size),
      reinterpret_cast<const char*>(bytes.data()), static_cast<int>(bytes.size()));
  if (count != static_cast<int>(size)) return std::nullopt;
  return whole;
}

}  // namespace tileproof
