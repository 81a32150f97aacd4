// Steps in the highlight of a smooth metal, scored against a golden with unquantised normals.
#include "judge/banding.h"
#include "axes.h"
#include "base/errors.h"
#include "highlight.h"
#include "judge/pictures.h"
#include "reference/banding.h"

namespace tileproof {
namespace {

// 0.05, 0.1, 0.2 and 0.4 as eight bits hold them, so that only the normals are quantised.
const std::vector<double> kRoughness{13 / 255.0, 26 / 255.0, 51 / 255.0, 102 / 255.0};

struct View {
  const char* golden;
  const Scene& (*scene)();
  Vec3 centre;
};

template <int kX, int kY, int kZ>
View around(const char* golden) {
  const auto scene = []() -> const Scene& {
    static const Scene kept = highlight::scene({kX, kY, kZ}, kRoughness);
    return kept;
  };
  return {golden, scene, {kX, kY, kZ}};
}

const Axis<View> kView{"view",
                       {{"upper", around<30, 20, 93>("highlight_upper")},
                        {"lower", around<30, 20, -93>("highlight_lower")},
                        {"fold", around<80, 60, 0>("highlight_fold")}}};
const Axis<const char*> kWidth{
    "normals",
    {{"8bit", "compact"}, {"10bit", "normal10"}, {"12bit", "normal12"}, {"16bit", "normal16"}}};

const Layout& unquantised_compact() {
  static const Layout layout = reference::with_float_normals(builtin_layout("compact"));
  return layout;
}

const std::vector<Golden> kHighlightGoldens = [] {
  std::vector<Golden> goldens;
  goldens.reserve(kView.options.size());
  for (const auto& option : kView.options) {
    goldens.emplace_back(option.second.golden, [view = option.second] {
      return plan_of({&unquantised_compact(), view.scene()});
    });
  }
  return goldens;
}();

// Those whose highlight has a bounded result: smoothness must not round to 1, and in half precision
// roughness^4 must not underflow.
std::vector<double> roughness_for(const Layout& layout) {
  double least = layout.precisions.front() == Precision::highp ? 0.01 : 0.095;
  for (const Field& field : layout.fields) {
    if (field.role_for(0) != Role::smoothness) continue;
    const Component& component = field.components[0];
    const Channel& channel = layout.channel_of(component.slices[0]);
    least += component.is_whole_channel ? channel.step(0.95) : 1.0 / all_ones(component.bits);
  }
  std::vector<double> roughness = kRoughness;
  std::erase_if(roughness, [&](double each) { return each < least; });
  return roughness;
}

std::vector<double> scores(const Picture& golden, const Picture& picture) {
  std::vector<double> result;
  for (int i = 0; i < golden.width / highlight::kPanel; ++i) {
    result.push_back(worst_difference(golden, picture, highlight::panel(i)));
  }
  return result;
}

std::vector<double> scores_of(Trial& t, const char* layout, const View& view) {
  const Judged got = t.verify({&builtin_layout(layout), view.scene()});
  return scores(stored_golden(view.golden), display(got.lit().image));
}

void check_highlight(Trial& t, const Frame& frame, const std::vector<double>& roughness,
                     const Picture& golden) {
  const Judged got = t.verify(frame);
  const Picture picture = display(got.lit().image);
  const std::vector<double> measured = scores(golden, picture);
  std::vector<double> limits(roughness.size());
  for (const auto& legal : reference::lighting_of_legal_normals(got.plan, *got.first_expected,
                                                                got.after(Stage::ambient).images)) {
    for (const Image* bound : {&legal->images[kLighting].low, &legal->images[kLighting].high}) {
      std::ranges::transform(limits, scores(golden, display(*bound)), limits.begin(),
                             std::ranges::max);
    }
  }
  t.metric("roughness", roughness);
  t.metric("banding_scores", measured);
  t.metric("banding_limits", limits);
  if (t.path() <= Path::subpass) {
    t.picture("highlight", picture);
    t.picture("highlight_golden", golden);
  }
  t.expect(bands_within(roughness, measured, limits));
}

// A device may band as much as a legal encoder of that width, and no more.
CASE(Banding, highlight, every_path() * kView * kWidth) {
  check_highlight(t, {&builtin_layout(t[kWidth]), t[kView].scene()}, kRoughness,
                  stored_golden(t[kView].golden));
}

// The same for a user's layout, which has no stored golden and quantises other fields its own way.
LAYOUT_CASE(Banding, own_normals,
            only_if(!is_builtin(layout) && reference::can_unquantise(layout) &&
                        !roughness_for(layout).empty(),
                    every_path() * kView)) {
  const std::vector<double> roughness = roughness_for(t.layout());
  const Frame frame{&t.layout(), highlight::scene(t[kView].centre, roughness)};
  check_highlight(t, frame, roughness, display(reference::unquantised_lighting(frame)));
}

// States the fewest bits that keep each roughness smooth in all three views; 0 where 16 do not.
CASE(Banding, fewest_bits, on({Path::sampled, Path::subpass})) {
  std::vector<double> fewest(kRoughness.size());
  for (const auto& [label, layout] : kWidth.options) {
    std::vector<double> worst(kRoughness.size());
    try {
      for (const auto& view : kView.options) {
        std::ranges::transform(worst, scores_of(t, layout, view.second), worst.begin(),
                               std::ranges::max);
      }
    } catch (const Unsupported&) {
      if (label == "8bit") throw;
      continue;  // 16-bit UNORM attachments are optional.
    }
    for (size_t i = 0; i < fewest.size(); ++i) {
      if (fewest[i] == 0 && worst[i] <= kSmoothLevels) fewest[i] = std::stoi(label);
    }
  }
  t.metric("roughness", kRoughness);
  t.metric("fewest_smooth_bits", fewest);
}

// Control: held to what 16 bits score, 8 bits must fail at every roughness.
CASE(Banding, control_8_against_16_bits, every_path()) {
  const View& view = kView.options[0].second;
  const std::vector<double> coarse = scores_of(t, "compact", view);
  const std::vector<double> fine = scores_of(t, "normal16", view);
  for (size_t i = 0; i < kRoughness.size(); ++i) {
    t.expect_damage(bands_within({kRoughness[i]}, {coarse[i]}, {fine[i]}), "an 8-bit normal");
  }
}

}  // namespace
}  // namespace tileproof
