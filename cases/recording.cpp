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
CASE(Recording, habits, on({Path::subpass, Path::local_read}) * kEngineStyle * kOneOrFourSamples,
     quick({"1x"})) {
  Frame& frame = t.verify(busy_frame(t[kOneOrFourSamples], t.depth_stencil_format(), false));
  frame.recording.ways = t[kEngineStyle];
  frame.recording.split = t[kOneOrFourSamples] == 1 ? Split::pass : Split::command_buffer;
}

// A deferred frame in one unusual way at a time, which says the most about a failure.
LAYOUT_CASE(Recording, one_way, on({Path::subpass}) * kUnusualWay, Slow{}) {
  DeferredFrame frame{
      .scene = scenes::layers(), .depth_format = t.depth_stencil_format(), .stencil_masked = true};
  const std::vector<DecalMethod> methods = decal_methods_of(t.layout()).values();
  if (!methods.empty()) frame.decals = scenes::stacked_decals(frame.scene.size, methods);
  t.verify(frame).recording.ways = t[kUnusualWay];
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
