// Steps in the highlight of a smooth metal, scored against a golden with unquantised normals.
#include "judge/banding.h"

#include "axes.h"
#include "highlight.h"
#include "judge/pictures.h"

namespace tileproof {
namespace {

// 0.05, 0.1, 0.2 and 0.4 as eight bits hold them, so that only the normals are quantised.
const std::vector<double> kRoughness{13 / 255.0, 26 / 255.0, 51 / 255.0, 102 / 255.0};

struct Viewing {
  const char* golden;
  const Scene& (*scene)();
  Vec3 centre;
};

template <int kX, int kY, int kZ>
Viewing around(const char* golden) {
  const auto scene = []() -> const Scene& {
    static const Scene kept = highlight::scene({kX, kY, kZ}, kRoughness);
    return kept;
  };
  return {golden, scene, {kX, kY, kZ}};
}

const Axis<Viewing> kView{"view",
                          {{"upper", around<30, 20, 93>("highlight_upper")},
                           {"lower", around<30, 20, -93>("highlight_lower")},
                           {"fold", around<80, 60, 0>("highlight_fold")}}};
const Axis<const char*> kWidth{
    "normals",
    {{"8bit", "compact"}, {"10bit", "normal10"}, {"12bit", "normal12"}, {"16bit", "normal16"}}};

const Layout& unquantised_compact() {
  static const Layout layout = highlight::with_float_normals(builtin_layout("compact"));
  return layout;
}

const std::vector<Golden> kHighlightGoldens = [] {
  std::vector<Golden> goldens;
  goldens.reserve(kView.options.size());
  for (const auto& option : kView.options) {
    goldens.emplace_back(option.second.golden, [view = option.second] {
      return lower({&unquantised_compact(), view.scene()});
    });
  }
  return goldens;
}();

// Those whose highlight has a bounded result: smoothness must not round to 1, and in half precision
// roughness^4 must not underflow.
std::vector<double> roughness_for(const Layout& layout) {
  double least = layout.precisions.front() == Precision::highp ? 0.01 : 0.095;
  for (const Field& field : layout.fields) {
    if (field.role_for(0) != Role::smoothness && field.role_for(0) != Role::roughness) continue;
    const Component& component = field.components[0];
    const Channel& channel = layout.channel_of(component.slices[0]);
    least += component.is_whole_channel ? channel.step(0.95) : 1.0 / all_ones(component.bits);
  }
  std::vector<double> roughness = kRoughness;
  std::erase_if(roughness, [&](double each) { return each < least; });
  return roughness;
}

BandsWithin legal_banding(const Layout& layout, std::vector<double> roughness,
                          Shared<Picture> golden) {
  return {std::move(roughness), std::move(golden), layout.field_with(Role::normal)->name};
}

// A device may band as much as a legal encoder of that width, and no more.
CASE(Banding, highlight, every_path() * kView * kWidth, quick({"fold_10bit"})) {
  const Layout& stored_as = builtin_layout(t[kWidth]);
  t.verify({&stored_as, t[kView].scene()})
      .expect(legal_banding(stored_as, kRoughness, stored_golden(t[kView].golden)));
}

// The same for a user's layout, which has no stored golden and quantises other fields its own way.
LAYOUT_CASE(Banding, own_normals,
            only_if(!layout.is_builtin && highlight::can_unquantise(layout) &&
                        !roughness_for(layout).empty(),
                    every_path() * kView)) {
  const std::vector<double> roughness = roughness_for(t.layout());
  const Scene scene = highlight::scene(t[kView].centre, roughness);
  const Layout unquantised = highlight::with_float_normals(t.layout());
  const Picture golden = display(ideal_light(lower({&unquantised, scene}).plan, kLighting));
  t.verify({.scene = scene}).expect(legal_banding(t.layout(), roughness, golden));
}

// By width, the worst score of each roughness over all views.
using WorstScores = std::map<int, std::vector<double>>;

std::vector<double> fewest_smooth_bits(const WorstScores& scores) {
  std::vector<double> fewest(kRoughness.size());
  for (const auto& [bits, worst] : scores) {
    for (size_t i = 0; i < fewest.size(); ++i) {
      if (fewest[i] == 0 && worst[i] <= kSmoothLevels) fewest[i] = bits;
    }
  }
  return fewest;
}

// States the fewest bits that keep each roughness smooth in all three views; 0 where 16 do not.
CASE(Banding, fewest_bits, on({Path::sampled, Path::subpass})) {
  const auto scores = std::make_shared<WorstScores>();
  for (const auto& [label, stored_as] : kWidth.options) {
    for (const auto& view : kView.options) {
      const auto score = [scores, bits = std::stoi(label), golden = view.second.golden](
                             const Staged& got, Metrics&) {
        std::vector<double>& worst = (*scores)[bits];
        worst.resize(kRoughness.size());
        const Picture picture = display(got.last().planes[kLighting]);
        std::ranges::transform(worst, banding_scores(*stored_golden(golden), picture),
                               worst.begin(), std::ranges::max);
      };
      const Frame frame = t.frame({&builtin_layout(stored_as), view.second.scene()});
      // 16-bit UNORM attachments are optional.
      label == "8bit" ? void(t.verify(frame, score)) : t.verify_if_supported(frame, score);
    }
  }
  t.metric("roughness", kRoughness);
  t.conclude_with(
      [scores](Metrics& metrics) { metrics["fewest_smooth_bits"] = fewest_smooth_bits(*scores); });
}

// Control: held to what 16 bits score, 8 bits must fail at every roughness.
CASE(Banding, control_8_against_16_bits, every_path()) {
  const Viewing& view = kView.options[0].second;
  const Plan finer = t.verify({&builtin_layout("normal16"), view.scene()}).plan;
  t.verify({.scene = view.scene()})
      .expect_damage(BandsLike{kRoughness, stored_golden(view.golden), finer}, "an 8-bit normal");
}

}  // namespace
}  // namespace tileproof
