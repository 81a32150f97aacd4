// The words for ways of recording, which `--recording` takes, and the names that they give cases.

#include "plan/ways.h"

#include <gtest/gtest.h>

#include <set>

#include "base/errors.h"
#include "judge/suite.h"
#include "judge/trial.h"

namespace tileproof {
namespace {

using WayWords = std::vector<std::string>;

std::string complaint_about_ways(const WayWords& words) {
  try {
    tidy_ways(words);
  } catch (const BadInput& error) {
    return error.what();
  }
  return "they were accepted";
}

TEST(Ways, each_word_names_one_way_of_one_kind) {
  std::set<std::string_view> seen;
  for (const auto kind : words_of_ways()) {
    for (const std::string_view word : kind) {
      EXPECT_TRUE(seen.insert(word).second) << word;
      Ways ways;
      ASSERT_TRUE(ways.choose(word));
      EXPECT_EQ(ways.words(), word == kind[0] ? WayWords{} : WayWords{std::string(word)});
    }
  }
  // Each member is one enumeration, so a kind that the list leaves out shows in the size.
  EXPECT_EQ(words_of_ways().size() * sizeof(way::Draws), sizeof(Ways));
}

TEST(Ways, a_word_replaces_only_the_way_of_its_kind) {
  Ways ways{.draws = way::Draws::indirect, .buffers = way::Buffers::threads};
  EXPECT_TRUE(ways.choose("indexed16"));
  EXPECT_FALSE(ways.choose("indexed8"));
  EXPECT_EQ(ways.words(), (WayWords{"indexed16", "threads"}));
}

TEST(Ways, a_draw_is_what_its_word_says) {
  for (const way::Draws draws : every<way::Draws>()) {
    const Ways ways{.draws = draws};
    const std::string_view word = name_of(draws);
    EXPECT_EQ(ways.is_indexed(), word.starts_with("indexed")) << word;
    EXPECT_EQ(ways.is_counted(), word.ends_with("counted")) << word;
    EXPECT_EQ(ways.is_indirect(), word.ends_with("counted") || word.ends_with("indirect")) << word;
  }
}

TEST(Ways, a_users_words_get_one_spelling_and_order) {
  EXPECT_EQ(tidy_ways({"aliased", "SECONDARY", "Indexed16", "secondary"}),
            (WayWords{"indexed16", "secondary", "aliased"}));
  // A usual way stays, as it overrides a case's own.
  EXPECT_EQ(tidy_ways({"direct"}), WayWords{"direct"});
}

TEST(Ways, a_refusal_names_the_word_and_the_choices) {
  const std::string unknown = complaint_about_ways({"secondary", "indexd16"});
  EXPECT_TRUE(unknown.starts_with("'indexd16' is no way of recording; there are indexed16, "))
      << unknown;
  EXPECT_TRUE(complaint_about_ways({""}).starts_with("'' is no way"));
  EXPECT_LT(complaint_about_ways({std::string(100'000, 'x')}).size(), unknown.size() + 100);
  EXPECT_EQ(complaint_about_ways({"indirect", "narrow", "indexed16"}),
            "a frame cannot be both indirect and indexed16");
}

TEST(Ways, a_run_that_asks_for_some_renames_its_cases_and_keeps_their_other_ways) {
  const Suite usual;
  const Suite asked({.ways = {"indirect", "secondary"}});
  ASSERT_EQ(asked.cases().size(), usual.cases().size());
  int with_ways_of_their_own = 0;
  for (size_t i = 0; i < usual.cases().size(); ++i) {
    const std::string& name = usual.cases()[i].name;
    ASSERT_EQ(asked.cases()[i].name, name + "_as_indirect_secondary");
    ASSERT_EQ(asked.cases()[i].plain_name, name);
    if (!name.starts_with("Recording.habits/subpass")) continue;
    Frame wanted = usual.trial(i, {}).entries()[0].frame;
    with_ways_of_their_own += wanted.recording.ways != Ways{};
    wanted.recording.ways.draws = way::Draws::indirect;
    wanted.recording.ways.buffers = way::Buffers::secondary;
    EXPECT_TRUE(asked.trial(i, {}).entries()[0].frame == wanted) << name;
  }
  EXPECT_GT(with_ways_of_their_own, 0);
}

}  // namespace
}  // namespace tileproof
