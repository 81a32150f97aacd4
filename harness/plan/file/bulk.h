#pragma once

#include <cstring>

#include "base/archive.h"
#include "base/bytes.h"

namespace tileproof::frame_file {

// Long lists, which nobody edits by hand, are stored compressed.
class Bulk {
 public:
  explicit Bulk(Archive& archive) : archive_(archive) {}

  // Either form is read, whatever its length.
  template <class Row, class Codec = ByType>
  void rows(std::vector<Row>& items, Codec codec = {}) {
    constexpr size_t kLongestPlainList = 384;
    archive_.untagged(
        items.size() > kLongestPlainList, 2,
        [](Archive::Kind kind) { return kind == Archive::Kind::object; },
        [&](size_t is_packed) { is_packed ? packed(items) : list_of(codec)(archive_, items); });
  }

  template <class Row>
  void packed(std::vector<Row>& items, size_t row_bytes = sizeof(Row)) {
    const std::vector<uint8_t> read = exchange(bytes_of(items), row_bytes);
    if (!archive_.is_reading()) return;
    items.resize(read.size() / sizeof(Row));
    if (!read.empty()) std::memcpy(static_cast<void*>(items.data()), read.data(), read.size());
  }

 private:
  // Writes these bytes, or returns those that it reads.
  std::vector<uint8_t> exchange(Bytes written, size_t row_bytes);

  Archive& archive_;
  size_t bytes_read_ = 0;
};

// Bytes as a base64 string.
void transfer_base64(Archive& archive, std::vector<uint8_t>& bytes);

}  // namespace tileproof::frame_file
