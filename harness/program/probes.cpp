#include "program/probes.h"

#include "base/memo.h"
#include "program/tree/builder.h"

namespace tileproof {
namespace {

using namespace tree;

Value scrambled(Value x) {
  x = (x ^ (x >> 16)) * 0x45d9f3b;
  x = (x ^ (x >> 16)) * 0x45d9f3b;
  return x ^ (x >> 16);
}

Value bytes_of_unorm(Value stored) { return op(Op::Floor, {stored * 255 + 0.5}); }

// Probes write one of eight levels to each channel. Legal rounding cannot turn one level into
// another, so any chain of reads and writes has exactly one right answer.
class LevelWriter {
 public:
  explicit LevelWriter(Builder& builder) : b_(builder) {
    b_.declare_constants({{"seed", tree::uint()},
                          {"narrow_channels", tree::uint()},
                          {"integer_step", tree::uint()},
                          {std::string(kPeriodConstant), real(2)}});
    seed = b_.pushed("seed").get();
    const Value centre = op(Op::Floor, {b_.built_in(BuiltIn::FragCoord).lanes("xy")}) + 0.5;
    const Value period = b_.pushed(kPeriodConstant).get();
    // Within its cell. A period of 0 takes nothing away.
    pixel = (centre - op(Op::Floor, {centre / max(period, 1)}) * period)
                .to(Kind::sint)
                .bits_as(Kind::uint);
  }

  Value pattern(int slot) const {
    return scrambled(pixel[0] + pixel[1] * 4099 + (seed * 16 + slot) * 0x9e3779b1);
  }

  // Channels that are too narrow for eight levels take the two end points.
  void write(int location, Value bits) const {
    const double first = 1 << 4 * location;
    const Value is_narrow =
        (b_.pushed("narrow_channels") &
         b_.constant(tree::uint(4), {first, 2 * first, 4 * first, 8 * first})) != 0;
    const Value wide = bits >> places() & 7;
    const Value levels = select(is_narrow, (wide & 1) * 7, wide);
    // A product with this, the float above a seventh, gives 1 or more for the last.
    constexpr double kSeventh = 0x1.24924ap-3;
    b_.output(location).set(b_.interface().outputs[location] == Scalar::integer
                                ? levels * b_.pushed("integer_step")
                                : min(levels.bits_as(Kind::sint).to(Kind::real) * kSeventh, 1));
  }

  Value read(int input) const {
    const Value texel = b_.read(b_.attachment(input));
    const Value levels = texel.type().is_integer() ? texel / b_.pushed("integer_step")
                                                   : (texel * 7 + 0.5).to(Kind::uint);
    const Value placed = levels << places();
    return placed[0] + placed[1] + placed[2] + placed[3];
  }

  Value seed;
  Value pixel;

 private:
  Value places() const { return b_.constant(tree::uint(4), {0, 3, 6, 9}); }

