#include "judge/lanes.h"

#include <algorithm>
#include <list>

#include "base/text.h"

namespace tileproof {
namespace {

void add_field(const Layout& layout, const Field& field, std::vector<Lane>& lanes) {
  for (size_t i = 0; i < field.components.size(); ++i) {
    const Component& component = field.components[i];
    Lane lane{.name = field.name,
              .kind = field.is_integer() ? Lane::Kind::integer : Lane::Kind::packed,
              .channel = {Numeric::uint, 0, component.bits},
              .field = field.name};
    if (field.components.size() > 1)
      lane.name += text(".{}", (field.is_normal() ? "xyz" : "rgba")[i]);
    if (component.is_whole_channel) {
      lane.kind = Lane::Kind::channel;
      lane.channel = layout.channel_of(component.slices[0]);
    }
    if (field.role == Role::class_id) lane.labels = layout.classes;
    for (const Slice& slice : component.slices) {
      lane.parts.push_back({slice.slot(), slice.channel, slice.shift, slice.bits});
    }
    lanes.push_back(std::move(lane));
  }
}

}  // namespace

double Lane::number(uint32_t code) const {
  return channel.is_float() ? channel.decode(code) : static_cast<double>(channel.rank(code));
}

std::string Lane::describe(uint32_t code) const {
  if (code < labels.size()) return text("{} ({})", code, labels[code]);
  return channel.is_float() ? text("{:.7g}", number(code)) : text("{}", channel.rank(code));
}

std::vector<Lane> channel_lanes(const std::string& name, Format format, int image) {
  std::vector<Lane> lanes;
  for (int c = 0; c < info(format).channel_count; ++c) {
    const Channel& channel = info(format).channels[c];
    static constexpr std::array kColours{"red", "green", "blue", "alpha"};
    lanes.push_back({.name = is_color(format) ? text("{} {}", name, kColours[c]) : name,
                     .parts = {{image, c, 0, channel.bits}},
                     .channel = channel});
  }
  return lanes;
}

std::vector<Lane> lanes_of(const Plan& plan, Stage stage) {
  std::vector<Lane> lanes;
  if (plan.layout) {
    for (const Field& field : plan.layout->fields) {
      if (field.is_held_after(stage)) add_field(*plan.layout, field, lanes);
    }
    // Stable, like std::stable_sort, which Clang warns of in GCC 12's library.
    std::list<Lane> by_kind(lanes.begin(), lanes.end());
    by_kind.sort([](const Lane& a, const Lane& b) { return a.kind < b.kind; });
    lanes.assign(by_kind.begin(), by_kind.end());
  }
  // The first attachment is computed from the others, so a fault in them explains one in it.
  for (int n = 1; n <= plan.attachment_count(); ++n) {
    const int i = n % plan.attachment_count();
    if (plan.layout && i > 0 && i < plan.color_count()) continue;
    std::ranges::move(channel_lanes(plan.attachments[i].name, plan.attachments[i].format, i),
                      std::back_inserter(lanes));
  }
  return lanes;
}

std::vector<Lane> lanes_in(std::vector<Lane> lanes, int image) {
  std::erase_if(lanes, [&](const Lane& lane) {
    return std::ranges::any_of(lane.parts, [&](const auto& part) { return part.image != image; });
  });
  for (Lane& lane : lanes) {
    for (Lane::Part& part : lane.parts) part.image = 0;
  }
  return lanes;
}

}  // namespace tileproof
