// Each rule of validity, broken in an otherwise valid frame.

#include <gtest/gtest.h>

#include "breaches.h"
#include "cases/scenes.h"
#include "deferred/bundle.h"

namespace tileproof {
namespace {

TEST(Validate, images_and_views) {
  expect_refusals(
      painted_and_read().frame(),
      {{"format that the reference knows",
        [](Frame& f) { f.plan.images[0].format = Format::R8G8B8_UNORM; }},
       {"each side", [](Frame& f) { f.plan.images[0].size.width = 0; }},
       {"1, 2, 4 or 8 samples", [](Frame& f) { f.plan.images[0].samples = 3; }},
       {"1 to 6 levels", [](Frame& f) { f.plan.images[0].levels = 7; }},
       {"1 to 256 layers", [](Frame& f) { f.plan.images[0].layers = 0; }},
       {"between them", [](Frame& f) { f.plan.images[2].layers = 200; }},
       {"over the limit of 256",
        [](Frame& f) { f.plan.add_image({.name = "large", .size = {16384, 16384}}); }},
       {"more than one image is named", [](Frame& f) { f.plan.images[0].name = "depth"; }},
       {"each view needs a name", [](Frame& f) { f.plan.views[0].name.clear(); }},
       {"up to 256 views", [](Frame& f) { f.plan.views.resize(257); }},
       {"there is no image 9", [](Frame& f) { f.plan.views[0].image = 9; }},
       {"no level 0 in layer 1", [](Frame& f) { f.plan.views[0].layer = 1; }},
       {"has no stencil", [](Frame& f) { f.plan.views[0].is_stencil = true; }},
       {"of the same size", [](Frame& f) { f.plan.views[0].format = Format::R8_UNORM; }},
       {"needs an entry", [](Frame& f) { f.plan.buffers = {{"empty"}}; }},
       {"its format must be",
        [](Frame& f) { f.plan.buffers = {{"b", std::vector<Codes>(1), Format::R8_UINT}}; }},
       {"1 to 1024 steps", [](Frame& f) { f.plan.operations.clear(); }},
       {"more than one step", [](Frame& f) { step_of(f, 1).name = "paint"; }},
       {"up to 16,384 commands",
        [](Frame& f) { step_of(f).commands.resize(16385, ClearRect{}); }}});
}

TEST(Validate, passes_and_steps) {
  expect_refusals(
      painted_and_read().frame(),
      {{"needs a step and an attachment", [](Frame& f) { pass_of(f).attachments.clear(); }},
       {"there is no view -1", [](Frame& f) { pass_of(f).attachments[0].view = kUnused; }},
       {"attached twice", [](Frame& f) { pass_of(f).attachments[1].view = 0; }},
       {"another format than its image",
        [](Frame& f) { f.plan.views[0].format = Format::R8G8B8A8_SRGB; }},
       {"differs in size", [](Frame& f) { f.plan.images[1].size.width = 9; }},
       {"up to 8 colour attachments",
        [](Frame& f) {
          for (int i = 0; i < 7; ++i)
            pass_of(f).attachments.push_back({f.plan.add_image(f.plan.images[0])});
        }},
       {"the stencil of the same image",
        [](Frame& f) { pass_of(f).attachments[3].view = f.plan.add_image(f.plan.images[2]) + 1; }},
       {"render area", [](Frame& f) { pass_of(f).area = Rect{40, 0, 5, 5}; }},
       {"outputs must be different colour", [](Frame& f) { step_of(f).outputs = {0, 0}; }},
       {"inputs must be different colour", [](Frame& f) { step_of(f, 1).inputs = {kUnused, 2}; }},
       {"up to 8 inputs", [](Frame& f) { step_of(f).inputs.assign(9, kUnused); }},
       {"must end in a view", [](Frame& f) { step_of(f).outputs = {0, kUnused}; }},
       {"its pass has none", [](Frame& f) { pass_of(f).attachments.resize(2); }},
       {"samples, like the rest", [](Frame& f) { f.plan.images[0].samples = 4; }},
       {"in a step that reads depth",
        [](Frame& f) {
          step_of(f, 1).has_depth = true;
          draw_of(f, 1).depth = kOpaque;
        }},
       {"does not draw to",
        [](Frame& f) { step_of(f, 1).commands = {ClearRect{1, {0, 0, 1, 1}}}; }},
       {"within the render area",
        [](Frame& f) { step_of(f).commands = {ClearRect{0, {0, 0, 45, 1}}}; }},
       {"whole numbers from 0 to 255", [](Frame& f) { pass_of(f).attachments[1].clear[0] = 256; }},
       {"from 0 to 1", [](Frame& f) { pass_of(f).attachments[2].clear[0] = 1.5; }},
       {"within 32,768", [](Frame& f) { pass_of(f).attachments[0].clear[3] = NAN; }},
       {"only reads it", [](Frame& f) { pass_of(f).steps.erase(pass_of(f).steps.begin()); }},
       {"needs the load operation",
        [](Frame& f) { pass_of(f).attachments[0].store = Store::none; }},
       {"it is written",
        [](Frame& f) { pass_of(f).attachments[0] = {0, Load::load, Store::none}; }},
       {"it is read",
        [](Frame& f) {
          draw_of(f).targets = {{}, {.mask = 0}};
          pass_of(f).attachments[1] = {1, Load::none, Store::none};
        }},
       {"2, 4 or 8 samples on chip",
        [](Frame& f) {
          pass_of(f).steps.pop_back();
          pass_of(f).on_chip_samples = 3;
        }},
       {"has one step",
        [](Frame& f) {
          step_of(f, 1).commands.clear();
          pass_of(f).on_chip_samples = 4;
        }},
       {"stores only colour", [](Frame& f) {
          pass_of(f).steps.pop_back();
          pass_of(f).on_chip_samples = 4;
        }}});
}

TEST(Validate, draws) {
  expect_refusals(
      painted_and_read().frame(),
      {{"has no SPIR-V", [](Frame& f) { draw_of(f).program = Program::wanted({"paint"}); }},
       {"is not a vertex program",
        [](Frame& f) { draw_of(f).vertex_program = draw_of(f).program; }},
       {"is damaged", [](Frame& f) { draw_of(f).program = {{"paint"}, {}, {{{}, {1, 2, 3}}}}; }},
       {"has no valid place",
        [](Frame& f) {
          Program& program = draw_of(f).program;
          program = {program.meaning(),
                     {.constants = {{"seed", Scalar::integer, 1, 128}}},
                     program.modules()};
        }},
       {"does not know what other means",
        [](Frame& f) {
          Program& program = draw_of(f).program;
          program = {{"other"}, program.interface(), program.modules()};
        }},
       {"does not know what half_position",
        [](Frame& f) { draw_of(f).vertex_program = common_program({"half_position"}); }},
       {"was made for other outputs", [](Frame& f) { step_of(f).outputs = {1, 0}; }},
       {"has no constant speed", [](Frame& f) { draw_of(f).constants["speed"] = {1}; }},
       {"seed needs 1 integer value", [](Frame& f) { draw_of(f).constants["seed"] = {0.5}; }},
       {"needs no buffer", [](Frame& f) { draw_of(f).buffer = 0; }},
       {"integer_step above 0", [](Frame& f) { draw_of(f).constants["integer_step"] = {0}; }},
       {"fits its outputs", [](Frame& f) { draw_of(f).constants["integer_step"] = {37}; }},
       {"up to 8 targets", [](Frame& f) { draw_of(f).targets.resize(9); }},
       {"write mask", [](Frame& f) { draw_of(f).targets = {{.mask = 16}}; }},
       {"blends into an integer",
        [](Frame& f) { draw_of(f).targets = {{}, {.op = BlendOp::add}}; }},
       {"blend constant", [](Frame& f) { draw_of(f).blend_constant[3] = 2; }},
       {"in a step with no depth", [](Frame& f) { draw_of(f, 1).depth = kDepthTestOnly; }},
       {"only with a depth test", [](Frame& f) { draw_of(f).depth.test.reset(); }},
       {"slope bias", [](Frame& f) { draw_of(f).depth.slope_bias = 17; }},
       {"grid of 1/16", [](Frame& f) { draw_of(f).depth.slope_bias = 1; }},
       {"needs a front one", [](Frame& f) { draw_of(f).back_stencil = StencilState{}; }},
       {"and there is none",
        [](Frame& f) {
          f.plan.images[2].format = Format::D16_UNORM;
          f.plan.views.pop_back();
          pass_of(f).attachments.pop_back();
          draw_of(f).stencil = StencilState{};
        }},
       {"3 vertices for each",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.vertices.pop_back(); }); }},
       {"no finite position",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.transform[14] = INFINITY; }); }},
       {"single precision cannot",
        [](Frame& f) {
          change_mesh(f, [](Mesh& m) {
            for (float& term : m.transform) term *= 1e-30F;
          });
        }},
       {"single precision cannot",
        [](Frame& f) {
          change_mesh(f, [](Mesh& m) {
            for (Vertex& vertex : m.vertices) vertex.position[0] += 1e6F;
            m.transform[12] = -1e6F;
          });
        }},
       {"out of the depth range",
        [](Frame& f) {
          draw_of(f).depth.slope_bias = -4;
          draw_of(f).mesh = Mesh{.vertices = {{{-1, -1, 0}}, {{1, -1, 0.5}}, {{-1, 1, 0}}}};
        }},
       {"can draw up to",
        [](Frame& f) {
          for (ImageSpec& image : f.plan.images) image.size = {2048, 2048};
          step_of(f).commands.assign(65, ClearRect{0, {0, 0, 2048, 2048}});
        }},
       {"is too long",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.vertices[0].normal[0] = NAN; }); }},
       {"no UNORM16 value",
        [](Frame& f) { change_mesh(f, [](Mesh& m) { m.unorm16_positions = true; }); }}});
}

