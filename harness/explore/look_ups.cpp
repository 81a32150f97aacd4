// Each operation on a texture, with seeded operands.

#include "explore/specimens.h"
#include "plan/probe.h"

namespace tileproof::explore {

using namespace programs;

namespace {

constexpr int kMaterialSide = 32;
constexpr int kMaterialLayers = 3;
constexpr int kShadowSide = 16;

class LookUpWriter {
 public:
  LookUpWriter(Sketch& sketch, ShaderStage stage, bool may_demote, Value centre)
      : sketch_(sketch),
        dice_(sketch.dice),
        b_(*centre.builder()),
        stage_(stage),
        may_demote_(may_demote),
        centre_(centre) {}

  Value any() {
    const Sampling sampling = b_.interface().sampling;
    if (sampling == Sampling::array) return look_at_layer();
    if (sampling == Sampling::shadow) return dice_.one_in(6) ? gather_shadows() : sample(true);
    switch (dice_.below(10)) {
      case 0: return fetch();
      case 1: return gather();
      case 2:
      case 3: return query();
      case 4:
      case 5: return sample_in_function();
      default: return sample(false);
    }
  }

 private:
  bool has_quads() const { return stage_ == ShaderStage::fragment; }
  Value material() { return b_.texture(dice_.below(2)); }
  Value number(double value) { return b_.constant(real(), value); }
  Value whole_below(int end) { return (word_at(centre_) % end).to(Kind::sint); }

  // Well within a level, also where a device only estimates the scale.
  double random_scale() { return dice_.pick({0.8, 1.68, 3.36}) / kMaterialSide; }

  Value apply(Op operation, const Type& result, const Values& operands, uint32_t mask = 0) {
    return subject(b_.apply(operation, result, operands, {mask}));
  }

  uint32_t add_offset(Values& operands, int least, int most) {
    operands.push_back(
        b_.constant(sint(2), {1.0 * dice_.from(least, most), 1.0 * dice_.from(least, most)}));
    return kConstantOffset;
  }

  Value fetch() {
    const Value texel = (centre_.to(Kind::sint) & 3) + 2;
    Values operands{material(), texel, whole_below(3)};
    const uint32_t offset = dice_.one_in(2) ? add_offset(operands, -2, 2) : 0;
    return apply(Op::ImageFetch, real(4), operands, kLod | offset);
  }

  Value gather_shadows() {
    return apply(Op::ImageDrefGather, real(4),
                 {material(), (centre_ + 0.5) * (1.0 / kShadowSide), receiver()});
  }

  Value gather() {
    Values operands{material(), (centre_ + 0.5) * (1.0 / kMaterialSide), dice_.below(4)};
    const uint32_t offset = sketch_.dares(40) ? add_offset(operands, -8, 7) : 0;
    return apply(Op::ImageGather, real(4), operands, offset);
  }

  Value query() {
    if (has_quads() && !dice_.one_in(3)) {
      const double scale = random_scale();
      const Value place = centre_ * (scale / dice_.pick({1, 8}));
      return apply(Op::ImageQueryLod, real(2), {material(), place})[1];
    }
    return join({apply(Op::ImageQuerySizeLod, sint(2), {material(), whole_below(4)}),
                 apply(Op::ImageQueryLevels, sint(), {material()})});
  }

  Value look_at_layer() {
    const Value texture = material();
    const Type texel = texture.type().part(0);
    const int kind = dice_.below(6);
    if (kind == 0) return apply(Op::ImageQuerySizeLod, sint(3), {texture, 0});
    if (kind == 1) {
      const Value place = join({centre_.to(Kind::sint), whole_below(kMaterialLayers)});
      return apply(Op::ImageFetch, texel, {texture, place, 0}, kLod);
    }
    // A layer's coordinate is rounded, and clamped at both ends.
    const Value layer = whole_below(kMaterialLayers + 2).to(Kind::real) - 1.25;
    const Value place = join({(centre_ + (kind == 2 ? 0.5 : 0)) * (1.0 / kMaterialSide), layer});
    if (kind == 2) return apply(Op::ImageGather, texel, {texture, place, dice_.below(4)});
    if (kind == 3 && has_quads()) return apply(Op::ImageSampleImplicitLod, texel, {texture, place});
    Values operands{texture, place, number(0)};
    const uint32_t offset = dice_.one_in(2) ? add_offset(operands, -8, 7) : 0;
    return apply(Op::ImageSampleExplicitLod, texel, operands, kLod | offset);
  }

