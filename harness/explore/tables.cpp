// Frames that are about a shader's operations and structures, and little else.

#include "explore/compute.h"
#include "explore/genres.h"
#include "explore/ingredients.h"
#include "generator/operations.h"
#include "generator/structures.h"
#include "generator/table.h"

namespace tileproof::explore {

using namespace programs;

namespace {

constexpr size_t kOperationRows = 160;
constexpr size_t kStructureRows = 16;

Width random_width(Sketch& sketch) {
  if (sketch.dares(35)) return sketch.dice.pick({Width::float16, Width::float16, Width::int16});
  return sketch.has(Feature::mediump) ? Width::mediump : Width::highp;
}

void add_some(std::vector<Row>& rows, std::vector<Row> more, size_t count, Dice& dice) {
  dice.shuffle(more);
  more.resize(std::min(more.size(), count));
  std::ranges::move(more, back_inserter(rows));
}

// Of all families at once, so that each row has the same chance.
std::vector<Row> operation_rows(Dice& dice, Width width) {
  const Numbers numbers(width);
  std::vector<Row> all;
  for (const Family family : every<Family>()) {
    if (family != Family::chains && has_rows(family, width))
      std::ranges::move(rows_of(family, width, Extent::full), back_inserter(all));
  }
  std::vector<Row> rows = chain_rows(numbers, dice.next(), 6);
  add_some(rows, std::move(all), kOperationRows, dice);
  if (width == Width::highp) {
    add_some(rows, precise_rows(32), 2, dice);
  } else {
    add_some(rows, mixed_width_rows(numbers), 10, dice);
  }
  return rows;
}

std::vector<Row> structure_rows(Dice& dice, size_t count) {
  std::vector<Row> all;
  for (const Structure structure : every<Structure>())
    std::ranges::move(rows_of(structure), back_inserter(all));
  std::vector<Row> rows;
  add_some(rows, std::move(all), count, dice);
  if (dice.one_in(3)) add_some(rows, specialization_rows(), 1, dice);
  return rows;
}

std::vector<Row> random_rows(Sketch& sketch, TableSetting& setting) {
  using enum FloatControl;
  Dice& dice = sketch.dice;
  const Width width = random_width(sketch);
  const int bits = width == Width::float16 ? 16 : 32;
  if (setting.stage == ShaderStage::fragment && sketch.dares(18)) {
    const FloatControl control = dice.one_in(3) ? dice.pick({denormals, flushing, to_even, to_zero})
                                                : dice.pick({specials, strict, strict});
    setting.manner = {Shape::ssa, 3, control, bits};
    setting.source = Source::buffer;
    return control_rows(control, bits);
  }
  const int kind = dice.below(100);
  if (kind < 6) {
    const bool discards = setting.stage == ShaderStage::fragment && dice.one_in(3);
    const std::optional<Op> how = discards ? std::optional(random_discard(sketch)) : std::nullopt;
    const uint32_t seed = dice.next();
    return {random_row(seed, {dice.from(6, 14), how})};
  }
  if (kind < 9) return {crowded_row(dice.from(40, 44))};
  if (kind < 40) return structure_rows(dice, kStructureRows);
  if (kind < 43 && width == Width::float16 && dice.one_in(2)) return precise_rows(bits);
  if (kind < 43 && width != Width::highp) return narrow_call_rows(Numbers(width));
  return operation_rows(dice, width);
}

// The one with more of the rows is the likelier.
const Frame& by_size(Dice& dice, const std::vector<Frame>& frames) {
  const auto nodes_in = [](const Frame& frame) {
    std::set<const Tree*> trees;
    for (const Invocation* each : frame.plan.invocations())
      trees.insert(&*each->program.meaning().tree);
    size_t nodes = 1;
    for (const Tree* each : trees) nodes += each->nodes.size();
    return nodes;
  };
  const size_t first = nodes_in(frames.front());
  return std::cmp_less(dice.below(first + nodes_in(frames.back())), first) ? frames.front()
                                                                           : frames.back();
}

}  // namespace

void make_table_frame(Sketch& sketch) {
  Dice& dice = sketch.dice;
  if (dice.one_in(7)) return add_generated_dispatch(sketch);
  TableSetting setting{.stage = dice.one_in(2) ? ShaderStage::fragment : dice.any<ShaderStage>(),
                       .manner = random_manner(sketch),
                       .columns = 16,
                       .seed = dice.next()};
  if (setting.stage == ShaderStage::fragment && dice.one_in(2)) setting.source = dice.any<Source>();
  const std::vector<Row> rows = random_rows(sketch, setting);
  const std::vector<Frame> frames = table_frames(rows, setting);
  if (frames.empty()) return add_generated_dispatch(sketch);
  sketch.frame = by_size(dice, frames);
}

void make_in_place_frame(Sketch& sketch) {
  Dice& dice = sketch.dice;
  const std::optional<Op> discards =
      sketch.has(Feature::discard) ? std::optional(random_discard(sketch)) : std::nullopt;
  std::array<std::vector<Row>, 3> stages{
      {{random_routine(dice)}, {random_routine(dice)}, structure_rows(dice, 2)}};
  stages[2].push_back(random_routine(dice, discards));
  sketch.frame = in_place(stages, sketch.has(Feature::msaa) ? 4 : 1, random_manner(sketch));
}

}  // namespace tileproof::explore
