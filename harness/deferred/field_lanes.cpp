#include "deferred/field_lanes.h"

namespace tileproof {
namespace {

std::vector<FieldLane::Part> lane_parts(const Plan& plan, const Component& component) {
  std::vector<FieldLane::Part> parts;
  for (const Slice& slice : component.slices) {
    const int view =
        slice.attachment == kInStencil ? plan.stencil_of(*plan.passes()[0]) : view_of(slice);
    const int bits = slice.attachment == kInLighting
                         ? info(plan.format_of(view)).channels[slice.channel].bits
                         : slice.bits;
    parts.push_back({view, slice.channel, slice.shift, bits});
  }
  return parts;
}

FieldLane lane_of(const Plan& plan, const Layout& layout, const Field& field, size_t index) {
  const Component& component = field.components[index];
  const bool is_exact = field.is_integer() || field.own || field.encoding == Encoding::rgb9e5 ||
                        field.encoding == Encoding::floating;
  FieldLane lane{.field = field.name,
                 .kind = component.is_whole_channel ? LaneKind::channel
                         : is_exact                 ? LaneKind::integer
                                                    : LaneKind::packed,
                 .parts = lane_parts(plan, component)};
  const char* letters = field.is_normal()                    ? "xyzw"
                        : field.encoding == Encoding::rgb9e5 ? "rgbe"
                                                             : "rgba";
  if (field.components.size() > 1) lane.component = letters[index];
  if (field.role == Role::class_id) lane.labels = layout.classes;
  for (const auto& [selector, match] : field.when)
    lane.when.push_back({lane_parts(plan, layout.fields[selector].components[0]), match});
  return lane;
}

}  // namespace

void add_field_lanes(const DeferredFrame& frame, bool has_ambient, Frame& lowered) {
  const Layout& layout = *frame.layout;
  Checks& checks = lowered.checks;
  for (const Field& field : layout.fields) {
    if (field.lies_in(kInStencil)) continue;
    const bool before = field.is_held_after(Stage::geometry);
    const bool after = has_ambient && field.is_held_after(Stage::ambient);
    for (size_t i = 0; (before || after) && i < field.components.size(); ++i) {
      FieldLane& lane = checks.lanes.emplace_back(lane_of(lowered.plan, layout, field, i));
      if (!before) lane.from = "ambient";
      if (!after && has_ambient) lane.until = "ambient";
      if (field.lies_in(kInLighting) && !has_ambient) lane.until = lowered.plan.step_names().back();
    }
  }
  for (int each = 0; !checks.lanes.empty() && each < std::ssize(layout.attachments); ++each)
    checks.packed_views.push_back(view_of({each}));
}

}  // namespace tileproof
