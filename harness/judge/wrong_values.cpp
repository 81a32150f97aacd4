#include "judge/wrong_values.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.h"

namespace tileproof {
namespace {

// A page unpacks one block to show a pixel, and leaves out whole blocks to save room.
constexpr size_t kValuesInBlock = 16384;

// Zigzag, then seven bits to a byte from the lowest: Protocol Buffers' sint64.
void append_varint(int64_t number, std::vector<uint8_t>& bytes) {
  uint64_t bits = (static_cast<uint64_t>(number) << 1) ^ static_cast<uint64_t>(number >> 63);
  for (; bits >= 128; bits >>= 7) bytes.push_back(static_cast<uint8_t>(bits | 128));
  bytes.push_back(static_cast<uint8_t>(bits));
}

WrongValues::Lane described(const Lane& lane) {
  WrongValues::Lane result{lane.name, lane.labels};
  if (!lane.channel.is_float()) return result;
  const int sign_bits = lane.channel.numeric == Numeric::sfloat ? 1 : 0;
  result.exponent_bits = lane.channel.bits == 32 ? 8 : 5;
  result.mantissa_bits = lane.channel.bits - result.exponent_bits - sign_bits;
  return result;
}

}  // namespace

int64_t WrongValue::excess(const Channel& channel) const {
  const auto rank = [&](int64_t each) {
    return channel.rank(static_cast<uint32_t>(each) & all_ones(channel.bits));
  };
  return std::max(rank(low) - rank(actual), rank(actual) - rank(high));
}

int64_t logged(const Channel& channel, uint32_t code) {
  const bool is_negative = channel.numeric == Numeric::snorm && code >> (channel.bits - 1) != 0;
  return int64_t{code} - (is_negative ? int64_t{1} << channel.bits : 0);
}

void WrongValueLog::add(std::span<const WrongValue> values) {
  const auto leading = std::ranges::min_element(values, {}, &WrongValue::is_legal_rounding);
  for (const WrongValue& value : values) {
    (&value == &*leading ? leading_ : others_).add({value, values.size()});
  }
}

WrongValues WrongValueLog::finish(std::span<const Lane> lanes, int samples,
                                  std::span<const WrongValue> named) {
  Tier of_named{SIZE_MAX};
  for (const WrongValue& value : named) of_named.add({value, named.size()});
  WrongValues wrong{.samples = samples};
  std::ranges::transform(lanes, std::back_inserter(wrong.lanes), described);
  for (Tier* tier : {&of_named, &leading_, &others_}) {
    tier->pack();
    std::ranges::move(tier->blocks, std::back_inserter(wrong.blocks));
  }
  return wrong;
}

void WrongValueLog::Tier::add(const Entry& entry) {
  if (room == 0) return;
  pending.push_back(entry);
  if (pending.size() == kValuesInBlock) pack();
}

// By column and as differences, because most columns are then long runs of one byte.
void WrongValueLog::Tier::pack() {
  if (pending.empty()) return;
  WrongValues::Block block{pending.front().value.pixel, pending.back().value.pixel};
  std::array<std::vector<uint8_t>, 8> columns;
  std::vector<int64_t> last_low;
  size_t last_pixel = block.first_pixel;
  for (const auto& [value, values_at_pixel] : pending) {
    if (value.lane >= std::ssize(last_low)) last_low.resize(value.lane + 1);
    const std::array<int64_t, 8> row{
        static_cast<int64_t>(value.pixel - std::exchange(last_pixel, value.pixel)),
        static_cast<int64_t>(values_at_pixel),
        value.sample,
        value.lane,
        (value.is_legal_rounding ? 1 : 0) + (value.has_other_outcomes ? 2 : 0),
        value.low - std::exchange(last_low[value.lane], value.low),
        value.high - value.low,
        value.actual - value.low};
    for (size_t i = 0; i < row.size(); ++i) append_varint(row[i], columns[i]);
  }
  pending.clear();
  std::vector<uint8_t> bytes;
  for (const auto& column : columns) bytes.insert(bytes.end(), column.begin(), column.end());
  block.size = bytes.size();
  block.data = to_base64(deflated(bytes));
  if (block.data.size() > room) {
    room = 0;
    return;
  }
  room -= block.data.size();
  blocks.push_back(std::move(block));
}

}  // namespace tileproof