  Builder& b_;
};

void for_each_used(const std::vector<Scalar>& slots, const std::function<void(int)>& visit) {
  for (int slot = 0; slot < std::ssize(slots); ++slot) {
    if (slots[slot] != Scalar::unused) visit(slot);
  }
}

// Writes a pattern that differs with the pixel, the triangle and the attachment.
void paint(Builder& b, const Meaning& meaning) {
  LevelWriter levels(b);
  levels.seed = levels.seed + b.material();
  b.tree().tests_early = meaning.effect == Effect::early_discard;
  if (meaning.effect == Effect::discard || meaning.effect == Effect::early_discard) {
    // Holes of 2x2 pixels, so that whole quads and parts of quads are both discarded.
    const Value cell = (levels.pixel + 1) >> 1;
    b.when((cell[0] + 2 * cell[1]) % 3 == 0, [&] { b.state(Op::kill); });
  }
  if (meaning.effect == Effect::centroid) {
    // Where a triangle is 6 pixels high or more, this allows a sixteenth of a pixel along each
    // axis.
    const Value is_outside = op(Op::Any, {b.in(real(3), 0, kCentroid) < -1.0 / 64});
    levels.seed = select(is_outside, ~levels.seed, levels.seed);
  }
  if (meaning.effect == Effect::depth_output)
    b.built_in(BuiltIn::FragDepth).set(((levels.pattern(8) % 7).to(Kind::real) * 2 + 1.5) / 16);
  for_each_used(b.interface().outputs, [&](int location) {
    const Value bits = levels.pattern(location);
    if (meaning.style != kNoiseStyle || b.interface().outputs[location] == Scalar::integer)
      return levels.write(location, bits);
    const Value more = scrambled(bits);
    b.output(location).set(
        join({bits & 0xffff, bits >> 16, more & 0xffff, more >> 16}).to(Kind::real) / 65536);
  });
}

// Rewrites each attachment from its own value, so the result depends on the order of all writes.
void fold(Builder& b, const Meaning& /*meaning*/) {
  LevelWriter levels(b);
  levels.seed = levels.seed + b.material();
  for_each_used(b.interface().outputs, [&](int location) {
    levels.write(location, scrambled(levels.pattern(location) + levels.read(location)));
  });
}

// Stands in for lighting: one output that depends on every channel of every input.
void gather(Builder& b, const Meaning& /*meaning*/) {
  const LevelWriter levels(b);
  const Interface& interface = b.interface();
  Value sum = levels.pattern(0);
  for_each_used(interface.inputs, [&](int input) { sum = scrambled(sum + levels.read(input)); });
  if (interface.reads_depth) {
    const Value depth = b.read(b.attachment(static_cast<int>(interface.inputs.size())));
    sum = scrambled(sum + min((depth * 16).to(Kind::uint), 15));
  }
  levels.write(0, sum);
}

// Shows exactly what a read returned, in a 32-bit float target.
void copy(Builder& b, const Meaning& /*meaning*/) {
  const Interface& interface = b.interface();
  const Value read =
      b.read(b.attachment(interface.reads_depth ? static_cast<int>(interface.inputs.size()) : 1));
  b.output(0).set(interface.reads_depth ? join({read, read, read, read}) : read);
}

Value at_level(Builder& b, Value place, Value level) {
  return b.apply(Op::ImageSampleExplicitLod, real(4), {b.texture(0), place, level}, {kLod});
}

Value fetched(Builder& b, Value place) {
  return b.apply(Op::ImageFetch, real(4), {b.texture(0), place, 0}, {kLod});
}

Value size_of_texture(Builder& b) {
  return b.apply(Op::ImageQuerySizeLod, sint(2), {b.texture(0), 0}, {0});
}

// A pass after the G-buffer's, which reads a stored attachment through a sampler.
void sample(Builder& b, const Meaning& /*meaning*/) {
  b.declare_constants({{"target_size", real(2)}});
  const Value place = b.built_in(BuiltIn::FragCoord).lanes("xy") / b.pushed("target_size");
  b.output(0).set(at_level(b, place, b.constant(real(), 0)));
}

// Marks the neighbours of another class, which it fetches one by one or gathers. That is the top
// three bits of alpha, where the compact layout keeps it.
void outline(Builder& b, const Meaning& /*meaning*/) {
  b.declare_constants({{"target_size", real(2)}, {"gathers", tree::uint()}});
  const Value centre = b.built_in(BuiltIn::FragCoord).lanes("xy");
  const auto alpha_at = [&](double right, double down) {
    const Value at = centre.to(Kind::sint) + b.constant(sint(2), {right, down});
    return fetched(b, clamp(at, 0, size_of_texture(b) - 1))[3];
  };
  const Value around = b.variable(real(4));
  b.when(
      b.pushed("gathers") != 0,
      [&] {
        // At the corner that this pixel shares with those to its right and below it.
        const Value corner = (centre + 0.5) / b.pushed("target_size");
        around.set(b.apply(Op::ImageGather, real(4), {b.texture(0), corner, 3}, {0}));
      },
      [&] {
        around.set(join({alpha_at(-1, 0), alpha_at(1, 0), alpha_at(0, -1), alpha_at(0, 1)}));
      });
  const auto class_of = [](Value alpha) { return bytes_of_unorm(alpha).to(Kind::uint) >> 5; };
  const Value own = class_of(alpha_at(0, 0));
  b.output(0).set((class_of(around) != own).to(Kind::real));
}

// A sun that lights the albedo in the second slot, where a shadow map lets it.
void shadowed(Builder& b, const Meaning& /*meaning*/) {
  b.declare_constants({{"to_map", real(4)}, {"receiver", real(3)}});
  const Value at = b.pixel().to(Kind::real);
  const Value receiver = b.pushed("receiver").get();
  const Value depth = at[0] * receiver[0] + at[1] * receiver[1] + receiver[2];
  const Value to_map = b.pushed("to_map").get();
  const Value lit =
      b.apply(Op::ImageSampleDrefImplicitLod, real(),
              {b.texture(0), at * to_map.lanes("xy") + to_map.lanes("zw"), depth}, {0});
  b.output(0).set(join({b.read(b.attachment(1)).lanes("xyz") * lit, lit}));
}

// A surface with a material's texture, whose coordinates are the mesh's normals.
void textured(Builder& b, const Meaning& meaning) {
  b.declare_constants({{"lod", real()}, {"lod_is_explicit", tree::uint()}});
  const Value place = b.normal().lanes(b.interface().sampling == Sampling::plain ? "xy" : "xyz");
  const Value lod = b.pushed("lod").get();
  const Value texel = b.variable(real(4));
  b.when(
      b.pushed("lod_is_explicit") != 0, [&] { texel.set(at_level(b, place, lod)); },
      [&] {
        texel.set(
            b.apply(Op::ImageSampleImplicitLod, real(4), {b.texture(0), place, lod}, {kBias}));
      });
  if (meaning.effect == Effect::alpha_test) b.when(texel[3] < 0.5, [&] { b.state(Op::kill); });
  for_each_used(b.interface().outputs, [&](int location) { b.output(location).set(texel); });
}

Value swapped_fields(Builder& b, const std::string& style, Value stored) {
  const auto swapped = [](Value bytes) { return (bytes >> 5) | ((bytes & 31) << 3); };
  if (style == "vector") return swapped(bytes_of_unorm(stored).to(Kind::uint));
  if (style == "scalar") {
    Values lanes;
    for (int c = 0; c < 4; ++c) lanes.push_back(swapped(bytes_of_unorm(stored[c]).to(Kind::uint)));
    return join(lanes);
  }
  if (style == "bitfield") {
    const Value bytes = bytes_of_unorm(stored).to(Kind::sint);
    // A signed field repeats its top bit, so classes 4 to 7 come out 8 too low.
    const Value classes = op(Op::BitFieldSExtract, {bytes, 5, 3}) + (bytes >> 7) * 8;
    return op(Op::BitFieldInsert, {classes.to(Kind::uint), bytes.to(Kind::uint), 3, 5});
  }
  // The half keeps each quotient clear of a whole number. FMod takes the divisor's sign.
  const Value bytes = bytes_of_unorm(stored) + 0.5;
  const Value masks =
      join({bytes[0] % 32, (bytes[1] - 256) % 32,
            op(Op::Fract, {(bytes.lanes("zw") - b.constant(real(2), {0, 256})) / 32}) * 32});
  return (op(Op::Trunc, {bytes / 32}) + (op(Op::Ceil, {masks}) - 1) * 8).to(Kind::uint);
}

// Splits four packed bytes into class and mask and joins them the other way round, in one of the
// ways that engines write it. The XOR keeps a wrong byte order in both built-ins from cancelling.
void unpack(Builder& b, const Meaning& meaning) {
  const Value stored = b.read(b.attachment(1));
  if (meaning.style != "builtin")
    return b.output(0).set(swapped_fields(b, meaning.style, stored) ^
                           b.constant(tree::uint(4), {0, 1, 2, 3}));
  const Value word = op(Op::PackUnorm4x8, {stored});
  const Value swapped = (((word >> 5) & 0x07070707) | ((word & 0x1f1f1f1f) << 3)) ^ 0x03020100;
  b.output(0).set(bytes_of_unorm(op(Op::UnpackUnorm4x8, {swapped})).to(Kind::uint));
}

const std::map<std::string, void (*)(Builder&, const Meaning&)> kProbes{
    {"paint", paint},       {"fold", fold},         {"gather", gather},
    {"copy", copy},         {"sample", sample},     {"outline", outline},
    {"shadowed", shadowed}, {"textured", textured}, {"unpack", unpack}};

// A run asks for each of these many times. Random frames have no end of them.
Program remembered(const Meaning& meaning, const Interface& interface,
                   const std::function<Program()>& make) {
  using Key = std::pair<Meaning, Interface>;
  static Memo<Key, Program> made(512);
  return *made.get({meaning, interface}, [&](const Key&) { return make(); });
}

}  // namespace

bool is_probe(const Meaning& meaning) { return kProbes.contains(meaning.name); }

Program probe_program(const Meaning& meaning, const Interface& interface) {
  return remembered(meaning, interface, [&] {
    Builder b(interface);
    kProbes.at(meaning.name)(b, meaning);
    return b.finish(meaning);
  });
}

Program interpreted_probe(const Program& probe) {
  Interface interface = probe.interface();
  interface.constants.clear();
  Builder b(interface);
  kProbes.at(probe.meaning().name)(b, probe.meaning());
  return b.finish();
}

Program blitting_program(Format format) {
  const Meaning meaning{"store_image"};
  const Interface interface{
      .stage = ShaderStage::compute, .textures = {Scalar::real}, .storage_image = format};
  return remembered(meaning, interface, [&] {
    Builder b(interface);
    b.tree().group_size = {8, 8, 1};
    const Value at = b.built_in(BuiltIn::GlobalInvocationId).lanes("xy").bits_as(Kind::sint);
    const Value size = b.apply(Op::image_size, sint(2), {});
    b.when(op(Op::All, {at < size}),
           [&] { op(Op::write_image, {at, fetched(b, at * size_of_texture(b) / size)}); });
    return b.finish(meaning);
  });
}

}  // namespace tileproof
