#include "judge/lanes.h"

#include <algorithm>

#include "base/text.h"

namespace tileproof {
namespace {

// The frame's own, and again in each view that is like one of theirs.
std::vector<FieldLane> field_lanes(const Checks& checks) {
  std::vector<FieldLane> all = checks.lanes;
  for (const Likeness& likeness : checks.likenesses) {
    const auto is_elsewhere = [&](const FieldLane::Part& part) {
      return part.view != likeness.original;
    };
    for (const FieldLane& lane : checks.lanes) {
      if (std::ranges::any_of(lane.parts, is_elsewhere)) continue;
      for (FieldLane::Part& part : all.emplace_back(lane).parts) part.view = likeness.view;
    }
  }
  return all;
}

// Empty unless all of them lie within the planes.
std::vector<Lane::Part> parts_within(const Plan& plan, const std::vector<FieldLane::Part>& parts,
                                     std::span<const int> planes) {
  std::vector<Lane::Part> within;
  for (const auto [view, channel, shift, bits] : parts) {
    const auto found = std::ranges::find(planes, plan.plane_of(view));
    if (found == planes.end()) return {};
    within.push_back({static_cast<int>(found - planes.begin()), channel, shift, bits});
  }
  return within;
}

void add_lane(const Plan& plan, const FieldLane& from, std::span<const int> planes,
              std::vector<Lane>& lanes) {
  Lane lane{.name = from.component.empty() ? from.field : text("{}.{}", from.field, from.component),
            .kind = from.kind,
            .parts = parts_within(plan, from.parts, planes),
            .channel = {Numeric::uint},
            .whole = from.field,
            .is_field = true,
            .labels = from.labels};
  if (lane.parts.empty()) return;
  for (const auto [view, channel, shift, bits] : from.parts) {
    lane.channel.bits += bits;
    if (from.kind == LaneKind::channel) lane.channel = info(plan.format_of(view)).channels[channel];
  }
  // Work that leaves a condition's bits out only moves texels, whatever they hold.
  for (const auto& [parts, match] : from.when) {
    Lane::Condition condition{parts_within(plan, parts, planes), match};
    if (!condition.parts.empty()) lane.when.push_back(std::move(condition));
  }
  lanes.push_back(std::move(lane));
}

bool has_only_fields(const Plan& plan, const Checks& checks, int plane) {
  std::vector<int> views = checks.packed_views;
  for (const auto [view, original] : checks.likenesses) {
    if (std::ranges::count(checks.packed_views, original)) views.push_back(view);
  }
  return std::ranges::any_of(views, [&](int view) { return plan.plane_of(view) == plane; });
}

}  // namespace

double Lane::number(uint32_t code) const {
  return channel.is_float() ? channel.decode(code) : static_cast<double>(channel.rank(code));
}

std::string Lane::describe(uint32_t code) const {
  if (code < labels.size()) return text("{} ({})", code, labels[code]);
  return channel.is_float() ? text("{:.7g}", number(code)) : text("{}", channel.rank(code));
}

void add_channels(const std::string& name, Format format, int image, std::vector<Lane>& lanes) {
  constexpr std::array kColours{"red", "green", "blue", "alpha"};
  for (int c = 0; c < info(format).channel_count; ++c) {
    const Channel& channel = info(format).channels[c];
    lanes.push_back({.name = is_color(format) ? text("{} {}", name, kColours[c]) : name,
                     .parts = {{image, c, 0, channel.bits}},
                     .channel = channel,
                     .whole = name});
  }
}

std::vector<Lane> lanes_of(const Plan& plan, const Checks& checks, std::span<const int> planes,
                           const std::string& step) {
  const std::vector<std::string> steps = plan.step_names();
  const auto has_run = [&](const std::string& name) {
    return std::ranges::find(steps, name) <= std::ranges::find(steps, step);
  };
  std::vector<Lane> lanes;
  const std::vector<FieldLane> fields = field_lanes(checks);
  for (const LaneKind kind : {LaneKind::integer, LaneKind::packed, LaneKind::channel}) {
    for (const FieldLane& lane : fields) {
      const bool is_held =
          (lane.from.empty() || has_run(lane.from)) && (lane.until.empty() || !has_run(lane.until));
      if (lane.kind == kind && is_held) add_lane(plan, lane, planes, lanes);
    }
  }
  const std::vector<Plane> all = plan.planes();
  // The first attachment is computed from the others, so a fault in them explains one in it.
  for (size_t n = 1; n <= planes.size(); ++n) {
    const auto image = static_cast<int>(n % planes.size());
    if (has_only_fields(plan, checks, planes[image])) continue;
    add_channels(plan.name_of_plane(planes[image]), all[planes[image]].format, image, lanes);
  }
  return lanes;
}

std::vector<Lane> lanes_of_field(const Plan& plan, const Checks& checks,
                                 std::span<const int> planes, const std::string& field) {
  std::vector<Lane> lanes;
  for (const FieldLane& lane : checks.lanes) {
    if (lane.field == field) add_lane(plan, lane, planes, lanes);
  }
  return lanes;
}

std::vector<uint8_t> packed_channels(const Plan& plan, const Checks& checks) {
  std::vector<uint8_t> channels(plan.planes().size());
  for (const FieldLane& lane : field_lanes(checks)) {
    if (lane.kind == LaneKind::channel) continue;
    for (const FieldLane::Part& part : lane.parts)
      channels[plan.plane_of(part.view)] |= 1 << part.channel;
  }
  return channels;
}

}  // namespace tileproof
