#include "plan/frame_file.h"

#include <gtest/gtest.h>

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
        "Filter.neighbourhood/subpass"}) {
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
