#include "plan/file/bulk.h"

#include "base/text.h"

namespace tileproof::frame_file {
namespace {

constexpr size_t kMostUnpackedBytes = size_t{128} << 20;

struct PackedRows {
  uint32_t count = 0;
  uint32_t checksum = 0;
  std::vector<uint8_t> data;
};

// The same byte of neighbouring rows is much alike, so a table compresses far better by columns.
std::vector<uint8_t> transposed(Bytes table, size_t columns) {
  std::vector<uint8_t> result(table.size());
  const size_t rows = columns == 0 ? 0 : table.size() / columns;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      result[column * rows + row] = table[row * columns + column];
    }
  }
  return result;
}

}  // namespace

void transfer_base64(Archive& archive, std::vector<uint8_t>& bytes) {
  std::string letters = archive.is_writing() ? to_base64(bytes) : "";
  archive.string(letters);
  if (!archive.is_reading()) return;
  std::optional<std::vector<uint8_t>> decoded = from_base64(letters);
  if (!decoded) archive.refuse("it is not base64");
  bytes = std::move(*decoded);
}

std::vector<uint8_t> Bulk::exchange(Bytes written, size_t row_bytes) {
  PackedRows rows;
  if (archive_.is_writing()) {
    rows.data = deflated(transposed(written, row_bytes));
    rows.count = static_cast<uint32_t>(written.size() / row_bytes);
    rows.checksum = crc32(rows.data);
  }
  archive_.object("packed_rows", rows, [](Members<PackedRows> members) {
    members.required("count", &PackedRows::count);
    members.required("crc32", &PackedRows::checksum, "Of the bytes of `deflated`.");
    members.required("deflated", &PackedRows::data,
                     "Base64 of a zlib stream: the first byte of each row, then the second, and so "
                     "on. Numbers are little-endian.",
                     transfer_base64);
  });
  if (!archive_.is_reading()) return {};
  const size_t size = rows.count * row_bytes;
  bytes_read_ += size;
  if (bytes_read_ > kMostUnpackedBytes) {
    archive_.refuse(
        text("the file unpacks to more than the limit of {} MiB", kMostUnpackedBytes >> 20));
  }
  const auto columns = crc32(rows.data) == rows.checksum ? inflated(rows.data, size) : std::nullopt;
  if (!columns) archive_.refuse("its packed rows are damaged");
  return transposed(*columns, rows.count);
}

}  // namespace tileproof::frame_file
