#include "plan/frame_file.h"

#include <gtest/gtest.h>

#include <climits>
#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/random.h"
#include "ideal_device.h"
#include "judge/suite.h"
#include "judge/trial.h"

namespace tileproof {
namespace {

using Document = nlohmann::ordered_json;

const Suite& whole_suite() {
  static const Suite suite;
  return suite;
}

std::string file_of(const std::string& name) {
  const auto& cases = whole_suite().cases();
  return whole_suite().frame_file(std::ranges::find(cases, name, &CaseInfo::name) - cases.begin(),
                                  0, {});
}

std::string refusal_of(const std::string& json) {
  try {
    frame_from_json(json);
  } catch (const BadInput& error) {
    return error.what();
  }
  return "it was accepted";
}

// The judge sees nothing but the frame, so an equal frame gives the same findings.
TEST(SavedFrames, every_frame_of_every_case_comes_back_equal) {
  size_t frames = 0;
  std::vector<Frame> on_last_path;
  for (size_t index = 0; index < whole_suite().cases().size(); ++index) {
    const Trial trial = whole_suite().trial(index, {});
    on_last_path.resize(trial.entries().size());
    for (size_t i = 0; i < trial.entries().size(); ++i, ++frames) {
      const Frame& frame = trial.entries()[i].frame;
      // Saving is slow, and most frames differ from the one before only in their path.
      on_last_path[i].path = frame.path;
      if (on_last_path[i] == frame) continue;
      on_last_path[i] = frame_from_json(frame_to_json(frame));
      ASSERT_TRUE(on_last_path[i] == frame) << whole_suite().cases()[index].name;
    }
  }
  EXPECT_GT(frames, whole_suite().cases().size());
}

TEST(FrameFile, takes_what_an_editor_makes_of_it) {
  const std::string clean = file_of("Msaa.resolve/subpass_4x_srgb");
  std::string edited = "\xef\xbb\xbf";
  for (const char letter : clean) edited += letter == '\n' ? "\r\n\r\n" : std::string(1, letter);
  edited.replace(edited.find("R8G8B8A8_SRGB"), 13, "r8g8b8a8_srgb");
  edited.replace(edited.find("\"clear\""), 7, "\"CLEAR\"");
  EXPECT_TRUE(frame_from_json(edited) == frame_from_json(clean));
}

TEST(FrameFile, a_refusal_names_the_cause) {
  const std::string good = file_of("Decal.stacked/subpass_fetch");
  const auto with = [&](const char* pointer, const Document& value) {
    Document changed = Document::parse(good);
    changed[Document::json_pointer(pointer)] = value;
    return changed.dump();
  };
  const std::pair<std::string, const char*> files[]{
      {"", "cut short or not JSON"},
      {good.substr(0, good.size() / 2), "cut short or not JSON"},
      {std::string("\xff\xfe{\0", 4), "UTF-16"},
      {R"({"format": 2, "cases": []})", "\"kind\" is missing"},
      {R"({"kind": 1, "kind": 2})", "\"kind\" twice"},
      {std::string(200'000, '['), "nested deeper than the limit of 32"},
      {Document(std::vector<int>(1'000'001)).dump(), "limit of 1,000,000 values"},
      {with("/format", 2), "format: 2 is newer than this runner's 1"},
      {with("/path", "metal"), "path: \"metal\" is not one of sampled, subpass"},
      {with("/plan/images/0/sampels", 4), "plan.images[0]: \"sampels\" is not one of its members"},
      {with("/plan/images/0/samples", 1.5), "plan.images[0].samples: it must be a whole number"},
      {with("/plan/images/0/samples", 3), "invalid: image lighting: it must have 1, 2, 4 or 8"},
      {with("/plan/images/-", {{"name", "large"}, {"format", "R32_UINT"}, {"size", {9000, 9000}}}),
       "over the limit of 256"},
      {with("/plan/views/1/image", "none"), "plan.views[1].image: there is no image \"none\""},
      {with("/plan/operations/0", {{"jump", 1}}), "\"jump\" is not one of pass, copy"},
      {with("/programs/light/meaning/precision", "mediump"),
       "programs.light: its hash does not match"},
      {with("/packings/g-buffer/fields/0/decals", false), "its hash does not match"},
      {with("/programs/light/spirv/0/words", "AAAA*"), "it is not base64"},
      {with("/meshes/mesh 1/vertices/crc32", 1), "its packed rows are damaged"},
      {with("/meshes/mesh 1/vertices/count", 9), "its packed rows are damaged"},
      {with("/meshes/mesh 1/vertices/count", 1 << 30), "unpacks to more than the limit"}};
  for (const auto& [json, cause] : files) {
    const std::string refusal = refusal_of(json);
    EXPECT_NE(refusal.find(cause), std::string::npos) << refusal << "\nshould say: " << cause;
  }
}

// Each member differs from its default, whether or not a case uses it.
Frame frame_with_all_drawing_state() {
  Probe probe({.depth = Format::D16_UNORM, .size = {16, 16}});
  const int cube = probe.add_image({.name = "cube", .size = {4, 4}, .layers = 6, .is_cube = true});
  FlatMesh fans(probe.size(), Topology::triangle_fan);
  fans.triangle({0, 0}, {9, 0}, {0, 9}, 0.5).restart().triangle({16, 16}, {4, 16}, {16, 4}, 0.5);
  Draw draw =
      Probe::textured(fans, {cube, Filter::nearest, TextureKind::array, Filter::linear, true});
  draw.blend_constant = {0.25, 0.5, 0.75, 1};
  draw.depth = {Compare::less, true, 1, 2, 0.125, true, {{0.25, 1}}};
  draw.clockwise = true;
  draw.viewport = Viewport{{-2, 1, 16, 8}, true, 0.75, 0.25};
  draw.scissor = Rect{1, 2, 9, 7};
  draw.line_width = 3;
  draw.sample_mask = 5;
  draw.query = probe.add_query({"seen", true});
  Draw unseen = probe.paint(probe.everywhere());
  unseen.rasterizer_discard = true;
  probe.add_step({draw, unseen});
  Frame frame = probe.frame();
  const int copied = add_copy(frame, 0);
  add_blit(frame, copied);
  for (ImageSpec& image : frame.plan.images) image.layers = 6;
  frame.plan.passes()[0]->view_mask = 0b110;
  std::get<Copy>(frame.plan.operations[1]).region = {{1, 2, 3, 4}, {5, 6, 3, 4}};
  std::get<Copy>(frame.plan.operations[1]).layers = 3;
  std::get<Blit>(frame.plan.operations[2]).filter = Filter::linear;
  for (const auto kind : words_of_ways()) frame.recording.ways.choose(kind.back());
  return frame;
}

TEST(FrameFile, keeps_all_drawing_state_and_ways_of_recording) {
  const Frame frame = frame_with_all_drawing_state();
  EXPECT_TRUE(frame_from_json(frame_to_json(frame)) == frame);
  EXPECT_EQ(judged_with(frame).status, Status::pass);
}

TEST(FrameFile, one_blend_constant_stands_for_all_four_channels) {
  Document file = Document::parse(frame_to_json(frame_with_all_drawing_state()));
  file["plan"]["operations"][0]["pass"]["steps"][0]["commands"][0]["draw"]["blend_constant"] = 0.5;
  EXPECT_EQ(frame_from_json(file.dump()).plan.steps()[0]->draws()[0]->blend_constant,
            (std::array{0.5F, 0.5F, 0.5F, 0.5F}));
}

TEST(FrameFile, a_refusal_names_the_drawing_state_that_is_wrong) {
  const Document good = Document::parse(frame_to_json(frame_with_all_drawing_state()));
  const std::string draw = "/plan/operations/0/pass/steps/0/commands/0/draw/";
  const std::tuple<std::string, Document, const char*> changes[]{
      {"/recording/ways/draws", "secondary",
       "ways.draws: \"secondary\" is not one of direct, indexed16"},
      {"/recording/ways/drawz", "direct", "\"drawz\" is not one of its members"},
      {"/meshes/mesh 1/topology", "quads", "\"quads\" is not one of triangles, triangle_strip"},
      {"/meshes/mesh 1/restarts/0", -1, "restarts[0]: it must be"},
      {"/meshes/mesh 1/restarts/0", 6, "restarts, at vertices that it has"},
      {"/plan/operations/0/pass/view_mask", 256, "view_mask: it must be"},
      {"/plan/operations/1/copy/layers", INT_MAX, "does not have 2147483647 layers"},
      {draw + "query", "other", "there is no query \"other\""},
      {draw + "blend_constant", {0, 1}, "blend_constant: it needs 4"},
      {draw + "depth/bounds", {0.5}, "bounds: it needs 2"},
      {draw + "viewport", Document::object(), "\"area\" is missing"},
      {draw + "viewport/max_depth", 2, "with depths from 0 to 1"},
      {draw + "sample_mask", -1, "sample_mask: it must be"},
      {draw + "textures/0/kind", "volume", "\"volume\" is not one of flat, mipmapped"}};
  for (const auto& [pointer, value, cause] : changes) {
    Document changed = good;
    changed[Document::json_pointer(pointer)] = value;
    const std::string refusal = refusal_of(changed.dump());
    EXPECT_NE(refusal.find(cause), std::string::npos) << refusal << "\nshould say: " << cause;
  }
}

void list_values(Document& document, std::vector<Document*>& values) {
  values.push_back(&document);
  if (!document.is_structured()) return;
  for (Document& each : document) list_values(each, values);
}

// As a hand or a script might: a value is changed, dropped, doubled or taken from elsewhere.
void damage(Document& file, Random& random) {
  std::vector<Document*> values;
  list_values(random.below(8) ? file["plan"] : file, values);
  if (file.contains("checks") && random.below(4) == 0) list_values(file["checks"], values);
  Document& value = *values[random.below(values.size())];
  const Document odd[]{0,          1,    -1,    2,       4,           17,     0.25,  1e30,
                       4294967296, true, false, nullptr, "dont_care", "none", "load"};
  switch (random.below(4)) {
    case 0: value = Document(*values[random.below(values.size())]); break;
    case 1: value = odd[random.below(std::size(odd))]; break;
    case 2:
      if (value.is_array() && !value.empty()) value.push_back(Document(value.front()));
      if (value.is_number()) value = value.get<double>() + 1;
      break;
    default:
      if (value.is_structured() && !value.empty())
        value.erase(std::next(value.begin(), random.below(value.size())));
  }
}

TEST(FrameFile, damage_is_refused_or_leaves_a_frame_that_a_healthy_device_passes) {
  Random random(1);
  int accepted = 0;
  int refused = 0;
  for (const char* name :
       {"Tile.generated/subpass_seed_444", "LoadStore.ops/subpass_load_none_depth",
        "LoadStore.levels_and_layers/subpass", "Msaa.post_process_subpass/subpass_2x",
        "Msaa.render_to_single_sampled/subpass_2x", "Filter.dispatch/subpass_1x",
        "Filter.neighbourhood/subpass", "Multiview.occlusion_query/subpass",
        "Engine.shadow_map/subpass_bilinear_d16"}) {
    const Document good = Document::parse(file_of(name));
    for (int round = 0; round < 40; ++round) {
      Document file = good;
      for (int count = 1 + random.below(2); count > 0 && file.is_object(); --count)
        damage(file, random);
      std::string json = file.dump();
      if (round % 8 == 0) json[random.below(json.size())] ^= 1 << random.below(8);
      try {
        // The ideal device validates every plan that reaches it.
        const Finding finding = judged_with(frame_from_json(json));
        EXPECT_NE(finding.cause.blame, Blame::driver)
            << name << " " << round << ": " << sentence(finding);
        ++accepted;
      } catch (const BadInput&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(accepted, 40);
  EXPECT_GT(refused, 100);
}

TEST(Program, is_equal_to_any_other_of_the_same_content) {
  const Program mesh = common_program({"mesh"});
  EXPECT_TRUE(mesh == Program(mesh.meaning(), mesh.interface(), mesh.modules()));
  EXPECT_FALSE(mesh == Program({"other"}, mesh.interface(), mesh.modules()));
  EXPECT_FALSE(mesh == Program(mesh.meaning(), {}, mesh.modules()));
  EXPECT_FALSE(mesh == Program(mesh.meaning(), mesh.interface(),
                               common_program({"half_position"}).modules()));
}

TEST(Bytes, come_back_from_base64_and_from_zlib) {
  Random random(2);
  for (size_t size = 1; size < 70; ++size) {
    std::vector<uint8_t> bytes(size);
    for (uint8_t& byte : bytes) byte = random.below(size % 2 ? 256 : 3);
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
    EXPECT_EQ(inflated(deflated(bytes), size), bytes);
    EXPECT_FALSE(inflated(deflated(bytes), size - 1));
  }
  EXPECT_EQ(to_base64(bytes_of(std::string("tile"))), "dGlsZQ==");
  EXPECT_EQ(crc32(bytes_of(std::string("123456789"))), 0xcbf43926U);
}

}  // namespace
}  // namespace tileproof
