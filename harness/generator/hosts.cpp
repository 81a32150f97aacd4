#include "generator/hosts.h"

#include "plan/link.h"
#include "plan/probe.h"

namespace tileproof::programs {
namespace {

constexpr Size kCells{32, 16};

Value cell_words(Builder& b) {
  const Value pixel = b.pixel();
  return words_from(pixel[0] + pixel[1] * 64 + b.material() * 4096);
}

Value by_column(Builder& b, const std::vector<Row>& rows, Value x, Value y) {
  const Value result = b.variable(y);
  std::vector<Builder::Case> cases;
  for (const Row& row : rows) {
    cases.push_back({{static_cast<uint32_t>(cases.size())}, [&] {
                       b.remark(row.topic);
                       result.set(row.body(b, {x, y}));
                     }});
  }
  b.choose((b.pixel()[0] >> 2) % rows.size(), cases);
  return result.get();
}

// Every bit of each word has a part in its byte.
Value bytes_of_words(Value words) {
  const Value halves = words ^ (words >> 16);
  return (halves ^ (halves >> 8)) & 255;
}

Value as_unorm(Value bytes) { return bytes.to(Kind::real) / 255; }
Value from_unorm(Value texel) { return (texel * 255 + 0.5).to(Kind::uint); }

// The G-buffer has an attachment of UNORM bytes, and one of small numbers as half floats.
void pack_words(Builder& b, Value words) {
  b.output(1).set(as_unorm(bytes_of_words(words)));
  b.output(2).set((bytes_of_words(words >> 3).to(Kind::real) - 128) * 0.125);
}

Value unpack_words(Builder& b) {
  const Value unpack =
      b.function(uint(4), {{b.attachment(1).type()}, {real()}, {real()}},
                 [&](const Values& p) { b.give({(b.read(p[0]) * p[1] + p[2]).to(Kind::uint)}); });
  const Value bytes = b.call(unpack, {b.attachment(1), 255, 0.5});
  const Value halves = b.call(unpack, {b.attachment(2), 8, 128.5});
  return (bytes | halves << 8) * 0x10001 + bytes.lanes("yzwx") * 0x1000000;
}

}  // namespace

Draw& add_draw(Plan& plan, Shared<Mesh> mesh, const Shading& shading) {
  Pass& pass = *plan.passes().back();
  Step& step = pass.steps.back();
  Interface interface = interface_in(plan, pass, step, shading.textures, shading.reads_attachments);
  interface.separate_samplers = shading.separate_samplers;
  Draw draw = draw_of({}, std::move(mesh));
  draw.textures = shading.textures;
  draw.buffer = shading.buffer;
  if (shading.vertex) {
    Interface own = interface;
    own.stage = ShaderStage::vertex;
    own.outputs.clear();
    Builder v(own, shading.manner);
    v.declare_constants(shading.constants);
    shading.vertex(v);
    draw.vertex_program = v.finish();
  }
  Builder b(interface, shading.manner);
  b.declare_constants(shading.constants);
  shading.fragment(b);
  draw.program = b.finish();
  return std::get<Draw>(step.commands.emplace_back(std::move(draw)));
}

Value words_from(Value seed) {
  Value x = join({seed, seed, seed, seed}) * 4 + seed.builder()->constant(uint(4), {1, 2, 3, 4});
  for (int round = 0; round < 2; ++round) x = (x ^ (x >> 16)) * 0x45d9f3b;
  return x ^ (x >> 16);
}

void add_pixel_triangles(FlatMesh& mesh, Rect area) {
  for (int cell = 0; cell < area.width * area.height; ++cell) {
    const int row = cell / area.width;
    const Point at{1.0 * area.x + cell % area.width, 1.0 * area.y + row};
    mesh.triangle(at, {at.x + 1.5, at.y}, {at.x, at.y + 1.5}, 0.5, cell);
  }
}

Invocation& add_cells(Plan& plan, ShaderStage stage, Format format, Shading given,
                      const std::function<Value(Builder&, Value)>& body) {
  const int view = plan.add_image({plan.unused_name("results"), format, kCells});
  Pass pass{{{view, Load::clear}}, {{.name = plan.unused_name("cells"), .outputs = {view}}}};
  if (stage == ShaderStage::compute) {
    Interface interface = interface_in(plan, pass, {}, given.textures, false);
    interface.stage = stage;
    interface.storage_image = format;
    interface.separate_samplers = given.separate_samplers;
    Builder b(interface, given.manner);
    b.declare_constants(given.constants);
    b.tree().group_size = {8, 4, 1};
    const Value place = b.built_in(BuiltIn::GlobalInvocationId).lanes("xy");
    op(Op::write_image, {place.to(Kind::sint), body(b, place)});
    return std::get<Dispatch>(
        plan.operations.emplace_back(Dispatch{{b.finish(), {}, given.textures, given.buffer},
                                              pass.steps[0].name,
                                              {kCells.width / 8, kCells.height / 4, 1},
                                              view}));
  }
  plan.operations.emplace_back(std::move(pass));
  FlatMesh mesh(kCells);
  if (stage == ShaderStage::fragment) {
    given.fragment = [&](Builder& b) { b.output(0).set(body(b, b.pixel())); };
    return add_draw(plan, mesh.quad(whole(kCells), 0.5), given);
  }
  const Type shown = info(format).is_integer() ? uint(4) : real(4);
  given.vertex = [&](Builder& v) {
    v.place_vertex(v.position());
    v.out(shown, 0).set(body(v, join({v.material() % kCells.width, v.material() / kCells.width})));
  };
  given.fragment = [&](Builder& b) { b.output(0).set(b.in(shown, 0, kFlat)); };
  add_pixel_triangles(mesh, whole(kCells));
  return add_draw(plan, mesh, given);
}

Frame in_place(const std::array<std::vector<Row>, 3>& stages, int samples, Manner manner) {
  Probe probe({{Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UNORM, Format::R16G16B16A16_SFLOAT},
               Format::D16_UNORM,
               samples,
               {32, 8}});
  for (const int view : {1, 2}) probe.attachment(view).clear = {1, 0, 1, 0};
  Frame frame = probe.frame();
  Plan& plan = frame.plan;
  std::vector<Step>& steps = plan.passes()[0]->steps;

  steps.push_back({.name = "packing", .outputs = {kUnused, 1, 2}, .has_depth = true});
  const auto packing = [&](Builder& b) {
    const Value words = cell_words(b);
    pack_words(b, by_column(b, stages[0], words, words.lanes("wzyx") * 5));
  };
  // Slanted edges give the samples of a pixel different contents.
  Mesh surfaces = FlatMesh(probe.size())
                      .triangle({0, 0}, {32, 0}, {0, 8}, 0.28, 1)
                      .triangle({0, 8}, {32, 0}, {32, 8}, 0.53, 2)
                      .triangle({3, 1}, {30, 3.5}, {9, 7.25}, 0.16, 3)
                      .mesh();
  add_draw(plan, surfaces, {.fragment = packing, .manner = manner}).depth = kOpaque;

  steps.push_back({.name = "decal", .outputs = {kUnused, 1, 2}, .inputs = {kUnused, 1, 2}});
  const auto decal = [&](Builder& b) {
    const Value stored = unpack_words(b);
    pack_words(b, by_column(b, stages[1], stored, cell_words(b)));
  };
  add_draw(plan, probe.quad({0, 1, 32, 5}),
           {.fragment = decal, .manner = manner, .reads_attachments = true});

  steps.push_back(
      {.name = "lighting", .outputs = {0}, .inputs = {kUnused, 1, 2}, .reads_depth = true});
  const auto lighting = [&](Builder& b) {
    const Value stored = unpack_words(b);
    const Value layer = (b.read(b.attachment(3)) * 8).to(Kind::uint);
    // A fetched value that goes straight into a narrower type or a comparison is often one
    // instruction.
    b.marks = kRelaxed;
    const Value glow = max(b.read(b.attachment(2))[0], -4) * 2;
    b.marks = 0;
    const Value lit = by_column(b, stages[2], stored, cell_words(b) + layer);
    b.output(0).set(
        as_unorm(bytes_of_words(lit + from_unorm(select(glow > 0.1, b.read(b.attachment(1)), 1)))));
  };
  add_draw(plan, probe.everywhere(),
           {.fragment = lighting, .manner = manner, .reads_attachments = true});
  frame.checks.checkpoints = {"packing", "decal"};
  return frame;
}

}  // namespace tileproof::programs
