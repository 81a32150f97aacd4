// The default run holds every pair of ways of recording, paths and kinds of frame.

#include <gtest/gtest.h>

#include <set>

#include "base/text.h"
#include "judge/suite.h"
#include "judge/trial.h"

namespace tileproof {
namespace {

// One word of each factor.
using Combination = std::vector<std::string_view>;

std::vector<Combination> factors_of_frames() {
  std::vector<Combination> factors{
      {"1x", "msaa"}, {"no_depth", "depth", "stencil"}, {"stored", "transient"}};
  factors.emplace_back(names_of(Path{}).begin(), names_of(Path{}).end());
  for (const auto kind : words_of_ways()) factors.emplace_back(kind.begin(), kind.end());
  return factors;
}

// From the frame itself, so that a row whose case ignores it does not count.
Combination combination_in(const Frame& frame) {
  const Plan& plan = frame.plan;
  const Pass& pass = *plan.passes()[0];
  Combination words{
      plan.samples_of(pass, pass.steps[0]) > 1 ? "msaa" : "1x",
      plan.stencil_of(pass) != kUnused ? "stencil"
      : plan.depth_of(pass) != kUnused ? "depth"
                                       : "no_depth",
      std::ranges::any_of(plan.images, &ImageSpec::transient) ? "transient" : "stored",
      name_of(frame.path)};
  Ways::for_each_kind([&](std::string_view, auto member) {
    words.push_back(name_of(frame.recording.ways.*member));
  });
  return words;
}

const std::vector<Combination>& default_combinations() {
  static const std::vector<Combination> all = [] {
    const Suite suite;
    std::vector<Combination> found;
    for (size_t i = 0; i < suite.cases().size(); ++i) {
      if (suite.cases()[i].name.starts_with("Recording.pairs/"))
        found.push_back(combination_in(suite.trial(i, {}).entries()[0].frame));
    }
    return found;
  }();
  return all;
}

// Whether a way has nothing to act on in a frame with that word.
bool is_idle_beside(std::string_view way, std::string_view word) {
  const bool has_no_pass_objects =
      word == "dynamic" || word == "local_read" || word == "tile_image";
  return ((way == "by_render_pass" || way == "imageless") && has_no_pass_objects) ||
         (way == "read_only" && word == "no_depth");
}

// Both must act, unless one of them is what leaves the other idle.
bool really_meet(std::string_view one, std::string_view other, const Combination& frame) {
  return std::ranges::none_of(frame, [&](std::string_view word) {
    return word != one && word != other &&
           (is_idle_beside(one, word) || is_idle_beside(other, word));
  });
}

// Those that a device never meets if it skips every frame with one of these words.
std::string pairs_missing_without(const std::set<std::string_view>& lacking) {
  const auto is_lacking = [&](std::string_view word) { return lacking.contains(word); };
  const std::vector<Combination> factors = factors_of_frames();
  std::vector<Combination> run = default_combinations();
  std::erase_if(run,
                [&](const Combination& each) { return std::ranges::any_of(each, is_lacking); });
  std::string missing;
  for (size_t second = 1; second < factors.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      for (const std::string_view one : factors[first]) {
        for (const std::string_view other : factors[second]) {
          const auto has_both = [&](const Combination& each) {
            return each[first] == one && each[second] == other && really_meet(one, other, each);
          };
          if (!is_lacking(one) && !is_lacking(other) && std::ranges::none_of(run, has_both))
            missing += text("{} with {}\n", one, other);
        }
      }
    }
  }
  return missing;
}

const std::set<std::string_view> kBeyondVulkan13{
    "local_read",      "raster_order",  "tile_image",  "extended_state3",
    "push_descriptor", "push_template", "maintenance6"};

TEST(Pairs, every_pair_occurs) { EXPECT_EQ(pairs_missing_without({}), ""); }

TEST(Pairs, a_device_with_only_vulkan_1_3_meets_every_pair_of_what_it_has) {
  EXPECT_EQ(pairs_missing_without(kBeyondVulkan13), "");
}

TEST(Pairs, a_device_with_only_vulkan_1_1_meets_every_pair_of_what_it_has) {
  std::set<std::string_view> lacking = kBeyondVulkan13;
  lacking.insert({"dynamic", "counted", "indexed_counted", "extended_state", "sync2", "events2",
                  "generic", "commands2", "imageless"});
  EXPECT_EQ(pairs_missing_without(lacking), "");
}

}  // namespace
}  // namespace tileproof
