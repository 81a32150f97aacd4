#include "judge/banding.h"

#include "base/text.h"
#include "judge/pictures.h"
#include "reference/render.h"

namespace tileproof {
namespace {

void copy_bits(const FieldLane::Part& part, const Image& from, Image& to) {
  const uint32_t mask = all_ones(part.bits) << part.shift;
  for (size_t texel = 0; texel < to.texel_count(); ++texel) {
    Codes codes = to.codes(texel);
    codes[part.channel] = (codes[part.channel] & ~mask) | (from.codes(texel)[part.channel] & mask);
    to.set_codes(texel, codes);
  }
}

}  // namespace

std::vector<double> banding_scores(const Picture& golden, const Picture& picture) {
  const int side = golden.height;
  std::vector<double> scores;
  for (int x = 0; x < golden.width; x += side)
    scores.push_back(worst_difference(golden, picture, {x, 0, side, side}));
  return scores;
}

std::vector<double> banding_limits(const Frame& frame, const Staged& staged,
                                   const BandsWithin& claim) {
  const Plan& plan = frame.plan;
  std::vector<FieldLane> lanes = frame.checks.lanes;
  std::erase_if(lanes, [&](const FieldLane& lane) { return lane.field != claim.normal; });
  reference::Request lighting{.plan = plan,
                              .first_step = plan.steps().size() - 1,
                              .stores_last_pass = true,
                              .start_is_exact = true};
  for (const Image& held : staged.stages.at(staged.stages.size() - 2).planes)
    lighting.start.push_back({held});
  std::vector<double> limits(claim.roughness.size());
  for (uint32_t highs = 0; highs < 1U << lanes.size(); ++highs) {
    for (size_t i = 0; i < lanes.size(); ++i) {
      for (const FieldLane::Part& part : lanes[i].parts) {
        const int plane = plan.plane_of(part.view);
        const ExpectedImage& legal = *staged.first_expected(plane).of(plane);
        copy_bits(part, (highs >> i) & 1 ? legal.high : legal.low, lighting.start[plane].codes);
      }
    }
    const auto expected = reference::render_cached(lighting);
    const ExpectedImage& light = *expected->of(plan.plane_of(frame.checks.light));
    for (const Image* bound : {&light.low, &light.high}) {
      std::ranges::transform(limits, banding_scores(*claim.golden, display(*bound)), limits.begin(),
                             std::ranges::max);
    }
  }
  return limits;
}

Finding bands_within(const std::vector<double>& roughness, const std::vector<double>& scores,
                     const std::vector<double>& limits) {
  for (size_t i = 0; i < scores.size(); ++i) {
    // The limit comes from the extreme codes, and one between them can score a level more.
    if (scores[i] <= limits[i] + 1) continue;
    return failure(Basis::spec, Rule::output,
                   text("the highlight at roughness {:.2f} bands by {} levels; a legal encoder of "
                        "this width bands by at most {}",
                        roughness[i], scores[i], limits[i]));
  }
  return {};
}

}  // namespace tileproof
