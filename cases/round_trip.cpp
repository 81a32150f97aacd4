// Every value of every field, from the geometry shader to what the lighting shader decodes.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

// Fields with no more values than this run through them all beside each value of the others.
constexpr size_t kCycle = 8;
constexpr size_t kSeededValues = 256;

const Axis<const char*> kStorage{
    "storage", {{"r8", "byte_r8"}, {"rgba8", "byte_rgba8"}, {"r8_uint", "byte_r8_uint"}}};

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

std::vector<double> fractions_for(const Component& component) {
  std::vector<double> values{0, 1, -1, -0.01, 1.01, 2};
  const double top = all_ones(component.bits);
  Random random(component.bits);
  for (size_t i = 0; i < std::min<double>(top, kSeededValues); ++i) {
    const double code = component.bits <= 8 ? i : random.next() % all_ones(component.bits);
    values.push_back(code / top);
    if (component.is_whole_channel) continue;
    // The half step itself may go either way; a little to each side of it may not.
    for (const double step : {0.4, 0.5, 0.6}) values.push_back((code + step) / top);
  }
  return values;
}

Scene every_value(const Layout& layout) {
  std::vector<std::vector<double>> lists;
  size_t count = kCycle * 32;
  for (const Field& field : layout.fields) {
    const Component& first = field.components[0];
    lists.push_back(field.is_integer() ? integers_for(first.bits) : fractions_for(first));
    const size_t length = lists.back().size();
    if (!field.is_normal())
      count = std::max(count, length > 2 * kSeededValues ? length : length * kCycle);
  }
  std::vector<Material> materials(count);
  for (size_t i = 0; i < count; ++i) {
    for (size_t f = 0; f < lists.size(); ++f) {
      const std::vector<double>& list = lists[f];
      FieldValue& value = materials[i].fields.emplace_back();
      // Each field starts elsewhere in its list, so that two cannot be swapped unseen.
      const size_t position = list.size() <= kCycle             ? i + i / kCycle * f
                              : list.size() > 2 * kSeededValues ? i + 7 * f
                                                                : i / kCycle + 7 * f;
      for (size_t c = 0; c < value.size(); ++c) value[c] = list[(position + 61 * c) % list.size()];
      if (layout.fields[f].is_normal()) std::ranges::copy(even_direction(i, count), value.begin());
    }
  }
  return scenes::cells(std::move(materials), count > 4096 ? 256 : 96);
}

void round_trip(Trial& t, const Layout& layout) {
  DeferredFrame frame{.layout = &layout, .scene = every_value(layout), .precision = t[kPrecision]};
  for (size_t field = 0; field < layout.fields.size(); ++field) {
    frame.decoded_field = field;
    t.verify(frame);
  }
}

// All 8 classes by 32 masks, with the end points, half steps and masks out of range.
CASE(RoundTrip, packed_byte, every_path() * kStorage * kPrecision,
     quick({"r8_uint_highp", "r8_float16"})) {
  round_trip(t, builtin_layout(t[kStorage]));
}

// The same for each field of a whole layout.
LAYOUT_CASE(RoundTrip, every_field, every_path() * precisions_of(layout),
            quick({"highp", "mediump"})) {
  round_trip(t, t.layout());
}

// A transient G-buffer and its depth keep every bit, also where nothing has cleared them.
LAYOUT_CASE(RoundTrip, on_chip,
            on({Path::subpass, Path::local_read, Path::raster_order, Path::tile_image}),
            about("transient")) {
  Frame frame =
      lower({.layout = &t.layout(), .scene = scenes::layers(), .position_from_depth = true});
  for (const int view : frame.checks.packed_views)
    frame.plan.passes()[0]->attachments[view].load = Load::dont_care;
  t.verify(frame).expect(keeps_bits_on_chip(frame.plan, t.layout()));
}

// The pack functions' own output, before an attachment can round it: here one code off is wrong.
LAYOUT_CASE(RoundTrip, before_storage, on({Path::sampled}) * precisions_of(layout)) {
  DeferredFrame unlit{.scene = every_value(t.layout()), .precision = t[kPrecision]};
  // No light, which would come from unrounded values; only the fields that ambient packs again.
  unlit.scene.ambient = 0;
  unlit.scene.shadow = Shadow::sweep;
  Frame& frame = t.verify(unlit);
  frame.plan.passes()[0]->steps.resize(2);
  for (const int view : frame.checks.packed_views) {
    if (info(frame.plan.format_of(view)).is_integer()) continue;
    frame.plan.image_of(view).poison = Poison::flat;
    frame.checks.before_storage.push_back(view);
  }
}

void record_stored_bytes(const Staged& got, Metrics& metrics) {
  const Image& gbuffer = got.last().planes[kPackedBytes];
  std::vector<double> stored(256);
  for (int byte = 0; byte < 256; ++byte)
    stored[byte] = gbuffer.codes(gbuffer.index(byte % 16 * 3, byte / 16 * 2))[3];
  metrics["stored_bytes"] = stored;
}

// Records the byte that each class and mask was stored as, for the report's grid.
CASE(RoundTrip, class_by_mask, every_path(), quick()) {
  const size_t class_field = index_of(t.layout(), Role::class_id);
  t.verify({.scene = scenes::every_packed_byte(), .decoded_field = class_field},
           record_stored_bytes);
}

}  // namespace
}  // namespace tileproof
