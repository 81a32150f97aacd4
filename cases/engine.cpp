// The passes around the G-buffer's in a deferred frame that ships.
#include <utility>

#include "axes.h"
#include "program/meanings.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<bool> kOwnPass{"pre_pass", {{"subpass", false}, {"own_pass", true}}};
const Axis<bool> kPrecise{"query", {{"boolean", false}, {"precise", true}}};
const Axis<Split> kFrameSplit{"split", {{"passes", Split::pass}, {"submits", Split::submit}}};

// Depth comes first, and each surface is then drawn only where it has exactly that depth.
void add_pre_pass(Plan& plan, bool has_own_pass) {
  Pass& pass = *plan.passes()[0];
  Step step{.name = "pre-pass", .has_depth = true};
  for (Draw* surface : pass.steps[0].draws()) {
    Draw depth_only = Probe({}).paint(surface->mesh, kOpaque);
    depth_only.vertex_program = surface->vertex_program = mesh_program(kInvariantStyle);
    step.commands.emplace_back(depth_only);
    surface->depth = {Compare::equal, false};
  }
  if (has_own_pass) {
    Pass own{.steps = {step}};
    for (Attachment& each : pass.attachments) {
      if (is_color(plan.format_of(each.view))) continue;
      own.attachments.push_back(each);
      each.load = Load::load;
    }
    plan.operations.insert(plan.operations.begin(), own);
  } else {
    pass.steps.insert(pass.steps.begin(), step);
  }
  finish_probe_draws(plan);
}

// Glass is blended over the light, behind some surfaces and before others, and writes no depth.
void add_transparency(Plan& plan) {
  Probe maker({.size = plan.size_of(kLighting)});
  std::vector<Step>& steps = plan.passes().back()->steps;
  Step step{.name = "transparency", .outputs = steps.back().outputs, .has_depth = true};
  for (const int layer : {5, 3, 1}) {
    Draw glass = maker.paint(maker.triangle(layer, layer), kDepthTestOnly);
    glass.targets.resize(step.outputs.size());
    glass.targets.back() = {kAllChannels,
                            BlendOp::add,
                            layer == 3 ? Factor::one : Factor::alpha,
                            Factor::one_minus_alpha,
                            Factor::zero,
                            Factor::one};
    step.commands.emplace_back(glass);
  }
  step.resolves = std::exchange(steps.back().resolves, {});
  steps.push_back(step);
  finish_probe_draws(plan);
}

// Two pipelines give an invariant position exactly the same depth, in every sample.
LAYOUT_CASE(Engine, depth_pre_pass, every_path() * kOwnPass * samples_of(layout, kOneOrFourSamples),
            quick({"1x"}), about("invariant_position")) {
  // A layout's encodings may leave more open at silhouettes, so it gets fewer of those a pixel.
  const Size size = t.layout().is_builtin ? Size{48, 30} : Size{96, 60};
  Frame frame = t.frame({.layout = &t.layout(),
                         .scene = scenes::gallery(size),
                         .samples = t[kOneOrFourSamples],
                         .depth_format = Format::D16_UNORM});
  add_pre_pass(frame.plan, t[kOwnPass]);
  t.verify(frame);
}

// Only the pre-pass tests alpha. Its holes must come out in the G-buffer, by depth alone.
CASE(Engine, alpha_tested_pre_pass, every_path() * kDepthFormat, quick({"d32"}), about("discard")) {
  Probe probe({.depth = t[kDepthFormat]});
  const int leaves = probe.add_image({"leaves", Format::R8G8B8A8_UNORM, {11, 7}});
  Mesh slanted =
      FlatMesh(probe.size()).textured_quad(whole(probe.size()), 0.4, {0, 0}, {1, 1}).mesh();
  for (Vertex& vertex : slanted.vertices)
    vertex.position[2] += vertex.position[0] / 7 + vertex.position[1] / 11;
  Draw cut_out = Probe::textured(slanted, {leaves}, 0, false, Effect::alpha_test);
  cut_out.depth = kOpaque;
  Draw surface = probe.paint(slanted, {Compare::equal, false});
  cut_out.vertex_program = surface.vertex_program = mesh_program(kInvariantStyle);
  probe.add_step({cut_out}).outputs = {};
  probe.add_step({surface});
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 14, 28});
  t.verify(probe);
}

// A forward step comes after lighting, while depth is still on chip.
LAYOUT_CASE(Engine, transparency, every_path() * samples_of(layout, kOneOrFourSamples),
            quick({"4x"})) {
  const bool is_multisampled = t[kOneOrFourSamples] > 1;
  Frame frame = t.frame({.layout = &t.layout(),
                         .scene = scenes::class_edges(),
                         .samples = t[kOneOrFourSamples],
                         .resolve = is_multisampled ? ResolveBy::in_pass : ResolveBy::none,
                         .transient = true});
  frame.checks.checkpoints.push_back(frame.plan.steps().back()->name);
  add_transparency(frame.plan);
  t.verify(frame);
}

// Ambient occlusion and tiled lights read every attachment and aspect, and a later pass goes on
// with the same images.
CASE(Engine, compute_reads_gbuffer, every_path() * kOneOrFourSamples, quick({"1x"})) {
  Frame frame = lower({.layout = &t.layout(),
                       .scene = scenes::class_edges(),
                       .samples = t[kOneOrFourSamples],
                       .depth_format = t.depth_stencil_format(),
                       .stencil_masked = true,
                       .split = Split::pass});
  Plan& plan = frame.plan;
  const Operation lighting = plan.operations.back();
  plan.operations.pop_back();
  for (int view = 1; view < std::ssize(plan.views); ++view) add_dispatch(plan, view);
  plan.operations.push_back(lighting);
  t.verify(frame);
  t.verify(frame).recording.ways = ways_of({"indirect", "narrow", "least_usage", "read_only"});
}

