// What passes between the stages of a pipeline, and what a fragment shader gets and gives beside.
#include "axes.h"
#include "generator/hosts.h"
#include "generator/operations.h"
#include "shader_axes.h"
#include "shader_frames.h"

namespace tileproof {
namespace {

using namespace programs;

// Two triangles in steep perspective. Their normals are barycentric weights, and no two vertices
// have one material.
Mesh leaning_panel() {
  Mesh panel{.transform = Camera{kStageSize, 2.0 / 32, 1, 12}.projection()};
  add_panel(panel, {0.2, 0.1, -3.5}, {1.6, 0.3, -1}, {-0.2, 1.7, -0.8}, 0);
  for (uint32_t v = 0; v < panel.vertices.size(); ++v) {
    panel.vertices[v].normal = {};
    panel.vertices[v].normal[v % 3] = 1;
    panel.vertices[v].material = 3 + 5 * v;
  }
  return panel;
}

// Each pixel shows one of these.
void show_in_turn(Builder& b, const Values& values) {
  const Value pixel = b.pixel();
  const Value turn = (pixel[0] + pixel[1] * 5) % values.size();
  Value shown = b.constant(real(4), 0);
  for (size_t i = 0; i < values.size(); ++i) {
    Values lanes{subject(values[i].get()).to(Kind::real)};
    lanes.resize(5 - values[i].type().rows);
    shown = select(turn == i, join(lanes), shown);
  }
  b.output(0).set(shown);
}

struct Varying {
  Type type;
  uint32_t location;
  uint16_t marks = 0;
  uint32_t component = 0;
  uint16_t only_in_vertex = 0;
  uint16_t only_in_fragment = 0;
};

// Gives each scalar of each a value of its own.
void write_varyings(Builder& v, const std::vector<Varying>& varyings) {
  int turn = 0;
  const std::function<void(Value)> fill = [&](Value place) {
    const Type type = place.type();
    for (uint32_t i = 0; i < type.part_count(); ++i) fill(place[i]);
    if (!type.is_scalar()) return;
    ++turn;
    const Value own =
        type.kind == Kind::real
            ? v.normal()[turn % 3] * (turn % 5 + 1) + (turn % 7 - 3)
            : v.material().to(type.kind) * (turn + 100) - (type.kind == Kind::sint ? 999 : 0);
    place.set(own.to(type.kind, type.bits));
  };
  for (const Varying& each : varyings)
    fill(v.out(each.type, each.location, each.only_in_vertex, each.component));
  v.place_vertex(v.position());
}

Values read_varyings(Builder& b, const std::vector<Varying>& varyings) {
  Values all;
  const std::function<void(Value)> add = [&](Value place) {
    const Type type = place.type();
    if (type.is_basic() && !type.is_matrix()) return all.push_back(place);
    for (uint32_t i = 0; i < type.part_count(); ++i) add(place[i]);
    if (type.kind != Kind::structure) add(place[b.pixel()[1] % type.part_count()]);
  };
  for (const Varying& each : varyings)
    add(b.in(each.type, each.location, each.marks | each.only_in_fragment, each.component));
  return all;
}

Frame showing(const std::vector<Varying>& varyings, int samples = 1, Manner manner = {}) {
  Frame frame = frame_of_floats(samples);
  add_draw(frame.plan, leaning_panel(),
           {[&](Builder& b) { show_in_turn(b, read_varyings(b, varyings)); },
            [&](Builder& v) { write_varyings(v, varyings); }, manner});
  return frame;
}

const Axis<std::vector<Varying>> kVaryings{
    "varying_types",
    {{"vectors",
      {{real(), 0},
       {real(2), 1},
       {real(3), 2},
       {real(4), 3},
       {sint(), 4, kFlat},
       {sint(3), 5, kFlat},
       {tree::uint(), 6, kFlat},
       {tree::uint(4), 7, kFlat},
       {real(2), 8, kFlat},
       {real(4), 9, kLinear},
       {real(4), 10},
       {real(4), 11, kFlat},
       {real(4), 12},
       {real(4), 13},
       {real(), 14, kLinear}}},
     {"aggregates",
      {{matrix(3, 3), 0},
       {array_of(real(2), 3), 3},
       {structure({real(3), array_of(real(), 2)}), 6},
       {array_of(sint(2), 2), 10, kFlat},
       {matrix(2, 4), 13, kFlat}}},
     {"components",
      {{real(2), 0},
       {real(), 0, 0, 2},
       {real(), 0, 0, 3},
       {real(), 1, kLinear},
       {real(3), 1, kLinear, 1},
       {sint(2), 5, kFlat},
       {sint(2), 5, kFlat, 2},
       {array_of(real(), 2), 7, 0, 3},
       {array_of(real(2), 2), 7},
       {real(), 14, 0, 1}}},
     {"mediump",
      {{real(3), 0, 0, 0, kRelaxed, kRelaxed},
       {real(2), 1, 0, 0, kRelaxed},
       {real(4), 2},
       {real(), 3, 0, 0, 0, kRelaxed},
       {sint(2), 4, kFlat, 0, kRelaxed, kRelaxed},
       {tree::uint(), 5, kFlat, 0, kRelaxed},
       {real(3), 6, kFlat, 0, kRelaxed, kRelaxed}}},
     {"float16",
      {{real(3).with_bits(16), 0},
       {real(), 1},
       {real(2).with_bits(16), 2, kFlat},
       {real(4).with_bits(16), 3, kLinear}}},
     {"int16",
      {{sint(3).with_bits(16), 0, kFlat}, {real(), 1}, {tree::uint().with_bits(16), 2, kFlat}}}}};

SHADER_CASE(varyings, alone() * kVaryings, quick({"vectors"})) {
  t.verify(showing(t[kVaryings], 1, usual_manner(t[kVaryings].size())));
}

// A linker drops, merges and moves varyings that are unused, constant, alike or plain copies.
SHADER_CASE(linked_varyings, alone() * kShape, quick({"plain"})) {
  Frame frame = frame_of_floats();
  frame.plan.buffers = {
      {"uniforms", std::vector<Codes>{{0x3fc00000, 0xc0200000, 0x3e800000, 0x41200000}}}};
  const auto vertex = [](Builder& v) {
    const Value given = v.block(Storage::uniform, {real(4)})[0];
    const Value own = v.normal().get();
    v.out(real(4), 0).set(join({own, 7}));
    v.out(real(4), 1).set(given);
    v.out(real(4), 2).set(v.constant(real(4), {0, 1, 1, 0.5}));
    for (const uint32_t location : {3, 4, 5}) v.out(real(2), location).set(own.lanes("zx") + 2);
    v.out(real(3), 6).set(own * given[1] + given.lanes("zwx"));
    const Value twice = v.out(real(4), 7);
    twice.set(join({1, own}));
    v.when(v.material() > 10, [&] { twice[v.material() & 3].set(twice[0] + 3); });
    v.place_vertex(v.position());
    v.out(real(2), 8).set(v.built_in(BuiltIn::Position).lanes("zw"));
  };
  const auto fragment = [](Builder& b) {
    show_in_turn(b, {b.in(real(4), 1), b.in(real(4), 2), b.in(real(2), 3), b.in(real(2), 4, kFlat),
                     b.in(real(2), 5, kLinear), b.in(real(3), 6)[1] * 2 + 1, b.in(real(4), 7),
                     b.in(real(2), 8)});
  };
  add_draw(frame.plan, leaning_panel(),
           {.fragment = fragment, .vertex = vertex, .manner = {t[kShape]}, .buffer = 0});
  t.verify(frame);
}

// Each has its own load from each source, so that a compiler can fold it into that.
SHADER_CASE(modified_inputs, on({Path::subpass, Path::tile_image}), quick()) {
  using enum Format;
  Frame frame = empty_frame({R16G16B16A16_SFLOAT, R16G16B16A16_SFLOAT, R16G16B16A16_SFLOAT});
  Plan& plan = frame.plan;
  const auto numbers = [](Value words) { return (words & 63).to(Kind::real) * 0.0625 - 2; };
  plan.passes()[0]->steps[0].outputs[0] = kUnused;
  add_draw(plan, FlatMesh(kStageSize).quad(whole(kStageSize), 0.5), {[&](Builder& b) {
             const Value words = words_from(b.pixel()[0] + b.pixel()[1] * 32);
             b.output(1).set(numbers(words)), b.output(2).set(numbers(words >> 8));
           }});
  frame.checks.checkpoints = {plan.steps()[0]->name};
  plan.passes()[0]->steps.push_back(
      {.name = "modifiers", .outputs = {0}, .inputs = {kUnused, 1, 2}});
  const int view = plan.add_image({"material", R16G16B16A16_SFLOAT, kStageSize});
  const std::array<float, 4> given{-1.5, 0.25, 3, -0.75};
  plan.buffers = {{"uniforms", std::vector(8, std::bit_cast<Codes>(given))}};

  const auto vertex = [&](Builder& v) {
    for (uint32_t i = 0; i < 4; ++i)
      v.out(real(4), i).set(numbers(words_from(v.material() * 4 + i)));
    v.place_vertex(v.position());
  };
  const auto fragment = [&](Builder& b) {
    const Value at = b.pixel().to(Kind::sint);
    Values shown;
    int i = 0;
    for (const auto modified : float_modifiers()) {
      const Value texel = b.apply(Op::ImageFetch, real(4), {b.texture(0), at ^ i, 0}, {kLod});
      const Value slope = op(Op::DPdxFine, {(at[0] * (at[1] - 12 - i)).to(Kind::real) * 0.125});
      shown.push_back(join({modified(b.in(real(4), i / 4, kFlat)[i % 4].get()),
                            modified(b.in(real(4), 2 + i / 4)[i % 4].get()),
                            modified(b.read(b.attachment(1 + i / 4))[i % 4]), modified(slope)}));
      shown.push_back(modified(b.block(Storage::uniform, {array_of(real(4), 8)})[0][i].get()));
      shown.push_back(modified(texel));
      ++i;
    }
    show_in_turn(b, shown);
  };
  add_draw(plan, FlatMesh(kStageSize).grid({8, 8}, 16, 0.5),
           {.fragment = fragment,
            .vertex = vertex,
            .textures = {{view}},
            .buffer = 0,
            .reads_attachments = true});
  t.verify(frame);
}

const Axis<uint16_t> kSampledAt{"interpolation", {{"centroid", kCentroid}, {"sample", kPerSample}}};

SHADER_CASE(interpolation, alone() * kSampledAt * kOneOrFourSamples) {
  const uint16_t at = t[kSampledAt];
  const auto with = [&](uint16_t more) { return static_cast<uint16_t>(at | more); };
  t.verify(showing({{real(3), 0, at},
                    {real(3), 1, with(kLinear)},
                    {real(3), 2},
                    {real(2), 3, kLinear},
                    {real(2), 4, with(kFlat)}},
                   t[kOneOrFourSamples]));
}

SHADER_CASE(interpolation_functions, alone() * kOneOrFourSamples) {
  const int samples = t[kOneOrFourSamples];
  const std::vector<Varying> varyings{
      {real(3), 0}, {real(2), 1, kLinear}, {array_of(real(), 2), 2, kCentroid}};
  const auto fragment = [&](Builder& b) {
    const Value pixel = b.pixel();
    Values shown;
    for (const Value& place :
         {b.in(real(3), 0), b.in(real(2), 1, kLinear), b.in(varyings[2].type, 2, kCentroid)[1]}) {
      shown.push_back(op(Op::InterpolateAtCentroid, {place}));
      shown.push_back(op(Op::InterpolateAtSample, {place, (pixel[1] % samples).to(Kind::sint)}));
      shown.push_back(
          op(Op::InterpolateAtOffset, {place, (((pixel * 5) & 15).to(Kind::real) - 8) * 0.0625}));
    }
    shown.push_back(
        op(Op::InterpolateAtOffset, {b.in(real(3), 0), b.constant(real(2), {0.4375, -0.5})}));
    shown.push_back(op(Op::InterpolateAtSample, {b.in(real(3), 0), samples - 1}));
    show_in_turn(b, shown);
  };
  Frame frame = frame_of_floats(samples);
  add_draw(frame.plan, leaning_panel(),
           {fragment, [&](Builder& v) { write_varyings(v, varyings); }});
  t.verify(frame);
}

// Which side is the front goes by the winding, the state and the viewport.
SHADER_CASE(built_in_inputs, alone() * kOneOrFourSamples, quick({"1x"})) {
  const auto fragment = [](Builder& b) {
    const Value is_front = b.built_in(BuiltIn::FrontFacing);
    const Value side = b.variable(b.normal());
    b.when(!is_front, [&] { side.set(-side); });
    show_in_turn(b,
                 {b.built_in(BuiltIn::FragCoord), side,
                  join({is_front, !is_front, b.built_in(BuiltIn::HelperInvocation)}),
                  select(is_front, b.constant(real(), 1), -1), b.built_in(BuiltIn::SampleMask)[0]});
  };
  Frame frame = frame_of_floats(t[kOneOrFourSamples]);
  FlatMesh flat(kStageSize);
  flat.triangle({1, 1}, {30, 2.25}, {3, 12}, 0.25).triangle({31, 20}, {2, 30.25}, {29, 31}, 0.75);
  if (t[kOneOrFourSamples] == 1) add_draw(frame.plan, leaning_panel(), {fragment});
  add_draw(frame.plan, flat, {fragment});
  t.verify(frame);
  for (Draw* draw : frame.plan.passes()[0]->steps[0].draws())
    draw->viewport = Viewport{whole(kStageSize), true};
  t.verify(frame);
}

SHADER_CASE(sample_inputs, alone()) {
  Frame frame = frame_of_floats(4);
  add_draw(frame.plan, leaning_panel(), {[](Builder& b) {
             show_in_turn(
                 b, {join({b.built_in(BuiltIn::SampleId), b.built_in(BuiltIn::SampleMask)[0]}),
                     b.built_in(BuiltIn::SamplePosition), b.built_in(BuiltIn::FragCoord)});
           }});
  t.verify(frame);
}

SHADER_CASE(point_inputs, alone()) {
  Frame frame = frame_of_floats();
  FlatMesh points(kStageSize, Topology::points);
  points.vertex({8, 9}, 0.5, 1, {8, 2, 3}).vertex({22.5, 20.5}, 0.5, 2, {5, -1, 4});
  add_draw(frame.plan, points, {[](Builder& b) {
             show_in_turn(b, {b.built_in(BuiltIn::PointCoord), b.normal(),
                              b.built_in(BuiltIn::FrontFacing)});
           }});
  t.verify(frame);
}

// Outputs of fewer lanes, in parts, in an array, in mediump and read back, with depth and coverage.
SHADER_CASE(outputs, alone() * kOneOrFourSamples, quick({"4x"})) {
  using enum Format;
  const auto fragment = [](Builder& b) {
    const Value words = words_from(b.pixel()[0] + b.pixel()[1] * 32);
    const Value numbers = (words & 63).to(Kind::real) * 0.125;
    b.out(real(), 3, 0, 1).set(numbers[3]);
    b.out(real(), 3).set(-numbers[2]);
    const Value pair = b.out(array_of(real(4), 2), 0);
    pair[words[0] & 1].set(numbers);
    pair[~words[0] & 1].set(pair[words[0] & 1].lanes("wzyx") + 1);
    b.out(real(), 2, kRelaxed).set(numbers[1] * 0.125);
    b.sample_mask_out().set((words[1] >> 8 | words[2] >> 8).to(Kind::sint));
    const Value depth = b.built_in(BuiltIn::FragDepth);
    depth.set(0.9);
    b.when(numbers[0] < 6, [&] { depth.set(numbers[0] * 0.125 + 0.01); });
    b.when(numbers[1] < 2, [&] { b.give(); });
    pair[1][2].set(-1);
  };
  Frame frame = empty_frame({R16G16B16A16_SFLOAT, R16G16B16A16_SFLOAT, R8_UNORM, R16G16_SFLOAT},
                            t[kOneOrFourSamples], D16_UNORM);
  frame.plan.passes()[0]->attachments.back().clear = {0.7};
  add_draw(frame.plan, FlatMesh(kStageSize).quad({0, 0, 32, 16}, 0.95),
           {.fragment = fragment, .manner = usual_manner(t[kOneOrFourSamples])})
      .depth = kOpaque;
  t.verify(frame);
}

// A depth pre-pass, and a pass that tests for equal depth with another vertex shader. That one has
// other uses for the parts of its position, which tempt a compiler to group them otherwise.
SHADER_CASE(invariant_position, alone() * kShape) {
  const auto blended = [](Builder& v) {
    const Value share = v.normal()[0] * 0.3 + 0.1;
    const Value part = v.position() * share;
    v.place_vertex(part + v.position() * (1 - share), kInvariant);
    return part;
  };
  Frame frame = empty_frame({Format::R8G8B8A8_UNORM}, 1, Format::D32_SFLOAT);
  const Manner manner{t[kShape], t[kShape] == Shape::ssa ? 0 : 3};
  add_draw(frame.plan, leaning_panel(), {[](Builder& b) { b.output(0).set(0); }, blended, manner})
      .depth = kOpaque;
  const auto with_more = [&](Builder& v) {
    const Value part = blended(v);
    v.out(real(4), 0).set(join({part * 0.125 + 0.5, op(Op::Length, {part}) * 0.25}));
  };
  add_draw(frame.plan, leaning_panel(),
           {[](Builder& b) { b.output(0).set(b.in(real(4), 0)); }, with_more, manner})
      .depth = {Compare::equal};
  t.verify(frame);
}

// A tiler compiles the position apart, for binning. Here it comes through one matrix of a storage
// buffer and its inverse from a uniform one, as many times as the material says.
SHADER_CASE(skinning, alone() * kShape) {
  constexpr uint32_t kBones = 4;
  std::vector<Codes> bones;
  for (uint32_t i = 0; i < 2 * kBones; ++i) {
    const float shift = 0.25F * static_cast<float>(i % kBones + 1);
    const float scale = i % 2 ? 2 : -1;
    const bool is_inverse = i >= kBones;
    const float own = is_inverse ? 1 / scale : scale;
    for (const std::array<float, 4> column :
         {std::array<float, 4>{0, own},
          {own},
          {0, 0, 1},
          {is_inverse ? shift * own : shift, is_inverse ? -shift * own : -shift, 0, 1}}) {
      bones.push_back(std::bit_cast<Codes>(column));
    }
  }
  const auto vertex = [=](Builder& v) {
    const Value forth = v.block(Storage::buffer, {array_of(matrix(4, 4))})[0];
    const Value back = v.block(Storage::uniform, {array_of(matrix(4, 4), 2 * kBones)})[0];
    const Value place = v.variable(join({v.position(), 1}));
    v.count_to(v.material() % 3, [&](Value i) {
      const Value bone = (v.material() + i) % kBones;
      // Rounding to the grid keeps each round's terms apart.
      place.set(op(Op::Floor, {(forth[bone] * place) * 16}) * 0.0625);
      place.set(op(Op::Floor, {(back[bone + kBones] * place) * 16}) * 0.0625);
    });
    v.place_vertex(place);
    v.out(real(4), 0).set(forth[v.material() % kBones][3]);
  };
  Frame frame = frame_of_floats();
  frame.plan.buffers = {{"bones", bones}};
  add_draw(frame.plan, FlatMesh(kStageSize).grid({8, 8}, 12, 0.5),
           {.fragment = [](Builder& b) { b.output(0).set(b.in(real(4), 0, kFlat)); },
            .vertex = vertex,
            .manner = {t[kShape]},
            .buffer = 0});
  t.verify(frame);
}

}  // namespace
}  // namespace tileproof