TEST(Validate, lifetimes) {
  expect_refusals(
      painted_and_read().frame(),
      {{"tests against depth", [](Frame& f) { pass_of(f).attachments[2].load = Load::dont_care; }},
       {"tests against stencil",
        [](Frame& f) {
          pass_of(f).attachments[3].load = Load::dont_care;
          draw_of(f).stencil = {Compare::less};
        }},
       {"nothing to load at first",
        [](Frame& f) {
          f.plan.images[1].transient = true;
          pass_of(f).attachments[1].load = Load::load;
        }},
       {"only load flat poison", [](Frame& f) {
          pass_of(f).steps.pop_back();
          pass_of(f).on_chip_samples = 4;
          pass_of(f).attachments[0].load = Load::load;
          for (const int view : {2, 3}) pass_of(f).attachments[view].store = Store::dont_care;
        }}});
}

TEST(Validate, resolves) {
  Probe probe = painted_and_read(4);
  probe.resolve(0, ResolveBy::in_pass);
  probe.resolve(1, ResolveBy::command);
  expect_refusals(
      probe.frame(),
      {{"multisampled output of the step", [](Frame& f) { step_of(f, 1).resolves[0].from = 1; }},
       {"resolve it once",
        [](Frame& f) { step_of(f, 1).resolves.push_back(step_of(f, 1).resolves[0]); }},
       {"same format and size", [](Frame& f) { step_of(f, 1).resolves[0].to = 5; }},
       {"in the mode max", [](Frame& f) { step_of(f, 1).resolves[0].mode = ResolveMode::max; }},
       {"resolved into twice", [](Frame& f) { step_of(f).resolves = step_of(f, 1).resolves; }},
       {"only if a later step reads it", [](Frame& f) { pass_of(f).attachments.push_back({4}); }},
       {"through another view",
        [](Frame& f) {
          f.plan.views.push_back({"alias", f.plan.views[4].image});
          pass_of(f).attachments.push_back({6});
        }},
       {"only in later steps",
        [](Frame& f) {
          pass_of(f).attachments.push_back({4, Load::dont_care});
          pass_of(f).steps.push_back({.name = "over", .outputs = {4}});
        }},
       {"from several samples to one", [](Frame& f) { f.plan.image_of(5).samples = 2; }}});
}