// A dispatch writes the light as a storage image, and a forward pass blends glass over it.
CASE(Engine, compute_writes_light,
     both_kinds_of_pass() * formats({Format::R8G8B8A8_UNORM, Format::R16G16B16A16_SFLOAT}),
     quick({"rgba8"}), about("storage_image")) {
  Probe probe({{t[kFormat]}, Format::D16_UNORM});
  const int light = probe.add_image({"light", t[kFormat], probe.size()});
  probe.add_step({probe.paint(probe.triangle(1, 3), kOpaque)});
  Draw glass = probe.paint(probe.triangle(2, 5), kDepthTestOnly);
  glass.targets = {{kAllChannels, BlendOp::add, Factor::alpha, Factor::one_minus_alpha}};
  probe.add_pass() = {
      {{light}, {probe.depth()}},
      {{.name = "transparency", .outputs = {light}, .has_depth = true, .commands = {glass}}}};
  Frame frame = probe.frame();
  frame.plan.operations.insert(frame.plan.operations.begin() + 1,
                               Blit{{"lighting", 0, light}, false, Filter::nearest, {}, true});
  t.verify(frame);
  t.verify(frame).recording.ways = ways_of({"narrow", "least_usage", "secondary"});
}

// Queries around no sample, some, proxies that write nothing, holes, a clear, two subpasses, and a
// whole pass with its clears and its resolve. One is around a pass of two subpasses.
CASE(Engine, occlusion_queries, every_path() * kPrecise * kOneOrFourSamples,
     quick({"precise_1x", "boolean_4x"}), about("occlusion_query")) {
  Probe probe(
      {.depth = t.depth_stencil_format(), .samples = t[kOneOrFourSamples], .size = {64, 32}});
  const auto query = [&](const char* name) { return probe.add_query({name, t[kPrecise]}); };
  const auto counted = [&](int number, Rect area, int layer, Effect effect = Effect::none) {
    Draw draw = probe.paint(probe.quad(area, layer), kDepthTestOnly, effect);
    draw.query = number;
    return draw;
  };
  Draw proxy = counted(query("proxy"), {10, 4, 40, 9}, 3);
  proxy.targets = {{.mask = 0}, {.mask = 0}};
  Draw masked = counted(query("stencil fails"), {36, 0, 20, 20}, 0);
  masked.stencil = {Compare::equal, 0x77};
  const int around_clear = query("around a clear");
  const int two_subpasses = query("two subpasses");
  probe.add_step(
      {probe.paint(probe.quad({0, 0, 32, 32}, 2), kOpaque),
       counted(query("hidden"), {2, 2, 20, 20}, 5), proxy, masked,
       counted(query("holes"), {20, 14, 30, 12}, 1, Effect::discard),
       counted(around_clear, {1, 1, 9, 9}, 4), ClearRect{0, {30, 20, 30, 9}, {1, 1, 0, 0}},
       counted(around_clear, {3, 20, 9, 9}, 6), counted(two_subpasses, {28, 27, 30, 4}, 4)});
  probe.add_reading_step().draws()[0]->query = two_subpasses;
  probe.add_pass();
  const int whole_frame = query("pass of two subpasses");
  probe.add_step({counted(whole_frame, {30, 2, 11, 7}, 1)});
  probe.add_reading_step().draws()[0]->query = whole_frame;
  probe.add_pass().attachments[1].load = Load::clear;
  probe.add_step({counted(query("whole pass"), {16, 8, 45, 19}, 4)});
  if (t[kOneOrFourSamples] > 1) probe.resolve(1, ResolveBy::in_pass);
  t.verify(probe);
  t.verify(probe).recording.ways = ways_of({"secondary", "twice"});
}

// Three frames draw to one G-buffer, and each mixes its light with what the last one kept.
CASE(Engine, last_frame, every_path() * kFrameSplit, quick({"submits"})) {
  Probe probe({.depth = Format::D16_UNORM, .size = {32, 16}});
  const std::vector<Attachment> cleared = probe.pass().attachments;
  const std::array histories{
      probe.add_image({"even history", Format::R8G8B8A8_UNORM, probe.size()}),
      probe.add_image({"odd history", Format::R8G8B8A8_UNORM, probe.size()})};
  const Shared<Mesh> screen =
      FlatMesh(probe.size()).textured_quad(whole(probe.size()), 0.5, {0, 0}, {1, 1});
  for (int number = 0; number < 3; ++number) {
    if (number > 0) probe.add_pass().attachments = cleared;
    probe.add_step({probe.paint(probe.triangle(number, 3), kOpaque)});
    probe.add_reading_step();
    Draw history = Probe::textured(screen, {histories[(number + 1) % 2]});
    history.targets = {{kAllChannels, BlendOp::add, Factor::constant, Factor::one_minus_constant,
                        Factor::constant, Factor::one_minus_constant}};
    history.blend_constant.fill(0.75);
    const int kept = histories[number % 2];
    probe.add_pass() = {{{kept, Load::dont_care}},
                        {{.name = text("mixing {}", number + 1),
                          .outputs = {kept},
                          .commands = {Probe::textured(screen, {0}), history}}}};
  }
  Frame frame = probe.frame();
  frame.recording.split = t[kFrameSplit];
  t.verify(frame);
  t.verify(frame).recording.ways = ways_of({"by_render_pass", "least_usage", "bound_once"});
}

}  // namespace
}  // namespace tileproof
