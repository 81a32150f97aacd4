#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tileproof {

using Bytes = std::span<const uint8_t>;

template <class Container>
Bytes bytes_of(const Container& items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof(*items.data())};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Tells contents apart; it is no defence against forgery. Frame files store it, so it is for good.
uint64_t digest(Bytes bytes, uint64_t seed = 0);
std::string in_hex(uint64_t digest);
uint32_t crc32(Bytes bytes);

std::string to_base64(Bytes bytes);
std::optional<std::vector<uint8_t>> from_base64(std::string_view letters);

// In zlib's format.
std::vector<uint8_t> deflated(Bytes bytes);
// Nothing unless it gives exactly `size` bytes.
std::optional<std::vector<uint8_t>> inflated(Bytes bytes, size_t size);

}  // namespace tileproof
