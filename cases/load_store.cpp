// What reaches memory and what comes back from it.
#include "axes.h"
#include "scenes.h"

namespace tileproof {
namespace {

enum class Aspect { color, depth, stencil };
const Axis<Aspect> kAspect{
    "aspect", {{"color", Aspect::color}, {"depth", Aspect::depth}, {"stencil", Aspect::stencil}}};
struct Ops {
  Load load;
  Store store;
};

const Axis<Ops> kOps{"ops",
                     {{"load_store", {Load::load, Store::store}},
                      {"clear_store", {Load::clear, Store::store}},
                      {"dont_care_store", {Load::dont_care, Store::store}},
                      {"load_dont_care", {Load::load, Store::dont_care}},
                      {"load_none", {Load::load, Store::none}},
                      {"none_none", {Load::none, Store::none}}}};
const Axis<Split> kSplit{"split",
                         {{"passes", Split::pass},
                          {"command_buffers", Split::command_buffer},
                          {"submits", Split::submit}}};

int attachment_of(const Probe& probe, Aspect aspect) {
  return aspect == Aspect::color ? 1 : aspect == Aspect::depth ? probe.depth() : probe.stencil();
}

Vec4 clear_for(Aspect aspect) {
  if (aspect == Aspect::color) return {1, 0, 3 / 7.0, 1};
  return {aspect == Aspect::depth ? Probe::depth_of(6) : 9};
}

Draw marking(Probe& probe, Shared<Mesh> mesh, uint8_t mark, DepthState depth = kOpaque) {
  Draw draw = probe.paint(std::move(mesh), depth);
  draw.stencil = {Compare::always, mark, StencilOp::replace};
  return draw;
}

// One aspect takes each pair of operations in the middle pass, while the others load and store.
// The last pass draws against the depth and stencil that are left.
CASE(LoadStore, ops, every_path() * kOps * kAspect, quick()) {
  const Aspect aspect = t[kAspect];
  const Ops& ops = t[kOps];
  Probe probe({.depth = t.depth_stencil_format()});
  probe.add_step({marking(probe, probe.triangle(0, 3), 5)});

  const int view = attachment_of(probe, aspect);
  probe.add_pass().attachments[view] = {view, ops.load, ops.store, clear_for(aspect)};
  Draw middle = marking(probe, probe.triangle(1, 5), 6, {Compare::always, true});
  if (ops.store == Store::none) {
    if (aspect == Aspect::color) middle.targets = {{}, {.mask = 0}};
    if (aspect == Aspect::depth) middle.depth = {};
    if (aspect == Aspect::stencil) middle.stencil = std::nullopt;
  }
  probe.add_step({middle});

  probe.add_pass();
  const bool is_whole = ops.load != Load::dont_care && ops.store != Store::dont_care;
  Draw last = probe.paint(probe.quad({0, 8, 44, 12}, 4));
  if (is_whole || aspect != Aspect::depth) last.depth = kDepthTestOnly;
  if (is_whole || aspect != Aspect::stencil) last.stencil = {Compare::not_equal, 6};
  probe.add_step({last});
  t.verify(probe);
}

// A pass with no draws still clears, and a later pass tests against that depth.
CASE(LoadStore, clear_without_draws, every_path() * kDepthFormat * kOneOrFourSamples,
     quick({"d32_1x", "d32s8_1x"}), about("empty_pass")) {
  Probe probe({.depth = t[kDepthFormat], .samples = t[kOneOrFourSamples]});
  probe.attachment(probe.depth()).clear = {Probe::depth_of(4)};
  probe.add_step({});
  probe.add_pass();
  probe.add_step(
      {probe.paint(probe.triangle(0, 3), kOpaque), probe.paint(probe.triangle(1, 5), kOpaque)});
  t.verify(probe);
}

// Each depth format is cleared in the pass that then draws against it.
CASE(LoadStore, depth_clear, every_path() * kDepthFormat) {
  Probe probe({.depth = t[kDepthFormat]});
  probe.add_step({probe.paint(probe.triangle(0, 6), kOpaque)});
  t.verify(probe);
}

// vkCmdClearAttachments takes its turn between the draws around it.
CASE(LoadStore, clear_between_draws, every_path() * kAspect * kOneOrFourSamples, quick({"1x"}),
     about("clear_attachments")) {
  Probe probe({.depth = t.depth_stencil_format(), .samples = t[kOneOrFourSamples]});
  const int cleared = attachment_of(probe, t[kAspect]);
  probe.add_step({marking(probe, probe.triangle(0, 2), 5),
                  ClearRect{cleared, {5, 3, 22, 19}, clear_for(t[kAspect])},
                  marking(probe, probe.triangle(1, 4), 6),
                  ClearRect{cleared, {30, 0, 14, 9}, clear_for(t[kAspect])}});
  t.verify(probe);
}

// A clear to a value between two codes picks one of them for the whole attachment.
CASE(LoadStore, clear_is_even,
     every_path() * formats({Format::R5G5B5A1_UNORM_PACK16, Format::A1R5G5B5_UNORM_PACK16,
                             Format::R5G6B5_UNORM_PACK16, Format::R8G8B8A8_UNORM,
                             Format::R8G8B8A8_SRGB, Format::A2B10G10R10_UNORM_PACK32}),
     quick(), about("inexact_clear")) {
  Probe probe({{t[kFormat]}});
  probe.attachment(0).clear = {0.5, 0.3, 0.11, 1};
  probe.add_step({});
  t.verify(probe).expect(OneColour{0});
}

// A G-buffer that never leaves the chip gives the same light as a stored one.
LAYOUT_CASE(LoadStore, transient, every_path(), about("transient")) {
  Frame frame = t.frame({.scene = scenes::layers(), .transient = true});
  frame.plan.leave_uncommitted();
  t.verify(frame, [](const Staged& got, Metrics& metrics) {
    if (!got.as_planned || got.as_planned->lazy_bytes == 0) return;
    metrics["lazy_bytes"] = static_cast<double>(got.as_planned->lazy_bytes);
    metrics["lazy_bytes_committed"] = static_cast<double>(got.as_planned->lazy_bytes_committed);
  });
}

// Attachments survive a subpass that does not use them.
CASE(LoadStore, preserved, every_path(), quick(), about("preserved_attachments")) {
  Probe probe({std::vector(3, Format::R8G8B8A8_UNORM), Format::D16_UNORM});
  probe.add_step({probe.paint(probe.triangle(0), kOpaque)});
  Step& between = probe.add_step({probe.paint(probe.triangle(1))});
  between.outputs = {0};
  between.has_depth = false;
  probe.add_reading_step({"gather"}, true);
  for (int view = 1; view <= probe.depth(); ++view) probe.make_transient(view);
  t.verify(probe);
}

// Each stage in a pass, command buffer or submission of its own gives the same frame.
LAYOUT_CASE(LoadStore, split, every_path() * kSplit, quick({"submits"})) {
  t.verify({.scene = scenes::layers(), .split = t[kSplit]});
}

// Noise is what lossy framebuffer compression cannot keep, and none was asked for.
CASE(LoadStore, noise_is_lossless, every_path()) {
  Probe probe({.size = {128, 64}});
  probe.add_step({probe.noise(probe.everywhere())});
  Frame& frame = t.verify(probe);
  add_post_process(frame, 0);
  add_copy(frame, 1);
}

// A pass, a copy and a blit each reach one level of one layer, and leave all the others alone.
CASE(LoadStore, levels_and_layers, every_path(), quick()) {
  Probe probe({});
  probe.add_step({probe.paint(probe.triangle(0))});
  probe.add_reading_step();
  Plan& plan = t.verify(probe).plan;
  plan.images[1] = {.name = "array", .size = {88, 56}, .levels = 3, .layers = 3};
  plan.views[1] = {.name = "drawn", .image = 1, .level = 1, .layer = 2};
  plan.views.push_back({.name = "copied", .image = 1, .level = 1, .layer = 0});
  plan.views.push_back({.name = "enlarged", .image = 1, .level = 0, .layer = 1});
  plan.operations.emplace_back(Copy{{"copy between layers", 1, 2}});
  plan.operations.emplace_back(Blit{{"blit between levels", 2, 3}});
}

// Control: a second pass that clears where it should load loses the first one's work.
CASE(LoadStore, control_clear_for_load, every_path()) {
  Probe probe({});
  probe.add_step({probe.paint(probe.triangle(0))});
  probe.add_pass();
  probe.add_step({probe.paint(probe.triangle(1))});
  Frame& loading = t.verify(probe);
  probe.attachment(1).load = Load::clear;
  loading.expect_damage(JudgedAlike{probe.plan()}, "CLEAR in place of LOAD", "attachment 1");
}

}  // namespace
}  // namespace tileproof
