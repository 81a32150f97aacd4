#include "export/checks_text.h"

#include "base/text.h"
#include "export/ranks.h"

namespace tileproof::exporting {
namespace {

// The ranks of the carrier's codes that stand for a code in the range.
std::array<int64_t, 2> carried_range(const Channel& channel, const Channel& carrier,
                                     std::array<int64_t, 2> range) {
  if (carrier.numeric == channel.numeric && (!channel.is_float() || carrier.bits == channel.bits))
    return range;
  const auto first_from = [&](int64_t rank) {
    int64_t first = lowest_rank(channel) < 0 ? lowest_rank(carrier) : 0;
    for (int64_t end = highest_rank(carrier) + 1; first < end;) {
      const int64_t middle = first + (end - first) / 2;
      const bool is_below =
          channel.rank(channel.encode(carrier.decode(code_of_rank(carrier, middle)))) < rank;
      (is_below ? first : end) = middle + is_below;
    }
    return first;
  };
  std::array carried{first_from(range[0]), first_from(range[1] + 1) - 1};
  // A value beyond the format's would round to its last code too, but no texel has it.
  if (!channel.is_float()) carried[1] = std::min(carried[1], carrier.rank(carrier.encode(1)));
  if (channel.numeric == Numeric::snorm)
    carried[0] = std::max(carried[0], carrier.rank(carrier.encode(-1)));
  return carried;
}

std::string decoder_of(const Channel& channel) {
  if (channel.is_float()) return channel.bits == 32 ? "as_float32" : "as_small_float";
  return channel.numeric == Numeric::snorm ? "as_snorm" : "as_unsigned";
}

std::string bound_text(const Channel& channel, int64_t rank) {
  if (!channel.is_float()) return text("{}", rank);
  return float_literal(static_cast<float>(channel.decode(code_of_rank(channel, rank))));
}

// A transfer leaves the top byte of 24-bit depth undefined, and threads may fill a buffer in any
// order.
bool is_repeatable(const Plane& plane, const ExpectedImage& image, const FormatInfo& layout) {
  return plane.buffer == kUnused && layout.channels[0].bits != 24 &&
         std::ranges::none_of(image.states, [&](const TexelState& state) {
           return state.undefined & all_ones(layout.channel_count);
         });
}

}  // namespace

void CheckWriter::add_rows(const std::string& address, const gpu::FetchedRows& fetched,
                           Listing& to) const {
  const Plane plane = plan_.planes()[fetched.plane];
  const FormatInfo& layout = fetched.layout;
  const std::string name = plan_.name_of_plane(fetched.plane);
  const std::vector<Lane> lanes = channels_of(plan_, fetched.plane);
  for (int c = 0; c < layout.channel_count; ++c) {
    const Channel& carrier = layout.channels[c];
    const Channel& channel = lanes[c].channel;
    // A float from a shader is taken back to its code, where that is simple and safe.
    const bool is_rounded = carrier.bits == 32 && carrier.is_float() &&
                            channel.numeric == Numeric::unorm && channel.bits <= 16;
    const Channel& shown = is_rounded ? channel : carrier;
    std::vector<std::string> all;
    for (const Area& area : areas_) {
      const Rect own =
          overlap_of(area.pixels, {0, fetched.first_row, plane.size.width, fetched.rows});
      if (area.plane != fetched.plane || area.channel != c || own.width == 0) continue;
      const auto [low, high] = carried_range(channel, shown, area.range);
      all.push_back(text("{{{}, {}, {}, {}, {}, {}, {}, {}}}", own.x, own.y, own.width, own.height,
                         area.first_sample, area.samples, bound_text(shown, low),
                         bound_text(shown, high)));
    }
    if (all.empty()) continue;
    const std::string read_back =
        to.constant("Plane", snake_case(name) + "_plane", "",
                    text("{{{}, {}, {}, {}, {}}}", address, fetched.first_row, plane.size.width,
                         plane.samples, layout.bytes));
    const bool is_carried = shown.numeric != channel.numeric;
    to.add(text("check_channel({}, {}, {}, {}, {}, {{{}}});",
                string_literal(lanes[c].name + (is_carried ? " as a shader reads it" : "")),
                read_back, carrier.offset, carrier.bits,
                is_rounded ? text("as_unorm_code<{}>", channel.bits) : decoder_of(carrier),
                joined(all)));
  }
  if (!compares_tries_ || !is_repeatable(plane, allowed_.planes[fetched.plane], layout)) return;
  const std::string first = to.new_name("first_try");
  to.add(text("static std::vector<uint8_t> {};", first));
  to.add(text("check_repeatable({}, {}, {}, {});", string_literal(name), address,
              Size{plane.size.width, fetched.rows}.pixels() * plane.samples * layout.bytes, first));
}

void CheckWriter::add_counts(const std::string& address,
                             const std::vector<gpu::FetchedCount>& counts, Listing& to) const {
  const gpu::FetchedCount& first = counts[0];
  const SampleCount& range = allowed_.counts[first.query];
  std::vector<std::string> offsets;
  for (const gpu::FetchedCount& each : counts) offsets.push_back(text("{}", each.offset));
  to.add(text("check_count<uint{}_t>({}, {}, {{{}}}, {}, {});", 8 * first.bytes,
              string_literal(
                  name_of_count(plan_.queries[first.query], static_cast<QueryRoute>(first.route))),
              address, joined(offsets), range.least,
              range.most == kNoCount - 1 ? "1e30" : text("{}", range.most)));
}

}  // namespace tileproof::exporting
