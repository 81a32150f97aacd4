// The ways in which engines record a frame, none of which may change its picture.
#include "axes.h"
#include "busy_frame.h"
#include "pairs.h"
#include "scenes.h"

namespace tileproof {
namespace {

const Axis<pairs::Row> kRow = [] {
  Axis<pairs::Row> axis{"seed"};
  for (const pairs::Row& row : pairs::rows()) axis.options.emplace_back(row.label(), row);
  return axis;
}();

Variants each_row() {
  Variants variants;
  for (const auto& [label, row] : kRow.options)
    variants.push_back({row.path, {{kRow.name, label}}});
  return variants;
}

const Axis<Ways> kUnusualWay = [] {
  std::vector<std::string> words;
  for (const auto kind : words_of_ways()) words.insert(words.end(), kind.begin() + 1, kind.end());
  return ways_named(words);
}();

// Between them these have each way once or more.
const Axis<Ways> kEngineStyle{
    "habits",
    {{"classic", ways_of({"indexed16", "interleaved", "copied", "dynamic_state", "bound_once",
                          "dynamic_offset", "several_sets", "by_render_pass", "read_only",
                          "least_usage", "in_flight", "saved_cache"})},
     {"threaded", ways_of({"indexed32", "packed", "threads", "twice", "mixed_state", "uniform",
                           "narrow", "mutable_format", "aliased"})},
     {"retained", ways_of({"indirect", "scattered", "updated", "secondary", "simultaneous",
                           "static_state", "storage", "events", "general"})},
     {"gpu_driven", ways_of({"indexed_counted", "instanced", "extended_state", "bound_once",
                             "sync2", "generic", "commands2", "imageless", "least_usage"})},
     {"latest",
      ways_of({"counted", "extended_state3", "push_descriptor", "events2", "maintenance6"})},
     {"templated", ways_of({"indexed_indirect", "push_template", "several_sets", "bound_once"})}}};

// Every way meets every other, and each path, with and without MSAA, depth, stencil and transience.
CASE(Recording, pairs, each_row()) {
  const pairs::Row& row = t[kRow];
  std::optional<Format> depth;
  if (row.depth == pairs::Depth::depth) depth = Format::D16_UNORM;
  if (row.depth == pairs::Depth::stencil) depth = t.depth_stencil_format();
  t.verify(busy_frame(row.samples, depth, row.is_transient)).recording.ways = row.ways();
}

// The same frame with all its state, in combinations that engines ship.
CASE(Recording, habits, on({Path::subpass, Path::local_read}) * kEngineStyle, quick()) {
  Frame& frame = t.verify(busy_frame(1, t.depth_stencil_format(), false));
  frame.recording.ways = t[kEngineStyle];
  frame.recording.split = t.path() == Path::subpass ? Split::pass : Split::command_buffer;
}

DeferredFrame with_decals(Trial& t) {
  DeferredFrame frame{
      .scene = scenes::layers(), .depth_format = t.depth_stencil_format(), .stencil_masked = true};
  const std::vector<DecalMethod> methods = decal_methods_of(t.layout()).values();
  if (!methods.empty()) frame.decals = scenes::stacked_decals(frame.scene.size, methods);
  return frame;
}

// A deferred frame in one unusual way at a time, which says the most about a failure.
LAYOUT_CASE(Recording, one_way, on({Path::subpass}) * kUnusualWay, Slow{}) {
  t.verify(with_decals(t)).recording.ways = t[kUnusualWay];
}

// Unlike the busy frame, it reads its materials and lights from buffers.
LAYOUT_CASE(Recording, deferred_habits, on({Path::dynamic}) * kEngineStyle, Slow{}) {
  t.verify(with_decals(t)).recording.ways = t[kEngineStyle];
}

const Axis<Ways> kLastingState = ways_named({"dynamic_viewport", "dynamic_state"});

// Objects that differ only in their constants. What the first one sets has to outlast a clear of
// each kind, and a pass with a smaller area.
CASE(Recording, lasting_state, both_kinds_of_pass() * kLastingState, quick({"dynamic_state"})) {
  Probe probe({.depth = t.depth_stencil_format(), .size = {64, 32}});
  const auto object = [&](int number, StencilState stencil) {
    Mesh mesh = *probe.quad({1, 2, 8, 27});
    mesh.transform[12] = static_cast<float>(number) / 4 + 1.0F / 32;
    Draw draw = probe.paint(mesh, kOpaque);
    draw.stencil = stencil;
    return draw;
  };
  const StencilState marks{Compare::always, 0x21, StencilOp::replace};
  probe.add_step({object(0, marks), object(1, marks), ClearRect{1, {4, 4, 50, 3}, {1, 0, 1, 0}},
                  object(2, marks), ClearRect{probe.depth(), {4, 9, 50, 3}, {0}}, object(3, marks),
                  ClearRect{probe.stencil(), {4, 14, 50, 3}, {0x46}}, object(4, marks)});
  probe.add_pass().area = Rect{8, 20, 16, 8};
  probe.add_step({ClearRect{0, {10, 22, 9, 4}, {0, 1, 0, 1}}});
  probe.add_pass();
  const StencilState avoids{Compare::not_equal, 0x46};
  probe.add_step({object(5, avoids), object(6, avoids)});
  Ways& ways = t.verify(probe).recording.ways = t[kLastingState];
  ways.binds = way::Binds::bound_once;
}

// An engine keeps a secondary command buffer for a light, and executes it again.
CASE(Recording, reused_secondary, every_path(), quick()) {
  Probe probe({.depth = t.depth_stencil_format()});
  Draw volume = probe.paint(probe.triangle(0, 3));
  volume.stencil = {.on_pass = StencilOp::increment};
  probe.add_step({volume, volume});
  probe.add_reading_step().draws()[0]->mesh = probe.quad({0, 0, 20, 28});
  t.verify(probe).recording.ways = ways_of({"secondary"});
}

// One compute shader reads the G-buffer whole, and then in parts with a pipeline that allows that.
CASE(Recording, dispatch_in_parts, on({Path::subpass}) * kOneOrFourSamples,
     about("dispatch_base")) {
  Probe probe({.samples = t[kOneOrFourSamples]});
  probe.add_step({probe.paint(probe.everywhere(0))});
  Frame frame = probe.frame();
  add_dispatch(frame.plan, 0);
  t.verify(frame);
  t.verify(frame).recording.dispatches_in_parts = true;
}

const Axis<NamedAspects> kNamedAspects{
    "aspects", {{"first_aspect", NamedAspects::first}, {"no_aspect", NamedAspects::none}}};
const Axis<Ways> kStencilWay = ways_named({"static_state", "extended_state"});

// Engines fill in a subpass's aspect masks in every way, since only those of inputs count.
CASE(Recording, ignored_aspects, on({Path::subpass}) * kNamedAspects * kStencilWay,
     about("ignored_aspects")) {
  Probe probe({.depth = t.depth_stencil_format()});
  const auto add_marking_step = [&](int triangle) {
    Draw draw = probe.paint(probe.triangle(triangle), kOpaque);
    draw.stencil = {.on_pass = StencilOp::increment, .on_depth_fail = StencilOp::invert};
    probe.add_step({draw});
  };
  add_marking_step(0);
  probe.add_pass();
  add_marking_step(1);
  Recording& recording = t.verify(probe).recording;
  recording.named_aspects = t[kNamedAspects];
  recording.ways = t[kStencilWay];
  recording.ways.commands = way::Commands::commands2;  // Only that generation has the mask.
}

const Axis<Ways> kLongMeshWay =
    ways_named({"indexed16", "indexed32", "indexed_counted", "instanced", "updated"});

// More vertices than 16 bits can count, and more of their bytes than one update can carry.
CASE(Recording, long_mesh, on({Path::subpass}) * kLongMeshWay) {
  Probe probe({.size = {128, 128}});
  probe.add_step({probe.paint(FlatMesh(probe.size()).grid({1, 1}, 128 * 112, 0.5))});
  t.verify(probe).recording.ways = t[kLongMeshWay];
}

}  // namespace
}  // namespace tileproof
