#include <gtest/gtest.h>

#include "base/archive.h"
#include "base/bytes.h"
#include "base/errors.h"
#include "evaluated.h"
#include "generator/structures.h"
#include "program/tree/inlining.h"

namespace tileproof::tree {
namespace {

Tree routine_on_words(const programs::Row& row, uint32_t seed) {
  return tree_giving([&](Builder& b) {
    Random random(seed);
    Values operands;
    for (int i = 0; i < 2; ++i)
      operands.push_back(
          b.constant_words(uint(4), {random.next(), random.next(), random.next(), random.next()}));
    return row.body(b, operands);
  });
}

std::vector<uint32_t> words_of(const Evaluated& result) {
  std::vector<uint32_t> words;
  for (const reference::Cell& lane : result.lanes) {
    if (result.flow == reference::Machine::Flow::gave && lane.is_known) words.push_back(lane.bits);
  }
  return words;
}

TEST(BlockLayout, pads_as_std140_and_std430_do) {
  const Type block = structure(
      {real(3), real(), real(2), array_of(real(), 2), matrix(2, 3), structure({real()}), real()});
  EXPECT_EQ(BlockLayout{true}.offsets_in(block),
            (std::vector<uint32_t>{0, 12, 16, 32, 64, 96, 112}));
  EXPECT_EQ(BlockLayout{}.offsets_in(block), (std::vector<uint32_t>{0, 12, 16, 24, 32, 64, 68}));
  EXPECT_EQ((BlockLayout{false, true}.places_in(matrix(2, 3), 64)),
            (std::vector<uint32_t>{0, 8, 16, 4, 12, 20}));
  EXPECT_EQ(BlockLayout{}.places_in(structure({real(), array_of(real(2))}), 31),
            (std::vector<uint32_t>{0, 8, 12, 16, 20}));
}

TEST(Tree, a_mistake_of_types_is_refused_where_it_is_made) {
  Builder b({});
  const Value number = b.constant(real(2), 1);
  const Value word = b.constant(uint(2), 1);
  EXPECT_THROW(number + word, InvalidTree);
  EXPECT_THROW(op(Op::SDiv, {word, word}), InvalidTree);
  EXPECT_THROW(number[2], InvalidTree);
  EXPECT_THROW(b.constant(matrix(3, 3), 0) * number, InvalidTree);
  EXPECT_THROW(b.variable(real()).set(word), InvalidTree);
  EXPECT_THROW(b.normal().set(0), InvalidTree);
  EXPECT_THROW(b.when(word, {}), InvalidTree);
}

TEST(Tree, a_mistake_of_structure_is_refused_at_the_end) {
  const auto refuses = [](const std::function<void(Builder&)>& body) {
    Builder b({});
    body(b);
    EXPECT_THROW(b.finish_tree(), InvalidTree);
  };
  refuses([](Builder& b) { b.leave(); });
  refuses([](Builder& b) { b.choose(b.material(), {{{0}, [&] { b.go_on(); }}}); });
  refuses([](Builder& b) { b.when(b.material() > 0, [&] { b.state(Op::barrier); }); });
  refuses([](Builder& b) { b.function(real(), {}, [&](const Values&) { b.give(); }); });
  refuses([](Builder& b) {
    Value inner;
    b.when(b.material() > 0, [&] { inner = b.material() + 1; });
    b.out(uint(), 0).set(inner);
  });
}

// Under the sanitizers this also shows that what is accepted stays within its memory.
TEST(Tree, a_damaged_one_is_refused_or_runs) {
  const Tree whole = routine_on_words(programs::random_row(3), 0);
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    Tree damaged = whole;
    Node& node = damaged.nodes[random.below(damaged.nodes.size())];
    const auto spoil = [&](std::vector<uint32_t>& list) {
      list.resize(random.below(4) ? std::max<size_t>(list.size(), 1) : 1 + random.below(4));
      list[random.below(list.size())] =
          random.below(random.below(2) ? damaged.nodes.size() + 2 : 5);
    };
    if (round % 5 == 0) node.op = static_cast<Op>(random.below(names_of(Op{}).size()));
    if (round % 5 == 1) spoil(node.inputs);
    if (round % 5 == 2) spoil(node.literals);
    if (round % 5 == 3) node.type = whole.nodes[random.below(whole.nodes.size())].type;
    if (round % 5 == 4) node.storage = static_cast<Storage>(random.below(6));
    try {
      check(damaged);
      evaluated(damaged);
    } catch (const InvalidTree&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 750);
  EXPECT_LT(refused, 1500);
}

TEST(Tree, its_file_is_checked_as_it_is_read) {
  Tree tree = routine_on_words(programs::random_row(4), 0);
  EXPECT_TRUE(from_json<Tree>(to_json(tree)) == tree);
  tree.globals.pop_back();
  EXPECT_THROW(from_json<Tree>(to_json(tree)), BadInput);
}

TEST(SeededRoutines, have_one_answer_for_any_operands_and_keep_it_when_inlined) {
  std::vector<programs::Row> rows = programs::function_rows();
  for (uint32_t seed = 0; seed < 300; ++seed) rows.push_back(programs::random_row(seed));
  for (const programs::Row& row : rows) {
    for (uint32_t operands = 0; operands < 3; ++operands) {
      const Tree tree = routine_on_words(row, operands + 3 * (&row - rows.data()));
      const std::vector<uint32_t> words = words_of(evaluated(tree));
      ASSERT_EQ(words.size(), 4U) << row.topic;
      const Tree flat = inlined(tree);
      check(flat);
      ASSERT_FALSE(flat.has(Op::call));
      ASSERT_EQ(words_of(evaluated(flat)), words) << row.topic;
    }
  }
}

TEST(SeededRoutines, a_seed_keeps_its_routine) {
  uint64_t all = 0;
  for (uint32_t seed = 0; seed < 40; ++seed)
    all = digest(bytes_of(words_of(evaluated(routine_on_words(programs::random_row(seed), seed)))),
                 all);
  EXPECT_EQ(all, 17220064149909854203U) << "a released seed now names another program";
}

}  // namespace
}  // namespace tileproof::tree
