// Each way in which a shader looks into a texture.
#include "generator/hosts.h"
#include "shader_axes.h"

namespace tileproof {
namespace {

using namespace programs;

// Takes a cell's column and row within its band, as floats.
using LookUp = std::function<Value(Builder&, Value)>;

// Each is in a primitive of its own, or else in a row of cells, since a derivative needs all of its
// primitive to get there.
void add_look_ups(Plan& plan, ShaderStage stage, Shading given, const std::vector<LookUp>& all) {
  const auto choose = [&](Builder& b, Value which, Value place) {
    const Value shown = b.variable(b.constant(real(4), 0));
    std::vector<Builder::Case> cases;
    for (const LookUp& each : all) {
      cases.push_back({{static_cast<uint32_t>(cases.size())}, [&] {
                         Values lanes{each(b, place.to(Kind::real) + 0.5).to(Kind::real)};
                         lanes.resize(5 - lanes[0].type().rows);
                         shown.set(join(lanes));
                       }});
    }
    b.choose(which, cases);
    return shown.get();
  };
  if (stage != ShaderStage::fragment) {
    add_cells(plan, stage, Format::R32G32B32A32_SFLOAT, given,
              [&](Builder& b, Value cell) { return choose(b, cell[1], cell); });
    return;
  }
  constexpr Size kSize{32, 64};
  const int view = plan.add_image({"results", Format::R32G32B32A32_SFLOAT, kSize});
  plan.operations.emplace_back(
      Pass{{{view, Load::clear}}, {{.name = "look-ups", .outputs = {view}}}});
  given.fragment = [&](Builder& b) { b.output(0).set(choose(b, b.material(), b.pixel())); };
  add_draw(plan, FlatMesh(kSize).grid({16, 3}, all.size(), 0.5), given);
}

Value on_image(Op operation, const Type& result, const Values& operands, uint32_t mask = 0) {
  return subject(operands[0].builder()->apply(operation, result, operands, {mask}));
}

Value whole_of(Value at, int most) { return at.to(Kind::sint) % most; }
Value pair_of(Builder& b, Kind kind, double x, double y) {
  return b.constant(Type{kind}.with_rows(2), {x, y});
}

// So many texels of a texture 32 wide to a pixel: levels 0, 1 and 2 with room to spare.
constexpr double kLevel0 = 0.8 / 32;
constexpr double kLevel1 = 1.68 / 32;
constexpr double kLevel2 = 3.36 / 32;

// The textures are two of floats with other samplers and sizes, and one of integers.
std::vector<LookUp> explicit_look_ups() {
  using enum Op;
  return {
      [](Builder& b, Value at) {
        return on_image(ImageSampleExplicitLod, real(4),
                        {b.texture(0), at * kLevel1, whole_of(at[0], 4).to(Kind::real)}, kLod);
      },
      [](Builder& b, Value at) {
        return on_image(
            ImageSampleExplicitLod, real(4),
            {b.texture(1), at * kLevel1, b.constant(real(), 0), pair_of(b, Kind::sint, -3, 7)},
            kLod | kConstantOffset);
      },
      [](Builder& b, Value at) {
        const Value scale = select(at[0] < 9, b.constant(real(), kLevel1), kLevel2);
        return on_image(ImageSampleExplicitLod, real(4),
                        {b.texture(0), at * kLevel0, join({0, scale * 0.25}), join({-scale, 0})},
                        kGradient);
      },
      [](Builder& b, Value at) {
        const Value w = at[0] * 0.25 + 1;
        return on_image(ImageSampleProjExplicitLod, real(4),
                        {b.texture(0), join({at * kLevel1 * w, w}), b.constant(real(), 1)}, kLod);
      },
      [](Builder& b, Value at) {
        return on_image(ImageSampleExplicitLod, tree::uint(4),
                        {b.texture(2), at * kLevel0 * 1.25, b.constant(real(), 0)}, kLod);
      },
      [](Builder& b, Value at) {
        return on_image(ImageFetch, real(4), {b.texture(0), whole_of(at, 8), whole_of(at[0], 3)},
                        kLod);
      },
      [](Builder& b, Value at) {
        return on_image(ImageFetch, real(4),
                        {b.texture(1), whole_of(at, 7) + 2, 0, pair_of(b, Kind::sint, 3, -2)},
                        kLod | kConstantOffset);
      },
      [](Builder& b, Value at) {
        return on_image(ImageFetch, tree::uint(4), {b.texture(2), whole_of(at, 16), 0}, kLod)
            .lanes("wy");
      },
      [](Builder& b, Value at) {
        return on_image(ImageGather, real(4), {b.texture(0), (at + 0.5) * (1.0 / 32), 0});
      },
      [](Builder& b, Value at) {
        return on_image(ImageGather, real(4), {b.texture(0), (at + 0.5) * (1.0 / 32), 2});
      },
      [](Builder& b, Value at) {
        return on_image(ImageGather, tree::uint(4), {b.texture(2), (at - 0.5) * (1.0 / 32), 3});
      },
      [](Builder& b, Value at) {
        return join({on_image(ImageQuerySizeLod, sint(2), {b.texture(1), whole_of(at[0], 4)}),
                     on_image(ImageQueryLevels, sint(), {b.texture(0)}),
                     on_image(ImageQueryLevels, sint(), {b.texture(1)})});
      },
      [](Builder& b, Value at) {
        b.remark("a function with an image as its parameter");
        const Value texel =
            b.function(real(4), {{b.texture(0).type()}, {real(2)}}, [&](const Values& p) {
              b.give({on_image(ImageSampleExplicitLod, real(4), {p[0], p[1], b.constant(real(), 0)},
                               kLod)});
            });
        return join({b.call(texel, {b.texture(0), at * kLevel1}).lanes("xw"),
                     b.call(texel, {b.texture(1), at * kLevel1}).lanes("zy")});
      },
      [](Builder& b, Value at) {
        b.remark("look-ups in a loop, each at a place that the last one gave");
        const Value place = b.variable(whole_of(at, 32));
        b.count_to(whole_of(at[0], 3), [&](Value) {
          place.set(
              (b.apply(ImageFetch, tree::uint(4), {b.texture(2), place, 0}, {kLod}).lanes("zx") %
               29)
                  .to(Kind::sint));
        });
        b.marks = kRelaxed;
        const Value texel = on_image(ImageFetch, real(4), {b.texture(0), place, 0}, kLod);
        b.marks = 0;
        return texel;
      }};
}

std::vector<LookUp> implicit_look_ups() {
  using enum Op;
  return {
      [](Builder& b, Value at) {
        return on_image(ImageSampleImplicitLod, real(4), {b.texture(0), at * kLevel1});
      },
      [](Builder& b, Value at) {
        return on_image(ImageSampleImplicitLod, real(4),
                        {b.texture(0), at.lanes("yx") * pair_of(b, Kind::real, kLevel2, -kLevel0)});
      },
      [](Builder& b, Value at) {
        const Value bias = (b.material() & 1).to(Kind::real) * 2 - 1;
        return on_image(ImageSampleImplicitLod, real(4), {b.texture(0), at * kLevel1, bias}, kBias);
      },
      [](Builder& b, Value at) {
        return on_image(
            ImageSampleImplicitLod, real(4),
            {b.texture(0), at * kLevel0, b.constant(real(), 1), pair_of(b, Kind::sint, 1, -8)},
            kBias | kConstantOffset);
      },
      [](Builder& b, Value at) {
        return on_image(ImageSampleProjImplicitLod, real(4),
                        {b.texture(0), join({at * kLevel1 * 4, 4})});
      },
      [](Builder& b, Value at) {
        const auto level = [&](double across, double down) {
          return on_image(ImageQueryLod, real(2),
                          {b.texture(0), at * pair_of(b, Kind::real, across, down)})[1];
        };
        return join({level(kLevel0, kLevel2), level(kLevel0 / 4, kLevel0 / 8)});
      },
      [](Builder& b, Value at) {
        b.remark("an implicit level of detail in a function");
        const Value texel = b.function(
            real(4), {{b.texture(0).type()}, {real(2)}},
            [&](const Values& p) { b.give({on_image(ImageSampleImplicitLod, real(4), p)}); });
        return b.call(texel, {b.texture(0), at * kLevel2});
      }};
}

Shading with_materials(Plan& plan) {
  const int first = plan.add_image(
      {.name = "material", .format = Format::R8G8B8A8_UNORM, .size = {32, 32}, .levels = 6});
  const int second = plan.add_image({.name = "other material",
                                     .format = Format::R16G16B16A16_SFLOAT,
                                     .size = {20, 13},
                                     .levels = 4});
  const int third = plan.add_image({"indices", Format::R8G8B8A8_UINT, {32, 32}});
  return {.textures = {{.view = first, .kind = TextureKind::mipmapped, .repeats = true},
                       {.view = second, .kind = TextureKind::mipmapped},
                       {.view = third, .repeats = true}}};
}

// Samplers are apart from their images in the optimised shape, as in HLSL and WGSL.
SHADER_CASE(textures, alone() * kStage * kShape, quick({"fragment_plain"})) {
  Frame frame;
  Shading given = with_materials(frame.plan);
  given.manner = {t[kShape]};
  given.separate_samplers = (t[kShape] == Shape::ssa) == (t[kStage] != ShaderStage::compute);
  std::vector<LookUp> all = explicit_look_ups();
  if (t[kStage] == ShaderStage::fragment)
    std::ranges::copy(implicit_look_ups(), back_inserter(all));
  add_look_ups(frame.plan, t[kStage], given, all);
  t.verify(frame);
}

// Short programs without a branch, as materials are. A GPU interpolates and samples for those
// before they start, or within the instruction that uses the result.
SHADER_CASE(materials, alone(), quick()) {
  constexpr Size kSize{32, 32};
  Frame frame;
  Plan& plan = frame.plan;
  const int target = plan.add_image({"results", Format::R32G32B32A32_SFLOAT, kSize});
  plan.operations.emplace_back(
      Pass{{{target, Load::clear}}, {{.name = "materials", .outputs = {target}}}});
  std::vector<Texture> textures;
  for (const char* name : {"albedo", "normals", "masks"})
    textures.push_back(
        {.view = plan.add_image({name, Format::R8G8B8A8_UNORM, kSize}), .repeats = true});

  const auto vertex = [](Builder& v) {
    const Value uv = v.position().lanes("xy") * 0.5 + 0.5;
    v.out(real(2), 0).set(uv);
    v.out(real(4), 1).set(join({uv.lanes("yx"), uv + 0.25}));
    v.out(real(4), 2).set(join({uv * 2, uv[0] + 1, 2}));
    v.out(real(3), 3).set(join({uv - 0.5, uv[1] + 2}));
    v.place_vertex(v.position());
  };
  const auto sample = [](Builder& b, int texture, Value at) {
    return on_image(Op::ImageSampleImplicitLod, real(4), {b.texture(texture), at});
  };
  const std::vector<std::function<Value(Builder&)>> materials{
      [&](Builder& b) {
        const Value masks = sample(b, 2, b.in(real(2), 0));
        const Value normal = sample(b, 1, b.in(real(4), 1).lanes("xy"));
        return sample(b, 0, b.in(real(4), 1).lanes("zw")) * masks[3] + normal.lanes("wzyx");
      },
      [&](Builder& b) {
        const Value projected = b.in(real(4), 2).get();
        const Value normal = sample(b, 1, projected.lanes("xy") / projected[3]);
        const Value other = b.in(real(3), 3).get();
        return join({normal.lanes("xy") / other[2], other.lanes("yx") / b.in(real(4), 1)[3]});
      },
      [&](Builder& b) {
        const Value first = b.in(real(3), 3).get();
        const Value second = b.in(real(4), 2).get();
        return join({first.lanes("xy") / first[2], second[0] / second[2], second[2] * first[1]});
      },
      [&](Builder& b) {
        b.marks = kRelaxed;
        const Value albedo = sample(b, 1, b.in(real(2), 0).get());
        const Value normal = op(Op::Normalize, {b.in(real(3), 3, kRelaxed)});
        const Value shade = clamp(op(Op::Dot, {normal, albedo.lanes("zyx") * 2 - 1}), 0, 1);
        b.marks = 0;
        return join({albedo.lanes("xyz") * shade, albedo[3]});
      }};
  int top = 0;
  for (const auto& material : materials) {
    add_draw(plan, FlatMesh(kSize).quad({0, top, 32, 8}, 0.5),
             {[&](Builder& b) { b.output(0).set(material(b)); }, vertex, {}, textures});
    top += 8;
  }
  t.verify(frame);
}

SHADER_CASE(gather_offsets, alone()) {
  Frame frame;
  const auto gather = [](int texture, int channel, double right, double down) {
    return [=](Builder& b, Value at) {
      return on_image(Op::ImageGather, b.texture(texture).type().part(0),
                      {b.texture(texture), (at + 0.5) * (1.0 / 32), channel,
                       pair_of(b, Kind::sint, right, down)},
                      kConstantOffset);
    };
  };
  add_look_ups(frame.plan, ShaderStage::fragment, with_materials(frame.plan),
               {gather(0, 1, -8, 7), gather(0, 3, 1, 0), gather(2, 0, 2, -1)});
  t.verify(frame);
}

SHADER_CASE(textures_after_demote, alone()) {
  Frame frame;
  add_look_ups(frame.plan, ShaderStage::fragment, with_materials(frame.plan),
               {[](Builder& b, Value at) {
                 b.when(whole_of(at[0] + at[1], 3) != 0, [&] { b.state(Op::demote); });
                 const Value place = b.pixel().to(Kind::real) * kLevel2;
                 return on_image(Op::ImageSampleImplicitLod, real(4), {b.texture(0), place});
               }});
  t.verify(frame);
}

SHADER_CASE(shadow_textures, alone(), quick()) {
  using enum Op;
  Probe probe({.formats = {}, .depth = Format::D16_UNORM, .size = {16, 16}});
  probe.add_step({probe.paint(probe.everywhere(), kOpaque, Effect::depth_output)});
  Frame frame = probe.frame();
  // Between the depths that were painted.
  const auto depth = [](Value at) {
    return whole_of(at[0] * 3 + at[1], 7).to(Kind::real) * 0.125 + 0.16;
  };
  const auto place = [](Value at) { return at * 0.0625; };
  const auto zero = [](Builder& b) { return b.constant(real(), 0); };
  add_look_ups(
      frame.plan, ShaderStage::fragment,
      {.textures = {{.view = 0, .repeats = true, .compare = Compare::less},
                    {.view = 0, .repeats = true, .compare = Compare::greater}}},
      {[&](Builder& b, Value at) {
         return on_image(ImageSampleDrefImplicitLod, real(), {b.texture(0), place(at), depth(at)});
       },
       [&](Builder& b, Value at) {
         return on_image(ImageSampleDrefExplicitLod, real(),
                         {b.texture(1), place(at), depth(at), zero(b)}, kLod);
       },
       [&](Builder& b, Value at) {
         return on_image(
             ImageSampleDrefExplicitLod, real(),
             {b.texture(0), place(at), depth(at), zero(b), pair_of(b, Kind::sint, -1, 2)},
             kLod | kConstantOffset);
       },
       [&](Builder& b, Value at) {
         return on_image(ImageSampleProjDrefImplicitLod, real(),
                         {b.texture(1), join({place(at) * 4, 4}), depth(at) * 4});
       },
       [&](Builder& b, Value at) {
         return on_image(ImageSampleProjDrefExplicitLod, real(),
                         {b.texture(0), join({place(at) * 0.5, 0.5}), depth(at) * 0.5, zero(b)},
                         kLod);
       },
       [&](Builder& b, Value at) {
         return on_image(ImageDrefGather, real(4), {b.texture(0), place(at + 0.5), depth(at)});
       }});
  t.verify(frame);
}

SHADER_CASE(array_textures, alone()) {
  using enum Op;
  Frame frame;
  const int layers = frame.plan.add_image(
      {.name = "layers", .format = Format::R8G8B8A8_UNORM, .size = {16, 8}, .layers = 3});
  // A layer's coordinate is rounded, and clamped at both ends.
  const auto place = [](Value at) { return join({at * 0.0625, at[0] * 0.4 - 1.4}); };
  add_look_ups(
      frame.plan, ShaderStage::fragment,
      {.textures = {{.view = layers, .kind = TextureKind::array, .repeats = true}}},
      {[&](Builder& b, Value at) {
         return on_image(ImageSampleImplicitLod, real(4), {b.texture(0), place(at)});
       },
       [&](Builder& b, Value at) {
         return on_image(ImageFetch, real(4),
                         {b.texture(0), join({whole_of(at, 8), whole_of(at[0], 3)}), 0}, kLod);
       },
       [&](Builder& b, Value at) {
         return on_image(
             ImageGather, real(4),
             {b.texture(0), join({(at + 0.5) * pair_of(b, Kind::real, 0.0625, 0.125), 2}), 1});
       },
       [&](Builder& b, Value) { return on_image(ImageQuerySizeLod, sint(3), {b.texture(0), 0}); }});
  t.verify(frame);
}

SHADER_CASE(multisampled_textures, alone()) {
  using enum Op;
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .samples = 4, .size = {16, 6}});
  probe.add_step({probe.paint(probe.triangle(0)), probe.paint(probe.triangle(1))});
  Frame frame = probe.frame();
  add_look_ups(frame.plan, ShaderStage::fragment, {.textures = {{0}}},
               {[](Builder& b, Value at) {
                  return on_image(ImageFetch, real(4),
                                  {b.texture(0), at.to(Kind::sint), whole_of(at[0], 4)},
                                  kSampleIndex);
                },
                [](Builder& b, Value) {
                  return join({on_image(ImageQuerySize, sint(2), {b.texture(0)}),
                               on_image(ImageQuerySamples, sint(), {b.texture(0)})});
                }});
  t.verify(frame);
}

}  // namespace
}  // namespace tileproof
