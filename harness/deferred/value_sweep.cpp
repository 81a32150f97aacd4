#include "deferred/value_sweep.h"

#include <cmath>

#include "base/random.h"
#include "plan/shapes.h"

namespace tileproof {
namespace {

// Fields with no more values than this run through them all beside each value of the others.
constexpr size_t kCycle = 8;
constexpr size_t kSeededValues = 256;

// What RelaxedPrecision promises to hold, with room for a sum.
constexpr double kLargestRelaxed = 8192;
// Of the cells of scene_of_cells.
constexpr double kCellDepth = 0.5;

std::vector<double> integers_for(int bits) {
  std::vector<double> values;
  for (uint32_t value = 0; bits <= 16 && value <= all_ones(bits); ++value) values.push_back(value);
  Random random(bits);
  for (int bit = 0; bits > 16 && bit <= bits; ++bit) {
    values.insert(values.end(), {double(all_ones(bit)), double(all_ones(bits) - all_ones(bit))});
    for (int i = 0; i < 8; ++i) values.push_back(random.next() & all_ones(bits));
  }
  return values;
}

std::vector<double> shares_for(const Field& field) {
  const Component& component = field.components[0];
  const int bits = component.bits - (field.is_signed && !component.is_whole_channel);
  std::vector<double> values{0, 1, -1, -0.01, 1.01, 2};
  const double top = field.is_signed ? 2.0 * all_ones(bits) : all_ones(bits);
  Random random(component.bits);
  for (size_t i = 0; i < std::min<double>(top, kSeededValues); ++i) {
    const double code = component.bits <= 8 ? i : std::fmod(random.next(), top);
    values.push_back(code / top);
    if (component.is_whole_channel) continue;
    // The half step itself may go either way; a little to each side of it may not.
    for (const double step : {0.4, 0.5, 0.6}) values.push_back((code + step) / top);
    if (field.rounding) values.insert(values.end(), {(code + 0.1) / top, (code + 0.9) / top});
  }
  return values;
}

double in_range(const Field& field, double share) {
  if (field.curve && share > 0 && share < 1) {
    const auto [kind, parameter] = *field.curve;
    switch (kind) {
      case CurveKind::gamma: share = std::pow(share, parameter); break;
      case CurveKind::log: share = std::expm1(share * std::log1p(parameter)) / parameter; break;
      case CurveKind::srgb: share = srgb_to_linear(share); break;
    }
  }
  return field.range[0] + share * (field.range[1] - field.range[0]);
}

// Each power of two, what rounds up to it and what does not, and seeded values between.
std::vector<double> floats_for(const Field& field) {
  const auto [least, greatest] = field.range;
  std::vector<double> values{least, greatest, 0, -1, 1e6};
  Random random(field.components[0].bits);
  const int last = std::ilogb(std::max(-least, greatest)) + 1;
  for (int exponent = std::max(last - 40, -26); exponent <= last; ++exponent) {
    const double sign = least < 0 && exponent % 2 ? -1 : 1;
    for (const double part : {1.0, 0.9985, 0.9995, random.between(0.5, 1), random.between(0.5, 1)})
      values.push_back(sign * std::ldexp(part, exponent));
  }
  while (values.size() < kSeededValues) values.push_back(random.between(least, greatest));
  if (!field.clamped)
    std::erase_if(values, [&](double x) { return x < field.range[0] || x > field.range[1]; });
  return values;
}

std::vector<double> values_for(const Field& field, Precision precision) {
  if (field.is_integer()) return integers_for(field.components[0].bits);
  const bool is_float = field.encoding == Encoding::floating || field.encoding == Encoding::rgb9e5;
  std::vector<double> values = is_float ? floats_for(field) : shares_for(field);
  // Perspective crowds depths towards one end, and the shader clamps what lies beyond.
  for (int exponent = 4; field.role == Role::depth && exponent <= 20; exponent += 2)
    values.insert(values.end(), {std::ldexp(1, -exponent), 1 - std::ldexp(1, -exponent),
                                 exponent % 4 ? -1.0 : 2.0});
  for (double& value : values) {
    if (!is_float) value = in_range(field, value);
    if (precision != Precision::highp && !field.is_wide)
      value = std::clamp(value, -kLargestRelaxed, kLargestRelaxed);
    if (field.role == Role::depth) value = value - kCellDepth;
  }
  return values;
}

void set_direction(const Field& field, const Vec3& direction, FieldValue& value) {
  for (int c = 0; c < 3; ++c) value[c] = field.own ? direction[c] / 2 + 0.5 : direction[c];
}

// Black, white, the primaries and their mixtures, and greys: where colour encodings have seams.
void set_awkward_colour(const Field& field, size_t number, FieldValue& value) {
  const double level =
      number < 16 ? field.range[1] : in_range(field, static_cast<double>(number % 33) / 33);
  for (size_t c = 0; c < value.size(); ++c)
    value[c] = (number >> c) & 1 || number >= 64 ? level : field.range[0];
}

bool is_direction(const Field& field) {
  return field.is_normal() || (field.own && field.own->is_direction);
}

// The fields that it depends on are made to meet its conditions.
void bring_out(const Layout& layout, const Field& field, std::vector<Material>& materials) {
  Random random(1);
  for (Material& material : materials) {
    const auto is_met = [&](const Field::Condition& each) {
      return each.match.holds(static_cast<uint32_t>(material.fields[each.field][0]));
    };
    // Meeting one condition may undo another on the same bits.
    for (int tries = 0; tries < 64 && !std::ranges::all_of(field.when, is_met); ++tries) {
      const auto& [selector, match] = *std::ranges::find_if_not(field.when, is_met);
      double& value = material.fields[selector][0];
      const uint32_t code =
          (static_cast<uint32_t>(value) & ~match.mask) | (random.next() & match.mask);
      value = matching(match, code) & all_ones(layout.fields[selector].components[0].bits);
    }
  }
}

Scene every_value(const Layout& layout, Precision precision, const Field* wanted = nullptr) {
  std::vector<std::vector<double>> lists;
  size_t count = kCycle * 32;
  for (const Field& field : layout.fields) {
    const size_t length = lists.emplace_back(values_for(field, precision)).size();
    if (!field.is_normal())
      count = std::max(count, length > 2 * kSeededValues ? length : length * kCycle);
  }
  // The built-in layouts have these in a case of their own.
  const std::vector<Vec3> awkward = layout.is_builtin ? std::vector<Vec3>() : awkward_directions();
  std::vector<Material> materials(count + awkward.size());
  for (size_t i = 0; i < materials.size(); ++i) {
    for (size_t f = 0; f < lists.size(); ++f) {
      const std::vector<double>& list = lists[f];
      FieldValue& value = materials[i].fields.emplace_back();
      // Each field starts elsewhere in its list, so that two cannot be swapped unseen.
      const size_t position = list.size() <= kCycle             ? i + i / kCycle * f
                              : list.size() > 2 * kSeededValues ? i + 7 * f
                                                                : i / kCycle + 7 * f;
      for (size_t c = 0; c < value.size(); ++c) value[c] = list[(position + 61 * c) % list.size()];
      const Field& field = layout.fields[f];
      // Each field takes another, so that two cannot be swapped unseen here either.
      if (i >= count && (field.size() > 1 || field.own))
        set_awkward_colour(field, (i - count + 7 * f) % awkward.size(), value);
      if (is_direction(field))
        set_direction(field, i < count ? even_direction(i, count) : awkward[i - count], value);
      // Colours of one brightness, in which no mantissa is small.
      if (field.encoding == Encoding::rgb9e5 && i % 2 && i < count)
        value = {value[0] * (i % 3 ? 0.7 : 1), value[0] * (i % 3 == 1 ? 1 : 0.37),
                 value[0] * (i % 3 == 2 ? 1 : 0.81)};
    }
  }
  if (wanted) bring_out(layout, *wanted, materials);
  return scene_of_cells(std::move(materials), count > 4096 ? 256 : 96);
}

}  // namespace

std::vector<DeferredFrame> decoding_frames(const Layout& layout, Precision precision) {
  const Scene of_all = every_value(layout, precision);
  std::vector<DeferredFrame> frames;
  for (size_t index = 0; index < layout.fields.size(); ++index) {
    const Field& field = layout.fields[index];
    if (field.lies_in(kInLighting)) continue;
    frames.push_back({.layout = &layout,
                      .scene = field.when.empty() ? of_all : every_value(layout, precision, &field),
                      .precision = precision,
                      .decoded_field = index});
  }
  return frames;
}

std::vector<Frame> frames_after_storage(const Layout& layout, Precision precision) {
  std::vector<Frame> frames;
  for (const DeferredFrame& each : decoding_frames(layout, precision))
    frames.emplace_back(lower(each)).checks.after_storage = true;
  return frames;
}

std::vector<Frame> frames_before_storage(const Layout& layout, Precision precision) {
  using Wanted = std::pair<const Field*, Shadow>;
  std::vector<Wanted> wanted{{nullptr, Shadow::sweep}};
  for (const Field& field : layout.fields) {
    const auto is_alike = [&](const Wanted& other) {
      return other.first && other.first->when == field.when;
    };
    if (!field.when.empty() && std::ranges::none_of(wanted, is_alike))
      wanted.emplace_back(&field, Shadow::sweep);
    if (field.written == Stage::ambient && field.clamped && layout.functions.contains("repack"))
      wanted.emplace_back(&field, Shadow::wide_sweep);
  }
  std::vector<Frame> frames;
  for (const auto& [field, shadow] : wanted) {
    DeferredFrame unlit{&layout, every_value(layout, precision, field)};
    unlit.precision = precision;
    // No light, which would come from unrounded values; only the fields that ambient packs again.
    unlit.scene.ambient = 0;
    unlit.scene.shadow = shadow;
    Frame& frame = frames.emplace_back(lower(unlit));
    frame.plan.passes()[0]->steps.resize(2);
    for (const int view : frame.checks.packed_views) {
      if (info(frame.plan.format_of(view)).is_integer()) continue;
      frame.plan.image_of(view).poison = Poison::flat;
      frame.checks.before_storage.push_back(view);
    }
  }
  return frames;
}

std::vector<Frame> own_round_trip_frames(const Layout& layout, Precision precision) {
  std::vector<Frame> frames;
  for (size_t index = 0; index < layout.fields.size(); ++index) {
    const Field& field = layout.fields[index];
    if (!field.own) continue;
    DeferredFrame frame{.layout = &layout,
                        .scene = every_value(layout, precision, &field),
                        .precision = precision,
                        .decoded_field = index,
                        .own_round_trip_from = Stage::geometry};
    frames.push_back(lower(frame));
    const uint32_t own =
        layout.channels_holding([&](const Field& each, auto&) { return &each == &field; });
    const uint32_t rewritten = layout.channels_holding(
        [](const Field& each, auto&) { return each.written == Stage::ambient; });
    if (!layout.functions.contains("repack") || !field.is_held_after(Stage::ambient) ||
        !(own & rewritten))
      continue;
    frame.own_round_trip_from = Stage::ambient;
    frames.push_back(lower(frame));
  }
  return frames;
}

std::vector<Vec3> awkward_directions() {
  constexpr std::array kSteps{-1.0, -1e-3, 0.0, 1e-3, 1.0};
  std::vector<Vec3> list;
  for (int i = 0; i < 125; ++i) {
    const Vec3 direction{kSteps[i % 5], kSteps[i / 5 % 5], kSteps[i / 25]};
    const auto is_long = [](double part) { return part * part == 1; };
    if (std::ranges::any_of(direction, is_long)) list.push_back(normalized(direction));
  }
  return list;
}

}  // namespace tileproof
