// What a shader reads and writes beside its stage's own: images, blocks and a workgroup's memory.
#include "generator/hosts.h"
#include "generator/structures.h"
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

// As floats of either width, each is a small multiple of an eighth, and few are alike.
int add_numbers(Plan& plan, int bits) {
  std::vector<Codes> entries(96);
  for (uint32_t i = 0; i < 4 * entries.size(); ++i) {
    const auto number = [&](uint32_t at) {
      return word_of(real().with_bits(bits), (at * 37 % 1021) * 0.125 - 60.0);
    };
    entries[i / 4][i % 4] = bits == 32 ? number(i) : number(2 * i) | number(2 * i + 1) << 16;
  }
  plan.buffers.push_back({"numbers", entries});
  return static_cast<int>(plan.buffers.size()) - 1;
}

// Every member whole, and a scalar of it by computed indices.
Value digest_of_block(Value sum, Value block, Value words) {
  for (uint32_t i = 0; i < block.type().part_count(); ++i) {
    sum = digest_of(sum, somewhere_in(block[i], words[i % 4]).get());
    if (block[i].type().size() <= 12) sum = digest_of(sum, block[i].get());
  }
  return sum;
}

const Axis<Storage> kBlock{"block", {{"uniform", Storage::uniform}, {"storage", Storage::buffer}}};

// Members that each layout pads in its own way. Matrices are by rows in one shape.
SHADER_CASE(blocks, alone() * kStage * kBlock, quick({"fragment_uniform"})) {
  const int turn = static_cast<int>(t[kStage]) + (t[kBlock] == Storage::uniform);
  const Type light = structure({real(3), sint(), matrix(2, 2), real()});
  Frame frame;
  for (const uint16_t order : {uint16_t{0}, uint16_t{kRowMajor}}) {
    const std::vector<Type> members =
        order == 0 ? std::vector{real(3),
                                 real(),
                                 real(2),
                                 array_of(real(), 3),
                                 matrix(3, 3),
                                 array_of(light, 3),
                                 array_of(tree::uint(3), 4),
                                 array_of(array_of(real(2), 2), 3)}
                   : std::vector{matrix(3, 3), matrix(2, 3), array_of(matrix(4, 2), 2), light,
                                 array_of(matrix(4, 4), 2)};
    add_cells(
        frame.plan, t[kStage], Format::R32G32B32A32_UINT,
        {.manner = usual_manner(turn + (order != 0)),
         .buffer = frame.plan.buffers.empty() ? add_numbers(frame.plan, 32) : 0},
        [&](Builder& b, Value cell) {
          b.remark(text("a {} block{}", name_of(t[kBlock]), order ? " with matrices by rows" : ""));
          const Value words = words_from(cell[0] + cell[1] * 32);
          return digest_of_block(words, b.block(t[kBlock], members, order), words);
        });
  }
  t.verify(frame);
}

SHADER_CASE(blocks_of_halves, alone() * kBlock) {
  const auto half = [](int rows) { return real(rows).with_bits(16); };
  Frame frame;
  add_cells(frame.plan, ShaderStage::fragment, Format::R32G32B32A32_UINT,
            {.buffer = add_numbers(frame.plan, 16)}, [&](Builder& b, Value cell) {
              const Value words = words_from(cell[0] + cell[1] * 32);
              return digest_of_block(
                  words,
                  b.block(t[kBlock], {half(1), half(3), half(1), array_of(half(1), 5),
                                      array_of(half(3), 3), matrix(2, 3).with_bits(16)}),
                  words);
            });
  t.verify(frame);
}

// An index into pushed constants must be the same in all invocations.
SHADER_CASE(pushed_arrays, alone() * kStage, quick({"fragment"})) {
  Frame frame;
  Invocation& invocation = add_cells(
      frame.plan, t[kStage], Format::R32G32B32A32_UINT,
      {.buffer = add_numbers(frame.plan, 32),
       .constants = {{"lights", tree::uint()},
                     {"scale", real()},
                     {"shift", real(2)},
                     {"colours", array_of(real(4), 3)}}},
      [&](Builder& b, Value cell) {
        const Value rest = b.block(Storage::buffer, {real(3), array_of(real(3))});
        const Value sum =
            b.variable(join({cell, subject(b.apply(Op::array_length, tree::uint(), {rest})), 0}));
        b.count_to(b.pushed("lights"), [&](Value i) {
          sum.set(digest_of(sum, b.pushed("colours")[2 - i] * b.pushed("scale")));
        });
        return digest_of(digest_of(sum, b.pushed("shift").get()),
                         b.pushed("colours")[1][b.pushed("lights")].get());
      });
  invocation.constants = {{"lights", {3}},
                          {"scale", {-2}},
                          {"shift", {0.5, 7}},
                          {"colours[0]", {1, 2, 3, 4}},
                          {"colours[1]", {-5, 6, 7.5, 8}},
                          {"colours[2]", {9, 10, -11, 12.25}}};
  t.verify(frame);
}