TEST(Validate, transfers_textures_and_dispatches) {
  Frame frame = painted_and_read().frame();
  add_copy(frame, 0);
  add_blit(frame, 0);
  add_post_process(frame, 0);
  add_dispatch(frame.plan, 0);
  static const auto sampling = [](Frame& f) -> Draw& { return *pass_of(f, 1).steps[0].draws()[0]; };
  static const auto dispatch = [](Frame& f) -> Dispatch& {
    return std::get<Dispatch>(f.plan.operations[4]);
  };
  expect_refusals(
      frame,
      {{"must be colour",
        [](Frame& f) {
          Blit& blit = std::get<Blit>(f.plan.operations[2]);
          blit.from = 2;
          blit.to = f.plan.add_image(f.plan.images[2]);
        }},
       {"views of one format", [](Frame& f) { std::get<Copy>(f.plan.operations[1]).from = 2; }},
       {"two different views", [](Frame& f) { std::get<Copy>(f.plan.operations[1]).to = 0; }},
       {"keeps the size", [](Frame& f) { f.plan.image_of(4).size.width = 3; }},
       {"whole factor", [](Frame& f) { f.plan.image_of(5).size.width = 66; }},
       {"one sample at each end", [](Frame& f) { f.plan.image_of(5).samples = 4; }},
       {"up to 4 textures", [](Frame& f) { sampling(f).textures.resize(5); }},
       {"a texture must not be transient",
        [](Frame& f) {
          sampling(f).textures = {
              {f.plan.add_image({.name = "t", .size = {4, 4}, .transient = true})}};
        }},
       {"cannot be filtered", [](Frame& f) { sampling(f).textures = {{1, Filter::linear}}; }},
       {"attachment of the same pass", [](Frame& f) { sampling(f).textures = {{6}}; }},
       {"reads no view of another format",
        [](Frame& f) {
          f.plan.views.push_back({.name = "bent", .format = Format::R8G8B8A8_SRGB});
          sampling(f).textures = {{7}};
        }},
       {"as target_size", [](Frame& f) { sampling(f).constants["target_size"] = {1, 1}; }},
       {"made for other textures", [](Frame& f) { dispatch(f).textures = {{1}}; }},
       {"needs a buffer", [](Frame& f) { dispatch(f).buffer = 3; }},
       {"1 to 65535 groups", [](Frame& f) { dispatch(f).groups[0] = 0; }},
       {"a group for each", [](Frame& f) { dispatch(f).groups[2] = 2; }},
       {"an entry for each sample",
        [](Frame& f) { f.plan.buffers[0].entries = std::vector<Codes>(3); }},
       {"like a view of another format", [](Frame& f) { f.checks.likenesses = {{0, 1}}; }}});
}