  Value sample_in_function() {
    const bool is_implicit = has_quads() && !dice_.one_in(4);
    const Value texel =
        b_.function(real(4), {{b_.texture(0).type()}, {real(2)}}, [&](const Values& p) {
          b_.give({is_implicit ? apply(Op::ImageSampleImplicitLod, real(4), p)
                               : apply(Op::ImageSampleExplicitLod, real(4),
                                       {p[0], p[1], number(dice_.below(3))}, kLod)});
        });
    const Value place = centre_ * random_scale();
    return join({b_.call(texel, {b_.texture(0), place}).lanes("xw"),
                 b_.call(texel, {b_.texture(1), place}).lanes("zy")});
  }

  // Between the depths that the shadow map holds.
  Value receiver() { return whole_below(7).to(Kind::real) * 0.125 + 0.16; }

  uint32_t add_level(Values& operands, bool is_implicit) {
    if (is_implicit) {
      if (dice_.one_in(2)) return 0;
      operands.push_back(dice_.one_in(3) ? number(dice_.pick({-1, 1}))
                                         : (b_.material() & 1).to(Kind::real) * 2 - 1);
      return kBias;
    }
    if (dice_.one_in(2)) {
      operands.push_back(whole_below(4).to(Kind::real));
      return kLod;
    }
    const double scale = random_scale();
    operands.push_back(b_.constant(real(2), {0, scale / 4}));
    operands.push_back(b_.constant(real(2), {-scale, 0}));
    return kGradient;
  }

  Value sample(bool compares) {
    using enum Op;
    const bool is_implicit = has_quads() && !dice_.one_in(3);
    const bool projects = dice_.one_in(3);
    if (is_implicit && may_demote_ && dice_.one_in(2))
      discard_from_within(dice_, demote, word_at(centre_));
    const double q = projects ? dice_.pick({0.5, 2.0, 4.0}) : 1;
    const Value place = centre_ * ((compares ? 1.0 / kShadowSide : random_scale()) * q);
    Values operands{material(), projects ? join({place, q}) : place};
    uint32_t mask = 0;
    if (compares) {
      operands.push_back(receiver() * q);
      if (!is_implicit) operands.push_back(number(0));
      if (!is_implicit) mask = kLod;
    } else {
      mask = add_level(operands, is_implicit);
    }
    if (dice_.one_in(3)) mask |= add_offset(operands, -8, 7);
    constexpr std::array kOperations{
        ImageSampleExplicitLod,         ImageSampleImplicitLod,        ImageSampleDrefExplicitLod,
        ImageSampleDrefImplicitLod,     ImageSampleProjExplicitLod,    ImageSampleProjImplicitLod,
        ImageSampleProjDrefExplicitLod, ImageSampleProjDrefImplicitLod};
    return apply(kOperations[4 * projects + 2 * compares + is_implicit], real(compares ? 1 : 4),
                 operands, mask);
  }

  Sketch& sketch_;
  Dice& dice_;
  Builder& b_;
  const ShaderStage stage_;
  const bool may_demote_;
  const Value centre_;
};

std::vector<Texture> add_shadow_maps(Sketch& sketch) {
  const Format format = sketch.dice.pick({Format::D16_UNORM, Format::D32_SFLOAT});
  Probe probe({{}, format, 1, {kShadowSide, kShadowSide}});
  probe.add_step({probe.paint(probe.everywhere(), kOpaque, Effect::depth_output)});
  sketch.frame = probe.frame();
  return {{.repeats = true, .compare = Compare::less},
          {.repeats = true, .compare = Compare::greater}};
}

std::vector<Texture> add_materials(Sketch& sketch, bool has_layers) {
  using enum Format;
  std::vector<Texture> textures;
  for (const char* name : {"albedo", "normals"}) {
    ImageSpec image{
        name,
        sketch.dice.pick({R8G8B8A8_UNORM, has_layers ? R8G8B8A8_UINT : R16G16B16A16_SFLOAT}),
        {kMaterialSide, kMaterialSide}};
    image.levels = has_layers ? 1 : 6;
    image.layers = has_layers ? kMaterialLayers : 1;
    textures.push_back({.view = sketch.plan().add_image(std::move(image)),
                        .kind = has_layers ? TextureKind::array : TextureKind::mipmapped,
                        .repeats = !sketch.dice.one_in(4)});
  }
  return textures;
}

}  // namespace

Specimen random_look_ups(Sketch& sketch, ShaderStage stage, Shading& shading) {
  Dice& dice = sketch.dice;
  // A program's two textures are of one kind, and a vertex can wait for no pass.
  shading.textures = stage != ShaderStage::vertex && dice.percent(35)
                         ? add_shadow_maps(sketch)
                         : add_materials(sketch, dice.one_in(6));
  shading.separate_samplers = dice.one_in(3);
  return [&sketch, stage, may_demote = sketch.dares(40)](Builder&, Value centre) {
    return LookUpWriter(sketch, stage, may_demote, centre).any();
  };
}

}  // namespace tileproof::explore
