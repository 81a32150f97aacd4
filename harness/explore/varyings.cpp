// A draw in perspective that shows seeded varyings and built-ins, each pixel one of them.

#include "explore/genres.h"
#include "explore/ingredients.h"
#include "explore/meshes.h"
#include "explore/specimens.h"
#include "generator/operations.h"
#include "plan/probe.h"

namespace tileproof::explore {

using namespace programs;

namespace {

constexpr uint32_t kCopiedVectors = 4;

enum class Origin { attributes, divisor, constant, uniform };

struct RandomVarying {
  Type type;
  uint32_t location = 0;
  uint32_t component = 0;
  uint16_t qualifier = 0;
  Origin origin = Origin::attributes;
  uint16_t written_as = 0;
  uint16_t read_as = 0;
};

class VaryingWriter {
 public:
  explicit VaryingWriter(Sketch& sketch)
      : sketch_(sketch), dice_(sketch.dice), is_multisampled_(sketch.has(Feature::msaa)) {
    // The first holds the coordinates of textures.
    varyings_.push_back({real(2)});
    for (uint32_t location = 1; location < 11;) location += add_at(location);
  }

  Shading shading() {
    Shading result{[this](Builder& b) { write_fragment(b); },
                   [this](Builder& v) { write_vertex(v); }, random_manner(sketch_)};
    if (std::ranges::count(varyings_, Origin::uniform, &RandomVarying::origin))
      result.buffer = add_eighths(sketch_, kCopiedVectors);
    if (is_multisampled_ || dice_.one_in(3)) return result;
    for (const char* name : {"albedo", "normals"}) {
      result.textures.push_back(
          {.view = sketch_.plan().add_image({name, Format::R8G8B8A8_UNORM, {8, 8}}),
           .repeats = true});
    }
    return result;
  }

 private:
  // Returns how many locations it has taken.
  uint32_t add_at(uint32_t location) {
    RandomVarying own{real(dice_.from(1, 4)), location};
    own.qualifier = dice_.pick<uint16_t>({0, 0, kFlat, kFlat, kLinear, kCentroid});
    if (is_multisampled_ && dice_.one_in(12)) own.qualifier = kPerSample;
    const int kind = dice_.below(12);
    if (kind < 2) {
      own.type.kind = dice_.pick({Kind::sint, Kind::uint});
      own.qualifier = kFlat;
    } else if (kind == 2) {
      own.type = dice_.one_in(2) ? array_of(own.type, 2) : matrix(2, dice_.from(2, 4));
      varyings_.push_back(own);
      return 2;
    } else if (kind == 3) {
      own.type = real(4);
      own.origin = Origin::uniform;
    } else if (kind == 4) {
      own.origin = Origin::constant;
    } else if (kind == 5 && !is_multisampled_) {
      own.type = real(dice_.from(3, 4));
      own.origin = Origin::divisor;
    } else if (kind > 8) {
      own.written_as = dice_.one_in(2) ? kRelaxed : 0;
      own.read_as = dice_.one_in(2) ? kRelaxed : 0;
    }
    varyings_.push_back(own);
    if (own.type.rows == 4 || !dice_.one_in(3)) return 1;
    own.component = own.type.rows;
    own.type = own.type.with_rows(4 - own.type.rows);
    own.origin = Origin::attributes;
    varyings_.push_back(own);
    return 1;
  }

  void fill(Builder& v, Value place, Origin origin) {
    const Type type = place.type();
    for (uint32_t i = 0; i < type.part_count(); ++i) fill(v, place[i], origin);
    if (!type.is_scalar()) return;
    const int start =
        origin == Origin::divisor || type.kind == Kind::uint ? dice_.from(2, 5) : dice_.from(-3, 2);
    const int step = dice_.from(1, 4);
    if (origin == Origin::constant) return place.set(start);
    place.set((type.is_integer() ? v.material().to(type.kind) : v.normal()[dice_.below(3)].get()) *
                  step +
              start);
  }