void add_writing_dispatch(Plan& plan, Manner manner, std::array<uint32_t, 3> group,
                          std::array<uint32_t, 3> groups, size_t entries, const Writer& body) {
  Builder b({.stage = ShaderStage::compute, .buffer = BufferUse::written}, manner);
  b.tree().group_size = group;
  b.tree().specializes_group_size = manner.shape == Shape::ssa;
  body(b);
  plan.buffers.push_back(
      {"results", std::vector(entries, Codes{0x40400000, 0x40800000, 0x40a00000, 0x40c00000})});
  plan.operations.emplace_back(Dispatch{{.program = b.finish(), .buffer = 0}, "dispatch", groups});
}

// In groups of 5 by 3 by 2, whose size the pipeline gives in one shape.
SHADER_CASE(compute_inputs, alone() * kShape, quick({"ssa"})) {
  Frame frame;
  add_writing_dispatch(frame.plan, {t[kShape]}, {5, 3, 2}, {2, 3, 2}, 4 * 360, [](Builder& b) {
    const Value id = b.built_in(BuiltIn::GlobalInvocationId).get();
    const Value own =
        b.block(Storage::buffer,
                {array_of(array_of(tree::uint(4), 4))})[0][id[0] + id[1] * 10 + id[2] * 90];
    const Value index = subject(b.built_in(BuiltIn::LocalInvocationIndex).get());
    int place = 0;
    for (const BuiltIn each : {BuiltIn::GlobalInvocationId, BuiltIn::LocalInvocationId,
                               BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups})
      own[place++].set(join({subject(b.built_in(each).get()), index}));
  });
  t.verify(frame);
}

// Parts of records, with their neighbours and padding left alone, and read again by another index.
SHADER_CASE(stores, alone() * kShape) {
  Frame frame;
  const uint16_t order = t[kShape] == Shape::ssa ? kRowMajor : 0;
  add_writing_dispatch(
      frame.plan, usual_manner(t[kShape] == Shape::ssa ? 0 : 3), {32, 1, 1}, {2, 1, 1}, 8 * 64,
      [&](Builder& b) {
        const Value id = b.built_in(BuiltIn::GlobalInvocationId)[0].get();
        const Value x = words_from(id);
        const Value numbers = (x & 63).to(Kind::real) + 1;
        const Value own = b.block(Storage::buffer,
                                  {array_of(structure({real(3), tree::uint(), matrix(3, 3),
                                                       array_of(tree::uint(), 5), tree::uint(2)}))},
                                  order)[0][id];
        const Value before = own[3][x[1] % 5].get();
        own[3][x[0] % 5].set(x[2]);
        own[4].set(join({before, own[3][x[1] % 5]}));
        b.when((x[3] & 1) == 0, [&] { own[0].set(numbers.lanes("xyz")); },
               [&] { own[0][x[2] % 3].set(numbers[3]); });
        own[2][x[3] % 3].set(numbers.lanes("wzy"));
        own[2][x[2] % 3][x[1] % 3].set(-numbers[0]);
        b.when((x[3] & 2) == 0, [&] { b.give(); });
        own[1].set(op(Op::AtomicIAdd, {own[4][0], 5}) + op(Op::AtomicExchange, {own[3][4], x[0]}));
      });
  t.verify(frame);
}

const Axis<Storage> kMemory{
    "memory",
    {{"storage", Storage::buffer}, {"workgroup", Storage::workgroup}, {"private", Storage::own}}};

// Each invocation has words and vectors of its own.
SHADER_CASE(memory_order, alone() * kMemory, quick({"workgroup"})) {
  static constexpr uint32_t kInvocations = 32;
  static constexpr uint32_t kElements = kInvocations * kAccessedElements;
  const Storage storage = t[kMemory];
  Frame frame;
  const auto body = [&](Builder& b) {
    const Value id = b.built_in(BuiltIn::LocalInvocationIndex).get();
    const Value block = b.block(
        Storage::buffer, {array_of(tree::uint(4), kInvocations), array_of(tree::uint(), kElements),
                          array_of(tree::uint(4), kElements)});
    const bool is_private = storage == Storage::own;
    const Value first = id * (is_private ? 0 : kAccessedElements);
    Value sum = words_from(id);
    for (uint32_t i = 0; i < 2; ++i) {
      const Value all = storage == Storage::buffer
                            ? block[1 + i]
                            : b.variable(array_of(tree::uint(i ? 4 : 1),
                                                  is_private ? kAccessedElements : kElements),
                                         storage);
      const auto element = [&](Value at) { return all[is_private ? at : first + at]; };
      sum = accesses(b, element, sum, 2 * static_cast<uint32_t>(storage) + i, !is_private);
    }
    block[0][id].set(sum);
  };
  add_writing_dispatch(frame.plan, {storage == Storage::workgroup ? Shape::plain : Shape::ssa},
                       {kInvocations, 1, 1}, {1, 1, 1}, kInvocations + kElements / 4 + kElements,
                       body);
  t.verify(frame);
}