TEST(Validate, deferred_programs_and_checks) {
  static const Shared<Picture> tiny = Picture{1, 1, {0, 0, 0}};
  expect_refusals(
      lower({&builtin_layout("compact"), scenes::layers()}),
      {{"each material of its mesh",
        [](Frame& f) { f.plan.buffers[0].entries = std::vector<Codes>(9); }},
       {"formats of its packing",
        [](Frame& f) { f.plan.images[1].format = Format::B8G8R8A8_UNORM; }},
       {"buffer that a dispatch writes",
        [](Frame& f) {
          const int written = add_dispatch(f.plan, 1);
          draw_of(f).buffer = written;
        }},
       {"the recording: there is no step x", [](Frame& f) { f.recording.unmerged_steps = {"x"}; }},
       {"the checks: there is no step x", [](Frame& f) { f.checks.checkpoints = {"x"}; }},
       {"nothing to be judged by", [](Frame& f) { f.checks.against_reference = false; }},
       {"up to 64 claims", [](Frame& f) { f.checks.claims.resize(65); }},
       {"outside its view's channels", [](Frame& f) { f.checks.lanes[0].parts[0].shift = 1; }},
       {"one whole channel", [](Frame& f) { f.checks.lanes[0].parts[0].bits = 7; }},
       {"1 to 32 parts", [](Frame& f) { f.checks.lanes[0].parts.clear(); }},
       {"no field lies there",
        [](Frame& f) { f.checks.lanes[0] = {"x", "", LaneKind::packed, {{1, 3, 2, 4}}}; }},
       {"is packed and has no lane", [](Frame& f) { f.checks.lanes.clear(); }},
       {"once for each checkpoint",
        [](Frame& f) { f.checks.checkpoints.resize(99'999, "geometry"); }},
       {"seen before storage cannot blend",
        [](Frame& f) {
          f.plan.images[0].poison = Poison::flat;
          f.checks.before_storage = {0};
        }},
       {"intensity needs 1 real value",
        [](Frame& f) { draw_of(f, 1).constants["intensity"] = {1e-40}; }},
       {"each material of its mesh",
        [](Frame& f) {
          Plan other = f.plan;
          other.buffers[0].entries = std::vector<Codes>(9);
          f.expect_damage(JudgedAlike{other}, "too few materials");
        }},
       {"does not know what half_position",
        [](Frame& f) {
          Plan other = f.plan;
          other.passes()[0]->steps[0].draws()[0]->vertex_program =
              common_program({"half_position"});
          f.expect(JudgedAlike{other});
        }},
       {"is not colour", [](Frame& f) { f.checks.light = 3; }},
       {"needs flat poison", [](Frame& f) { f.checks.before_storage = {1}; }},
       {"no view is named as the light",
        [](Frame& f) { f.expect(ShowsHighlight{}).checks.light = kUnused; }},
       {"needs the comparison",
        [](Frame& f) { f.expect(OneColour{}).checks.against_reference = false; }},
       {"another size than the light", [](Frame& f) { f.expect(MatchesGolden{tiny}); }},
       {"one pass with one sample", [](Frame& f) { add_copy(f.expect(MatchesGolden{}), 1); }},
       {"a row of squares", [](Frame& f) { f.expect(BandsWithin{{0.1}, tiny, "normal"}); }},
       {"a direction for each pixel", [](Frame& f) { f.expect(KeepsDirections{}); }},
       {"within the light", [](Frame& f) { f.expect(Differs{.pixel = {99, 0}}); }},
       {"there is no field x", [](Frame& f) { f.expect(Outlives{"x"}); }},
       {"format and size of the field's", [](Frame& f) { f.expect(ResolveKeeps{"class", 0}); }},
       {"claim 0: its plan: a plan has", [](Frame& f) { f.expect(JudgedAlike{}); }},
       {"images and buffers like the frame's",
        [](Frame& f) { f.expect(SameBits{"", painted_and_read().plan()}); }},
       {"must have the frame's steps", [](Frame& f) {
          Plan shorter = f.plan;
          shorter.passes()[0]->steps.pop_back();
          f.expect(JudgedAlike{shorter});
        }}});
}

}  // namespace
}  // namespace tileproof