  void write_vertex(Builder& v) {
    v.place_vertex(v.position());
    v.out(real(2), 0).set(v.normal().lanes("xy"));
    for (const RandomVarying& each : std::span(varyings_).subspan(1)) {
      const Value place = v.out(each.type, each.location, each.written_as, each.component);
      if (each.origin == Origin::uniform) {
        const Value all = v.block(Storage::uniform, {array_of(real(4), kCopiedVectors)})[0];
        place.set(all[dice_.below(kCopiedVectors)].get());
      } else {
        fill(v, place, each.origin);
      }
    }
  }

  void add_uses(Builder& b, const RandomVarying& varying, Values& shown) {
    Value place = b.in(varying.type, varying.location, varying.qualifier | varying.read_as,
                       varying.component);
    if (varying.origin == Origin::divisor)
      return shown.push_back(b.pixel().to(Kind::real) / place.get()[varying.type.rows - 1]);
    if (!varying.type.is_basic() || varying.type.is_matrix())
      return shown.push_back(place[b.pixel()[1] & 1].get());
    shown.push_back(place.get());
    if (varying.type.is_integer()) return;
    const auto modifiers = float_modifiers();
    shown.push_back((dice_.one_in(2) ? modifiers[0] : dice_.pick(modifiers))(place.get()));
    if (varying.qualifier == kFlat || !sketch_.dares(10)) return;
    const Value offset = b.constant(real(2), {dice_.from(-8, 7) / 16.0, dice_.from(-8, 7) / 16.0});
    shown.push_back(dice_.one_in(2) ? op(Op::InterpolateAtOffset, {place, offset})
                                    : op(Op::InterpolateAtCentroid, {place}));
  }

  void write_fragment(Builder& b) {
    using enum BuiltIn;
    Values shown;
    // These come first, since a GPU may sample for them before the program starts.
    for (int left = static_cast<int>(b.interface().textures.size()); left > 0; --left) {
      shown.push_back(b.apply(Op::ImageSampleImplicitLod, real(4),
                              {b.texture(left - 1), b.in(real(2), 0).get()}, {0}));
    }
    for (const RandomVarying& each : varyings_) add_uses(b, each, shown);
    for (const BuiltIn each :
         {FrontFacing, HelperInvocation, is_multisampled_ ? SamplePosition : FragCoord}) {
      if (dice_.one_in(2)) shown.push_back(b.built_in(each).get());
    }
    const Value turn = (b.pixel()[0] + b.pixel()[1] * 7) % shown.size();
    Value result = b.constant(real(4), 0);
    for (size_t i = 0; i < shown.size(); ++i)
      result = select(turn == i, as_four_floats(subject(shown[i])), result);
    b.output(0).set(result);
  }

  Sketch& sketch_;
  Dice& dice_;
  const bool is_multisampled_;
  std::vector<RandomVarying> varyings_;
};

}  // namespace

void make_varying_frame(Sketch& sketch) {
  // Not every device has 32-bit floats with several samples.
  Probe probe(sketch.has(Feature::msaa)
                  ? Probe::Setup{{Format::R16G16B16A16_SFLOAT}, {}, 4, {24, 24}}
                  : Probe::Setup{{Format::R32G32B32A32_SFLOAT}, {}, 1, {32, 32}});
  probe.add_step({});
  sketch.frame = probe.frame();
  Mesh panel = random_panels(sketch.dice, {{2, 2}, 1, 1, 12}, 1, false);
  for (uint32_t i = 0; i < panel.vertices.size(); ++i) {
    panel.vertices[i].normal = {};
    panel.vertices[i].normal[i % 3] = 1;
    panel.vertices[i].material = 1 + 3 * i;
  }
  VaryingWriter writer(sketch);
  add_draw(sketch.plan(), panel, writer.shading()).clockwise = sketch.dice.one_in(2);
}

}  // namespace tileproof::explore