// As light culling does: a tile's invocations pool what they found, between barriers.
SHADER_CASE(workgroups, alone() * kShape) {
  Frame frame;
  add_writing_dispatch(frame.plan, {t[kShape]}, {8, 8, 1}, {3, 1, 1}, 3 * 192, [](Builder& b) {
    using enum Op;
    const Value index = b.built_in(BuiltIn::LocalInvocationIndex).get();
    const Value number = b.built_in(BuiltIn::WorkgroupId)[0] * 64 + index;
    const Value x = words_from(number);
    const Value cells =
        b.variable(array_of(structure({real(3), boolean(), matrix(2, 2), tree::uint()}), 64),
                   Storage::workgroup);
    const Value words = b.variable(array_of(tree::uint(), 6), Storage::workgroup);
    const Value numbers = b.variable(array_of(sint(), 2), Storage::workgroup);
    const Value eighths = (x & 63).to(Kind::real) * 0.125;
    cells[index].set(
        b.construct(cells.type().part(0),
                    {eighths.lanes("xyz"), x[0] > x[1],
                     b.construct(matrix(2, 2), {eighths.lanes("wx"), eighths.lanes("zy")}), x[3]}));
    b.when(index < 6, [&] {
      words[index].set(select(index == 1 || index == 3, b.constant(tree::uint(), -1), 0));
    });
    b.when(index < 2, [&] { numbers[index].set(0); });
    b.state(barrier);
    int place = 0;
    for (const Op each : {AtomicIAdd, AtomicUMin, AtomicUMax, AtomicAnd, AtomicOr, AtomicXor}) {
      const Value bit = 1 << (x[1] & 31);
      b.when((x[2] & 3) == 0, [&] {
        op(each, {words[place], each == AtomicAnd ? ~bit : each == AtomicOr ? bit : x[0]});
      });
      ++place;
    }
    op(AtomicSMin, {numbers[0], x[1].to(Kind::sint)}),
        op(AtomicSMax, {numbers[1], x[2].to(Kind::sint)});
    const Value seen = digest_of(digest_of(x, cells[x[0] & 63].get()),
                                 cells[63 - index][2][x[1] & 1][x[2] & 1].get());
    b.state(barrier);
    cells[index][3].set(seen[0]);
    b.state(barrier);
    const Value own = b.block(Storage::buffer, {array_of(array_of(tree::uint(4), 3))})[0][number];
    own[0].set(seen);
    own[1].set(join({words[0], words[1], words[2], words[3]}));
    own[2].set(
        join({words[4], words[5], numbers[index & 1].to(Kind::uint), cells[(index + 1) & 63][3]}));
  });
  t.verify(frame);
}

SHADER_CASE(storage_images, alone(), quick()) {
  Frame frame;
  for (const Format format : {Format::R8G8B8A8_UNORM, Format::R16G16B16A16_SFLOAT}) {
    add_cells(frame.plan, ShaderStage::compute, format, {}, [](Builder& b, Value cell) {
      const Value size = subject(b.apply(Op::image_size, sint(2), {})).to(Kind::real);
      return join(
          {(words_from(cell[0] + cell[1] * 32).lanes("xy") & 63).to(Kind::real) * 0.03 - 0.4,
           size * (1.0 / 64)});
    });
  }
  // As lights are added up in place.
  add_cells(frame.plan, ShaderStage::compute, Format::R32G32B32A32_UINT, {},
            [](Builder& b, Value cell) {
              const Value at = cell.to(Kind::sint);
              const Value words = words_from(cell[0] + cell[1] * 32);
              const auto add = [&](Value more) {
                op(Op::write_image,
                   {at, mixed(subject(b.apply(Op::read_image, tree::uint(4), {at})), more)});
              };
              op(Op::write_image, {at, words});
              add(words >> 3), add(words * 5);
              b.count_to(words[0] & 3, add);
              return b.apply(Op::read_image, tree::uint(4), {at});
            });
  t.verify(frame);
}

}  // namespace
}  // namespace tileproof
