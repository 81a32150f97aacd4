// Random frames are valid, varied and sharp, and never blame a device that makes no mistake.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "explain/needs.h"
#include "explore/random_frame.h"
#include "explore/recipe.h"
#include "explore/seeds.h"
#include "ideal_device.h"

namespace tileproof::explore {
namespace {

Frame explored_frame(uint32_t seed) {
  return random_frame(seed, seed % 2 ? Format::D24_UNORM_S8_UINT : Format::D32_SFLOAT_S8_UINT);
}

// The ideal device would take seconds over a phone's screen.
std::vector<uint32_t> small_seeds(size_t count) {
  std::vector<uint32_t> seeds = seeds_of(1, {.count = count});
  std::erase_if(seeds, [](uint32_t seed) { return recipe_of(seed).has(Feature::phone_sized); });
  return seeds;
}

size_t pairs_among(const std::vector<uint32_t>& seeds) {
  std::set<std::pair<int, int>> pairs;
  for (const uint32_t seed : seeds) {
    const std::vector<int> choices = recipe_of(seed).choices();
    for (const int one : choices) {
      for (const int other : choices) pairs.emplace(one, other);
    }
  }
  return pairs.size();
}

TEST(Explore, the_first_thousand_frames_are_valid_and_have_every_need) {
  std::vector<const explain::Need*> missing;
  for (const explain::Need& need : explain::all_needs()) missing.push_back(&need);
  std::set<Path> paths;
  for (const uint32_t seed : seeds_of(0, {.count = 1000})) {
    const Frame frame = explored_frame(seed);
    EXPECT_NO_THROW(validate(frame)) << seed;
    paths.insert(frame.path);
    std::erase_if(missing, [&](const explain::Need* need) { return need->is_in(frame, {}); });
  }
  for (const explain::Need* need : missing) ADD_FAILURE() << "no frame has " << need->name;
  EXPECT_EQ(paths.size(), every<Path>().size());
}

TEST(Explore, an_ideal_device_passes_them) {
  for (const uint32_t seed : small_seeds(60)) {
    const Frame frame = explored_frame(seed);
    EXPECT_NO_THROW(require_defined_behaviour(frame.plan)) << seed;
    IdealDevice device;
    const Finding finding = judge(frame, device).finding;
    EXPECT_EQ(finding.status, Status::pass) << seed << ": " << sentence(finding);
  }
}

TEST(Explore, an_ideal_device_passes_some_of_each_genre_both_small_and_large) {
  std::map<std::pair<Genre, bool>, int> counts;
  for (const uint32_t seed : seeds_of(2, {.count = 500})) {
    const Recipe recipe = recipe_of(seed);
    if (++counts[{recipe.genre, recipe.has(Feature::phone_sized)}] > 3) continue;
    const Finding finding = judged_with(on_a_few_cells(explored_frame(seed)));
    EXPECT_EQ(finding.status, Status::pass) << seed << ": " << sentence(finding);
  }
  // Composed frames and walks come in both sizes.
  EXPECT_EQ(counts.size(), every<Genre>().size() + 2);
}

TEST(Explore, most_show_a_lost_draw_in_what_they_keep) {
  int frames = 0;
  int changed = 0;
  for (const uint32_t seed : small_seeds(200)) {
    Plan plan = explored_frame(seed).plan;
    if (plan.steps().empty() || plan.steps()[0]->draws().empty()) continue;
    const Capture whole = ideal_capture(plan);
    plan.passes()[0]->steps[0].draws()[0]->mesh = Mesh{std::vector<Vertex>(3)};
    ++frames;
    changed += ideal_capture(plan).planes != whole.planes;
  }
  EXPECT_GE(changed * 4, frames * 3) << changed << " of " << frames;
}

TEST(Explore, a_seed_gives_one_frame_whatever_came_before) {
  const Frame first = explored_frame(7);
  for (uint32_t seed = 8; seed < 40; ++seed) EXPECT_FALSE(explored_frame(seed) == first);
  EXPECT_TRUE(explored_frame(7) == first);
}

TEST(Explore, every_choice_has_a_number_of_its_own) {
  Recipe recipe;
  recipe.features.set();
  const std::vector<int> choices = recipe.choices();
  EXPECT_EQ(std::set(choices.begin(), choices.end()).size(), 2 + every<Feature>().size());
  EXPECT_LT(choices.back(), Recipe::kChoices);
}

TEST(Explore, chosen_seeds_try_more_pairs_than_any_of_their_siblings) {
  const std::vector<uint32_t> chosen = seeds_of(5, {.count = 100});
  for (uint32_t sibling = 0; sibling < kSiblings; ++sibling) {
    std::vector<uint32_t> unchosen = chosen;
    for (uint32_t& seed : unchosen) seed = seed % kSiblingStep + sibling * kSiblingStep;
    EXPECT_GT(pairs_among(chosen), pairs_among(unchosen) * 21 / 20);
  }
}

}  // namespace
}  // namespace tileproof::explore
