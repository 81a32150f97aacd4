#include "explore/compute.h"

#include "explore/ingredients.h"
#include "generator/structures.h"

namespace tileproof::explore {

using namespace programs;

namespace {

// Each read must see the write before it.
Value through_own_texel(Dice& dice, Value cell, Value words) {
  const Value at = cell.to(Kind::sint);
  for (int rounds = dice.from(1, 3); rounds > 0; --rounds) {
    op(Op::write_image, {at, words});
    words = mixed(words, subject(cell.builder()->apply(Op::read_image, tree::uint(4), {at})));
  }
  return words;
}

void add_dispatch_to_image(Sketch& sketch) {
  using enum Format;
  const Format format = sketch.dice.pick({R8G8B8A8_UNORM, R16G16B16A16_SFLOAT, R32G32B32A32_SFLOAT,
                                          R32G32B32A32_UINT, R32G32B32A32_UINT});
  Supplies supplies(sketch, {sketch.pictures});
  const Row row = random_routine(sketch.dice);
  const int target = static_cast<int>(sketch.plan().views.size());
  supplies.give_constants(add_cells(
      sketch.plan(), ShaderStage::compute, format, supplies.shading(), [&](Builder& b, Value cell) {
        const Value own = words_from(cell[0] + cell[1] * 64);
        Value words = supplies.mix_into(b, own, {});
        if (format == R32G32B32A32_UINT) words = through_own_texel(sketch.dice, cell, words);
        b.remark(row.topic);
        return texel_of(mixed(words, row.body(b, {words, own.lanes("wzyx")})), format);
      }));
  sketch.pictures.push_back(target);
}

// Each invocation has elements of its own, and at the end takes a word from another of its group.
void add_dispatch_in_memory(Sketch& sketch) {
  Dice& dice = sketch.dice;
  Plan& plan = sketch.plan();
  const auto sides =
      dice.pick<std::array<uint32_t, 3>>({{7, 1, 1}, {64, 1, 1}, {8, 4, 1}, {3, 2, 2}});
  const uint32_t group = sides[0] * sides[1] * sides[2];
  const auto groups = dice.pick<uint32_t>({1, 2, 3});
  const uint32_t count = group * groups;
  const Type element = tree::uint(dice.pick({1, 4}));
  const bool is_shared = dice.one_in(2);
  Builder b({.stage = ShaderStage::compute, .buffer = BufferUse::written}, random_manner(sketch));
  b.tree().group_size = sides;
  b.tree().specializes_group_size = dice.one_in(3);
  const Value local = b.built_in(BuiltIn::LocalInvocationIndex).get();
  const Value id = sides[0] == group ? b.built_in(BuiltIn::GlobalInvocationId)[0].get()
                                     : b.built_in(BuiltIn::WorkgroupId)[0] * group + local;
  const Value block = b.block(Storage::buffer, {array_of(tree::uint(4), count),
                                                array_of(element, count * kAccessedElements)});
  const Value all =
      is_shared ? b.variable(array_of(element, group * kAccessedElements), Storage::workgroup)
                : block[1];
  const Value first = (is_shared ? local : id) * kAccessedElements;
  Value sum =
      accesses(b, [&](Value at) { return all[first + at]; }, words_from(id), dice.next(), true);
  if (is_shared) {
    b.state(Op::barrier);
    sum = mixed(sum, all[(local + 1) % group * kAccessedElements].get());
  }
  block[0][id].set(sum);
  const auto buffer = static_cast<int>(plan.buffers.size());
  plan.buffers.push_back({"words " + std::to_string(buffer),
                          std::vector(count * (1 + element.rows), Codes{3, 4, 5, 6})});
  plan.operations.emplace_back(Dispatch{
      {.program = b.finish(), .buffer = buffer}, plan.unused_name("accesses"), {groups, 1, 1}});
}

}  // namespace

void add_generated_dispatch(Sketch& sketch) {
  sketch.dice.percent(sketch.recipe.genre == Genre::table ? 70 : 25)
      ? add_dispatch_in_memory(sketch)
      : add_dispatch_to_image(sketch);
}

}  // namespace tileproof::explore
