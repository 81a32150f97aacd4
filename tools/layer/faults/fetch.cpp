// Reading attachments in the pass that writes them.
#include <bit>

#include "fault.h"
#include "recorder.h"
#include "shader_edits.h"

namespace tileproof::layer {
namespace {

using enum Kind;

template <class Map>
bool map_fetches_of(Pipeline& pipeline, Numeric numeric, int bits, Map map) {
  return map_fetches(
      pipeline, [&](Input input) { return describe(input.format).is(numeric, bits); },
      [&](Code& code, Value texel) {
        const bool usable = numeric == Numeric::integer || code.shader.is_float32(texel.type);
        return usable ? map(code, texel) : Value{};
      });
}

// Stale reads. The layer's memo buffer holds, for each pixel of each attachment that a shader both
// reads and writes, the first value read and a stamp. While the stamp is current, so is the value.
constexpr uint32_t memo_slots = 4;
constexpr uint32_t memo_entry_bytes = 32;
constexpr uint32_t memo_pixels = 512 * 512;  // Later pixels share one spare place, and never hit.

bool remember_own_reads(Pipeline& pipeline) {
  if (pipeline.multisampled() || !pipeline.reads_own_target()) return false;
  Shader& shader = pipeline.fragment;
  const Id uvec4 = shader.vector_of(shader.uint_type(), 4);
  const Id memo = shader.add_buffer(uvec4, pipeline.own_set, memo_binding);
  const Id stamps = shader.add_buffer(uvec4, pipeline.own_set, stamp_binding);

  return shader.map_results([&](Code& code, const Instruction& read, Value texel) {
    const uint32_t slot = pipeline.input_read_by(read).colour;
    if (!pipeline.writes(slot) || slot >= memo_slots) return Value{};
    pipeline.remembers_reads = true;
    const auto times_plus = [&](Value a, Value b, Value c) {
      return code.binary(Op::OpIAdd, code.binary(Op::OpIMul, a, b), c);
    };
    // The stamp, the width, the spare place and the height. The spare place also takes helper lanes
    // past the last row.
    const Value current = code.load_element(stamps, shader.integer(0));
    const Value pixel = code.pixel();
    const Value spare = code.lane(current, 2);
    const Value row = pipeline.view_mask ? times_plus(code.view_index(), code.lane(current, 3),
                                                      code.lane(pixel, 1))
                                         : code.lane(pixel, 1);
    const Value place = code.glsl(
        GLSLstd450UMin, times_plus(row, code.lane(current, 1), code.lane(pixel, 0)), {spare.id});
    const Value stamp = times_plus(place, shader.integer(2 * memo_slots), shader.integer(2 * slot));
    const Value kept = code.binary(Op::OpIAdd, stamp, shader.integer(1));
    const Value stamped = code.compare(Op::OpIEqual, code.lane(code.load_element(memo, stamp), 0),
                                       code.lane(current, 0));
    const Value hit =
        code.binary(Op::OpLogicalAnd, stamped, code.compare(Op::OpULessThan, place, spare));
    const Value bits = code.select(hit, code.load_element(memo, kept),
                                   code.emit(Op::OpBitcast, uvec4, {texel.id}));
    code.store(code.element(memo, kept), bits);
    code.store(code.element(memo, stamp), current);
    return code.emit(Op::OpBitcast, texel.type, {bits.id});
  });
}

template <bool stamp_each_draw>
bool bind_memo(Recorder& recorder, DrawCommand&) {
  if (!recorder.pipeline->remembers_reads) return false;
  const auto [offset, extent] = recorder.pass.area;
  const uint32_t width = offset.x + extent.width;
  HostBuffer& memo = recorder.of_subpass.memo;
  const uint32_t height = offset.y + extent.height;
  const uint32_t views = std::bit_width(recorder.subpass().view_mask | 1);
  const uint32_t spare = std::min(width * height * views, memo_pixels);
  if (!memo.handle) memo = recorder.pass_buffer((spare + 1) * memo_slots * memo_entry_bytes);
  recorder.use_buffer(memo_binding, memo.handle);
  recorder.use_constants(
      stamp_binding, {stamp_each_draw ? recorder.of_subpass.draws + 1 : 1, width, spare, height});
  return true;
}

// Whether the fragment's 2×2 quad is only partly covered by its triangle.
Value on_edge(Code& code) {
  Shader& shader = code.shader;
  const Value zero = shader.floats(shader.float_type(), {0});
  const Value helper =
      code.select(code.load(shader.built_in(spv::BuiltIn::HelperInvocation, shader.bool_type())),
                  shader.floats(zero.type, {1}), zero);
  return code.compare(Op::OpFOrdGreaterThan, code.emit(Op::OpFwidth, zero.type, {helper.id}), zero);
}

Value zero_if(Code& code, Value condition, Value texel) {
  return code.select(condition,
                     {texel.type, code.shader.declare(Op::OpConstantNull, texel.type, {})}, texel);
}

Value swizzle(Code& code, Value v, uint32_t r, uint32_t g, uint32_t b, uint32_t a) {
  return code.emit(Op::OpVectorShuffle, v.type, {v.id, v.id, r, g, b, a});
}

// Junk over the colour attachments of the ending subpass for which `lost(index, next subpass)`.
template <class Lost>
bool lose_between_subpasses(Recorder& recorder, Lost lost) {
  if (recorder.subpass_index + 1 == recorder.pass.subpasses.size()) return false;
  bool any = false;
  for (uint32_t i = 0; i < recorder.subpass().colours.size(); ++i) {
    const uint32_t index = recorder.subpass().colours[i];
    if (index == unused || !lost(index, recorder.pass.subpasses[recorder.subpass_index + 1]))
      continue;
    recorder.fill(i, {recorder.pass.area}, junk_for(recorder.pass.attachments[index].format).color);
    any = true;
  }
  return any;
}

const Faults faults{
    {"self_read_stale",
     wrong,
     "Despite a self-dependency and a barrier, a draw reads what the subpass's first reader saw.",
     {.own_descriptors = true,
      .pipeline = [](Pipeline& p) { return !p.dynamic && !p.ordered() && remember_own_reads(p); },
      .draw = bind_memo<false>}},

    {"local_read_stale",
     wrong,
     "Despite a barrier, a local read of a draw's own target returns what its first reader saw.",
     {.own_descriptors = true,
      .pipeline = [](Pipeline& p) { return p.dynamic && !p.ordered() && remember_own_reads(p); },
      .draw = bind_memo<false>}},

    {"raster_order_ignored",
     wrong,
     "With rasterization order access, overlapping primitives of one draw read the old value.",
     {.own_descriptors = true,
      .pipeline = [](Pipeline& p) { return p.ordered() && remember_own_reads(p); },
      .draw = bind_memo<true>}},

    {"overlap_reads_old_value",
     legal,
     "Without rasterization order access, overlapping primitives of one draw read the old value.",
     {.own_descriptors = true,
      .pipeline = [](Pipeline& p) { return !p.ordered() && remember_own_reads(p); },
      .draw = bind_memo<true>}},

    {"self_read_edges",
     wrong,
     "Under a self-dependency, a draw reads zero from its own target along triangle edges.",
     {.pipeline =
          [](Pipeline& p) {
            return !p.dynamic && !p.ordered() &&
                   map_fetches(
                       p, [&](Input input) { return p.writes(input.colour); },
                       [](Code& c, Value texel) { return zero_if(c, on_edge(c), texel); });
          }}},

    {"self_read_draws_vanish",
     wrong,
     "A draw that reads its own target vanishes if exactly one barrier precedes it in its subpass.",
     {.draw =
          [](Recorder& r, DrawCommand& draw) {
            return set_if(r.pipeline->reads_own_target && r.of_subpass.barriers == 1, draw.happens,
                          false);
          }}},

    {"fetch_rgba16f_corrupt",
     wrong,
     "A fetch from RGBA16F returns red and green twice.",
     {.pipeline =
          [](Pipeline& p) {
            return map_fetches(
                p, [](Input input) { return input.format == VK_FORMAT_R16G16B16A16_SFLOAT; },
                [](Code& c, Value texel) { return swizzle(c, texel, 0, 1, 0, 1); });
          }}},

    {"fetch_rgb10a2_as_8_bits",
     wrong,
     "A fetch from a 10-bit format keeps only 8 bits.",
     {.pipeline =
          [](Pipeline& p) {
            return map_fetches_of(p, Numeric::unorm, 10,
                                  [](Code& c, Value v) { return c.snap(v, 255); });
          }}},

    {"fetch_extra_precision",
     wrong,
     "A fetch from 8-bit UNORM lies a third of a step off its code, as if the tile held more bits.",
     {.pipeline =
          [](Pipeline& p) {
            return map_fetches_of(p, Numeric::unorm, 8, [](Code& c, Value v) {
              const Value above = c.binary(Op::OpFMul, c.glsl(GLSLstd450FSign, v), 1.0F / 3 / 255);
              return c.glsl(GLSLstd450FMin, c.binary(Op::OpFAdd, v, above),
                            {c.shader.floats(v.type, {1}).id});
            });
          }}},

    {"fetch_srgb_not_decoded",
     wrong,
     "A fetch from an sRGB format stays about gamma-encoded.",
     {.pipeline =
          [](Pipeline& p) {
            return map_fetches_of(p, Numeric::srgb, 8, [](Code& c, Value v) {
              const float power = 1 / 2.2F;
              return c.glsl(GLSLstd450Pow, v,
                            {c.shader.floats(v.type, {power, power, power, 1}).id});
            });
          }}},

    {"fetch_uint8_loses_top_bit",
     wrong,
     "A fetch from an 8-bit integer format loses bit 7.",
     {.pipeline =
          [](Pipeline& p) {
            return map_fetches_of(p, Numeric::integer, 8, [](Code& c, Value v) {
              const Id mask = c.shader.declare(Op::OpConstant, c.shader.scalar_of(v.type), {0x7F});
              return c.binary(Op::OpBitwiseAnd, v,
                              c.emit(Op::OpCompositeConstruct, v.type, Words(4, mask)));
            });
          }}},

    {"fetch_depth_as_16_bits",
     wrong,
     "A fetch of 24 or 32-bit depth keeps only 16 bits.",
     {.pipeline =
          [](Pipeline& p) {
            const auto narrow = [](Code& c, Value v) { return c.snap(v, 65535); };
            return map_fetches_of(p, Numeric::depth_stencil, 24, narrow) ||
                   map_fetches_of(p, Numeric::depth_stencil, 32, narrow);
          }}},

    {"fetch_always_sample_zero",
     wrong,
     "A multisampled fetch returns sample 0 for every sample.",
     {.pipeline =
          [](Pipeline& p) {
            return p.multisampled() && p.fragment.rewrite([&](Code&, Instruction& read) {
              return p.input_read_by(read).format && read.operands.size() == 4 &&
                     set_if(true, read.operands[3], p.fragment.integer(0).id);
            });
          }}},

    {"fetch_loses_alpha_bit",
     wrong,
     "A fetch from a format with 8 bits of alpha loses the lowest of them.",
     {.pipeline = [](Pipeline& p) { return map_fetches(p, has_byte_of_alpha, make_alpha_even); }}},

    {"fetch_tile_corner",
     wrong,
     "A fetch returns zero at the last pixel of each 32×32 tile.",
     {.pipeline =
          [](Pipeline& p) {
            return map_fetches(
                p, [](Input) { return true; },
                [](Code& c, Value texel) {
                  const Value pixel = c.pixel();
                  const Value last = c.shader.integer(31);
                  const Value both = c.binary(Op::OpBitwiseAnd, c.lane(pixel, 0), c.lane(pixel, 1));
                  return zero_if(
                      c, c.compare(Op::OpIEqual, c.binary(Op::OpBitwiseAnd, both, last), last),
                      texel);
                });
          }}},

    {"tile_image_swaps_channels",
     wrong,
     "A tile image read of the second colour attachment swaps red and blue.",
     {.with = "tile_image",
      .pipeline =
          [](Pipeline& p) {
            return p.reads_tile_images &&
                   map_fetches(
                       p, [](Input input) { return input.colour == 1; },
                       [](Code& c, Value texel) { return swizzle(c, texel, 2, 1, 0, 3); });
          }}},

    {"location_gaps_closed",
     wrong,
     "Gaps in a local-read location map are closed up, so outputs go to the wrong attachments.",
     {.locations =
          [](std::vector<uint32_t>& locations) {
            std::vector<uint32_t> closed = locations;
            std::erase(closed, unused);
            closed.resize(locations.size(), unused);
            return set_if(true, locations, closed);
          }}},

    {"lazy_input_lost",
     wrong,
     "A lazily allocated attachment does not reach the next subpass as an input.",
     {.with = "lazy_memory",
      .subpass_end =
          [](Recorder& r) {
            return lose_between_subpasses(r, [&](uint32_t index, const Subpass& next) {
              return r.pass.attachments[index].surface.lazy_memory && contains(next.inputs, index);
            });
          }}},

    {"preserved_attachment_lost",
     wrong,
     "A colour attachment that a subpass preserves is lost.",
     {.subpass_end =
          [](Recorder& r) {
            return lose_between_subpasses(r, [](uint32_t index, const Subpass& next) {
              return contains(next.preserves, index);
            });
          }}},
};

}  // namespace
}  // namespace tileproof::layer
