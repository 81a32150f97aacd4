// Every value of every field, from the geometry shader to what the lighting shader decodes.
#include "axes.h"
#include "deferred/value_sweep.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<const char*> kStorage{
    "storage", {{"r8", "byte_r8"}, {"rgba8", "byte_rgba8"}, {"r8_uint", "byte_r8_uint"}}};

void round_trip(Trial& t, const Layout& layout) {
  for (const DeferredFrame& frame : decoding_frames(layout, t[kPrecision])) t.verify(frame);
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
  for (Attachment& each : frame.plan.passes()[0]->attachments) {
    if (std::ranges::count(frame.checks.packed_views, each.view)) each.load = Load::dont_care;
  }
  t.verify(frame).expect(keeps_bits_on_chip(frame.plan, t.layout()));
}

// The pack functions' own output, before an attachment can round it: here one code off is wrong.
LAYOUT_CASE(RoundTrip, before_storage, on({Path::sampled}) * precisions_of(layout)) {
  for (const Frame& frame : frames_before_storage(t.layout(), t[kPrecision])) t.verify(frame);
}

bool unpacks_what_a_pass_holds_loosely(const Layout& layout) {
  return layout.engine_functions && std::ranges::any_of(layout.attachments, [](const auto& each) {
           return !info(each.format).held_exactly;
         });
}

// Within a pass, RGB10A2 and the like may read a code off, which would hide that of a wrong unpack.
LAYOUT_CASE(RoundTrip, after_storage,
            only_if(unpacks_what_a_pass_holds_loosely(layout),
                    on({Path::sampled}) * precisions_of(layout))) {
  for (const Frame& frame : frames_after_storage(t.layout(), t[kPrecision])) t.verify(frame);
}

bool has_own_round_trips(const Layout& layout) {
  return layout.engine_functions && std::ranges::any_of(layout.fields, [](const Field& field) {
           return field.own.has_value();
         });
}

// A field that is the engine's own business comes back from its functions within the stated error.
LAYOUT_CASE(RoundTrip, own_fields,
            only_if(has_own_round_trips(layout), on({Path::sampled}) * precisions_of(layout))) {
  for (const Frame& frame : own_round_trip_frames(t.layout(), t[kPrecision])) t.verify(frame);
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
