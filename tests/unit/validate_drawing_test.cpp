// The rules of validity for topologies, windows, textures, queries, multiview and subresources.

#include <gtest/gtest.h>

#include <climits>

#include "breaches.h"
#include "plan/multiview.h"
#include "program/library.h"
#include "program/meanings.h"

namespace tileproof {
namespace {

Frame frame_that_draws(const Shared<Mesh>& mesh, Effect effect = Effect::none) {
  Probe probe({.depth = Format::D16_UNORM, .size = {32, 32}});
  Draw draw = probe.paint(mesh, kOpaque, effect);
  if (mesh->topology == Topology::points) draw.vertex_program = mesh_program(kPointsStyle);
  probe.add_step({draw});
  return probe.frame();
}

Shared<Mesh> three_vertices(Topology topology) {
  return FlatMesh({32, 32}, topology)
      .vertex({2, 2}, 0.5, 0, {3})
      .vertex({30, 4}, 0.5, 0, {1})
      .vertex({9, 28}, 0.5, 0, {63});
}

TEST(Validate, triangles_may_cross_any_plane) {
  for (const int term : {12, 13, 14}) {
    for (const float shift : {-40.0F, -1.0F, 1.0F, 40.0F}) {
      Mesh mesh = *three_vertices(Topology::triangles);
      mesh.transform[term] = shift;
      EXPECT_NO_THROW(validate(frame_that_draws(mesh))) << term << " " << shift;
    }
  }
}

TEST(Validate, strips) {
  expect_refusals(
      frame_that_draws(three_vertices(Topology::triangle_strip)),
      {{"vertices for each primitive",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.vertices.clear(); }); }},
       {"2 vertices for each",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.topology = Topology::lines; }); }},
       {"restarts, at vertices that it has",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.restarts = {3}; }); }},
       {"in order", [](Frame& f) { change_mesh(f, [](Mesh& m) { m.restarts = {2, 1}; }); }},
       {"only a strip or a fan",
        [](Frame& f) {
          change_mesh(f, [](Mesh& m) { m = {.vertices = m.vertices, .restarts = {1}}; });
        }},
       // The triangle passes through the eye.
       {"single precision cannot", [](Frame& f) {
          draw_of(f).mesh = Mesh{.vertices = {{{0, 0, 0}}, {{1, 0, 1}}, {{0, 1, 1}}},
                                 .transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.5, 1}};
        }}});
}

TEST(Validate, lines_and_points) {
  expect_refusals(frame_that_draws(three_vertices(Topology::line_strip)),
                  {{"line width must be from 1 to 8", [](Frame& f) { draw_of(f).line_width = 0; }},
                   {"line width must be from 1 to 8", [](Frame& f) { draw_of(f).line_width = 9; }},
                   {"whether lines and points get depth bias",
                    [](Frame& f) { draw_of(f).depth.constant_bias = 1; }},
                   {"between the near and far planes",
                    [](Frame& f) { change_mesh(f, [](Mesh& m) { m.transform[14] = -1; }); }},
                   {"between the near and far planes",
                    [](Frame& f) { change_mesh(f, [](Mesh& m) { m.transform[14] = 0.5; }); }},
                   {"near the viewport",
                    [](Frame& f) { change_mesh(f, [](Mesh& m) { m.transform[12] = 40; }); }},
                   {"points, and only they",
                    [](Frame& f) { draw_of(f).vertex_program = mesh_program(kPointsStyle); }}});
  expect_refusals(
      frame_that_draws(three_vertices(Topology::points)),
      {{"points, and only they", [](Frame& f) { draw_of(f).vertex_program = mesh_program(); }},
       {"size of point 1",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.vertices[1].normal[0] = 0; }); }},
       {"size of point 2",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.vertices[2].normal[0] = 64; }); }},
       {"a whole number",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.vertices[0].normal[0] = 1.5; }); }}});
}

TEST(Validate, windows_and_depth_state) {
  expect_refusals(
      frame_that_draws(three_vertices(Topology::triangles)),
      {{"its scissor must lie", [](Frame& f) { draw_of(f).scissor = Rect{1, 0, 32, 32}; }},
       {"its scissor must lie", [](Frame& f) { draw_of(f).scissor = Rect{1, 0, INT_MAX, 1}; }},
       {"its viewport must be", [](Frame& f) { draw_of(f).viewport = Viewport{}; }},
       {"its viewport must be", [](Frame& f) { draw_of(f).viewport = Viewport{{-9, 0, 4097, 8}}; }},
       {"its viewport must be", [](Frame& f) { draw_of(f).viewport = Viewport{{0, -4097, 8, 8}}; }},
       {"with depths from 0 to 1",
        [](Frame& f) { draw_of(f).viewport = Viewport{{0, 0, 8, 8}, false, 0, NAN}; }},
       {"its constant bias 2^23", [](Frame& f) { draw_of(f).depth.constant_bias = 0x1p24; }},
       {"their clamp 1", [](Frame& f) { draw_of(f).depth.bias_clamp = NAN; }},
       {"out of the depth range", [](Frame& f) { draw_of(f).depth.constant_bias = 20'000; }},
       {"out of the depth range",
        [](Frame& f) {
          draw_of(f).depth.constant_bias = -1;
          draw_of(f).viewport = Viewport{{0, 0, 32, 32}, false, 0.5, 0.5};
        }},
       {"between the near and far planes",
        [](Frame& f) {
          draw_of(f).depth.slope_bias = 1;
          change_mesh(f, [](Mesh& m) { m.vertices[0].position[2] = -1; });
        }},
       {"depth bounds must be from 0 to 1", [](Frame& f) { draw_of(f).depth.bounds = {0, 2}; }},
       {"tests against depth",
        [](Frame& f) {
          draw_of(f).depth = {.bounds = {{0, 1}}};
          pass_of(f).attachments[2].load = Load::dont_care;
        }},
       {"there is no query 0", [](Frame& f) { draw_of(f).query = 0; }},
       {"more than one occlusion query is named",
        [](Frame& f) { f.plan.queries = {{"q"}, {"q"}}; }}});
}

TEST(Validate, effects) {
  expect_refusals(frame_that_draws(three_vertices(Topology::triangles), Effect::depth_output),
                  {{"and no clamp", [](Frame& f) { draw_of(f).depth.clamp = true; }},
                   {"the usual depth range",
                    [](Frame& f) { draw_of(f).viewport = Viewport{{0, 0, 8, 8}, false, 1, 0}; }}});
  expect_refusals(frame_that_draws(three_vertices(Topology::triangles), Effect::early_discard),
                  {{"no sample mask", [](Frame& f) { draw_of(f).sample_mask = 1; }},
                   {"can have no query", [](Frame& f) {
                      f.plan.queries = {{"q"}};
                      draw_of(f).query = 0;
                    }}});
}

TEST(Validate, lone_aspects) {
  Probe probe({.depth = Format::S8_UINT});
  probe.add_step({probe.paint(probe.everywhere())});
  expect_refusals(
      probe.frame(),
      {{"its image has only stencil", [](Frame& f) { f.plan.views[2].is_stencil = false; }},
       {"there is only stencil", [](Frame& f) { draw_of(f).depth = kOpaque; }},
       {"its pass has none", [](Frame& f) { step_of(f).reads_depth = true; }},
       {"no stencil without depth", [](Frame& f) { pass_of(f).on_chip_samples = 4; }}});
  Frame depth_alone = painted_and_read(4).frame();
  pass_of(depth_alone).attachments.pop_back();
  expect_refusals(
      depth_alone,
      {{"depth and stencil go together", [](Frame& f) { f.plan.images[2].transient = true; }},
       {"its stencil must be attached too", [](Frame& f) {
          const int target = f.plan.add_image({"resolved", f.plan.format_of(2), f.plan.size_of(2)});
          step_of(f).resolves = {{2, target, ResolveMode::sample_zero}};
        }}});
}

TEST(Validate, kinds_of_texture) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .size = {8, 8}});
  const int cube = probe.add_image({.name = "cube", .size = {8, 8}, .layers = 6, .is_cube = true});
  probe.add_step({Probe::textured(probe.everywhere(), {.view = cube, .kind = TextureKind::cube})});
  expect_refusals(
      probe.frame(),
      {{"a cube is square", [](Frame& f) { f.plan.images[1].size.width = 4; }},
       {"at least 6 layers", [](Frame& f) { f.plan.images[1].layers = 5; }},
       {"six layers of a cube", [](Frame& f) { f.plan.images[1].is_cube = false; }},
       {"six layers of a cube", [](Frame& f) { f.plan.views[1].layer = 1; }},
       {"the nearest texel of a cube",
        [](Frame& f) { draw_of(f).textures[0].filter = Filter::linear; }},
       {"a multisampled texture is flat",
        [](Frame& f) { f.plan.images[1] = {.name = "cube", .size = {8, 8}, .samples = 4}; }},
       {"cannot be filtered",
        [](Frame& f) {
          f.plan.images[1].format = Format::R8_UINT;
          draw_of(f).textures[0].between_levels = Filter::linear;
        }},
       {"depth can be compared with",
        [](Frame& f) { draw_of(f).textures = {{.view = 1, .compare = Compare::less}}; }},
       {"made for other outputs, inputs, textures",
        [](Frame& f) { draw_of(f).textures[0].kind = TextureKind::array; }},
       {"attachment of the same pass",
        [](Frame& f) { f.plan.views[0] = {.name = "face", .image = 1, .layer = 5}; }},
       {"a bias within 2 of 0", [](Frame& f) { draw_of(f).constants["lod"] = {2.5}; }},
       {"triangles", [](Frame& f) { draw_of(f).mesh = three_vertices(Topology::line_strip); }}});
}

TEST(Validate, multiview) {
  Probe probe({.formats = {2, Format::R8G8B8A8_UNORM}, .size = {8, 8}});
  const int texture = probe.add_image({.name = "texture", .size = {8, 8}});
  probe.add_step({Probe::textured(probe.everywhere(), {texture})});
  expect_refusals(with_multiview(probe.frame(), 0b101),
                  {{"up to 6 view indices", [](Frame& f) { pass_of(f).view_mask = 0x41; }},
                   {"no layer for view index 3", [](Frame& f) { pass_of(f).view_mask = 0b1000; }},
                   {"no layer for view index 2", [](Frame& f) { f.plan.views[1].layer = 1; }},
                   {"shares a layer with another",
                    [](Frame& f) {
                      f.plan.images[0].layers = 5;
                      f.plan.views[1] = {.name = "later", .layer = 2};
                    }},
                   {"among the layers of an attachment",
                    [](Frame& f) { f.plan.views[2] = {.name = "gap", .layer = 1}; }},
                   // The depth of the layer that the mask skips, where only stencil is attached.
                   {"attachment of the same pass",
                    [](Frame& f) {
                      const int depth =
                          f.plan.add_image({"depth", Format::D24_UNORM_S8_UINT, {8, 8}, 1, 1, 3});
                      pass_of(f).attachments.push_back({depth + 1});
                      draw_of(f).textures = {{f.plan.add_view(depth, 0, 1)}};
                    }},
                   {"too large for multiview",
                    [](Frame& f) {
                      for (int i = 0; i < 300; ++i) {
                        f.plan.operations.emplace_back(Pass(pass_of(f)));
                        pass_of(f, i + 1).steps[0].name = std::to_string(i);
                      }
                    }},
                   {"multiview can have no claims", [](Frame& f) { f.expect(OneColour{}); }}});
}

TEST(Validate, regions_and_layers_of_transfers) {
  Frame frame = painted_and_read().frame();
  add_copy(frame, 0);
  add_blit(frame, 1);
  static const auto copy = [](Frame& f) -> Copy& { return std::get<Copy>(f.plan.operations[1]); };
  static const auto blit = [](Frame& f) -> Blit& { return std::get<Blit>(f.plan.operations[2]); };
  expect_refusals(
      frame,
      {{"does not have 2 layers", [](Frame& f) { copy(f).layers = 2; }},
       {"does not have 0 layers", [](Frame& f) { copy(f).layers = 0; }},
       {"two different views",
        [](Frame& f) {
          f.plan.images[0].layers = 3;
          copy(f).to = f.plan.add_view(0, 0, 1);
          copy(f).layers = 2;
        }},
       {"its region must lie", [](Frame& f) { copy(f).region = {{0, 0, 4, 4}, {41, 0, 4, 4}}; }},
       {"its region must lie", [](Frame& f) { blit(f).region = {{}, {0, 0, 4, 4}}; }},
       {"keeps the size", [](Frame& f) { copy(f).region = {{0, 0, 4, 4}, {0, 0, 4, 5}}; }},
       {"whole factor", [](Frame& f) { blit(f).region = {{0, 0, 4, 4}, {0, 0, 2, 2}}; }},
       {"no integers", [](Frame& f) { blit(f).filter = Filter::linear; }},
       {"a linear blit has no region",
        [](Frame& f) {
          blit(f) = {{"blit", 0, 4}, false, Filter::linear, Region{{0, 0, 4, 4}, {0, 0, 4, 4}}};
        }},
       {"a blit by dispatch is a plain one",
        [](Frame& f) { blit(f).by_dispatch = blit(f).mirrored = true; }},
       {"that no pass has used", [](Frame& f) {
          copy(f).from = f.plan.add_image(f.plan.images[2]);
          copy(f).to = 2;
        }}});
}

TEST(Validate, what_a_large_frame_cannot_repeat) {
  Frame frame = frame_that_draws(three_vertices(Topology::triangles));
  frame.plan.repetition = {.over = {64, 64}};
  expect_refusals(
      frame,
      {{"a list of triangles",
        [](Frame& f) { draw_of(f).mesh = three_vertices(Topology::triangle_fan); }},
       {"the grid that depth bias needs", [](Frame& f) { draw_of(f).depth.constant_bias = 1; }},
       {"a viewport or a scissor", [](Frame& f) { draw_of(f).scissor = Rect{0, 0, 4, 4}; }},
       {"a viewport or a scissor", [](Frame& f) { draw_of(f).viewport = Viewport{{0, 0, 4, 4}}; }},
       {"no pass may have multiview", [](Frame& f) { pass_of(f).view_mask = 1; }},
       {"before the eye", [](Frame& f) { change_mesh(f, [](Mesh& m) { m.transform[15] = -1; }); }},
       {"no query repeats",
        [](Frame& f) {
          f.plan.queries = {{"q"}};
          draw_of(f).query = 0;
        }},
       {"no copy of a region", [](Frame& f) {
          add_copy(f, 0);
          std::get<Copy>(f.plan.operations[1]).region = {{0, 0, 4, 4}, {0, 0, 4, 4}};
        }}});
}

}  // namespace
}  // namespace tileproof
