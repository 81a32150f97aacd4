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

Width random_width(Sketch& sketch) {
  if (sketch.dares(40)) return sketch.dice.pick({Width::float16, Width::int16});
  return sketch.has(Feature::mediump) ? Width::mediump : Width::highp;
}

std::vector<Row> few_of(std::vector<Row> rows, Dice& dice) {
  dice.shuffle(rows);
  rows.resize(std::min<size_t>(rows.size(), dice.from(8, 20)));
  return rows;
}

std::vector<Row> random_rows(Sketch& sketch, TableSetting& setting) {
  Dice& dice = sketch.dice;
  const Width width = random_width(sketch);
  const int bits = width == Width::float16 ? 16 : 32;
  if (setting.stage == ShaderStage::fragment && sketch.dares(12)) {
    setting.manner = {Shape::ssa, 3, static_cast<FloatControl>(dice.from(1, 6)), bits};
    setting.source = Source::buffer;
    return few_of(control_rows(setting.manner.control, bits), dice);
  }
  const int kind = dice.below(20);
  if (kind < 3) {
    const bool discards = setting.stage == ShaderStage::fragment && dice.one_in(3);
    const std::optional<Op> how = discards ? std::optional(random_discard(sketch)) : std::nullopt;
    const uint32_t seed = dice.next();
    return {random_row(seed, {dice.from(6, 14), how})};
  }
  if (kind < 5) return {random_routine(dice), random_routine(dice)};
  if (kind < 8) return chain_rows(Numbers(width), dice.next(), 12);
  if (kind == 8 && width == Width::highp) return few_of(precise_rows(bits), dice);
  if (kind == 8 || (kind == 9 && width != Width::highp)) {
    const Numbers numbers(width);
    return few_of(dice.one_in(4) ? narrow_call_rows(numbers) : mixed_width_rows(numbers), dice);
  }
  std::vector<Family> families = every<Family>();
  std::erase_if(families,
                [&](Family each) { return each == Family::chains || !has_rows(each, width); });
  return few_of(rows_of(dice.pick(families), width, Extent::full), dice);
}

}  // namespace

void make_table_frame(Sketch& sketch) {
  Dice& dice = sketch.dice;
  if (dice.one_in(12)) return add_generated_dispatch(sketch);
  TableSetting setting{.stage = dice.one_in(2) ? ShaderStage::fragment : dice.any<ShaderStage>(),
                       .manner = random_manner(sketch),
                       .columns = 16,
                       .seed = dice.next()};
  if (setting.stage == ShaderStage::fragment && dice.one_in(2)) setting.source = dice.any<Source>();
  const std::vector<Row> rows = random_rows(sketch, setting);
  const std::vector<Frame> frames = table_frames(rows, setting);
  if (frames.empty()) return add_generated_dispatch(sketch);
  sketch.frame = dice.pick(frames);
}

void make_in_place_frame(Sketch& sketch) {
  Dice& dice = sketch.dice;
  const std::optional<Op> discards =
      sketch.has(Feature::discard) ? std::optional(random_discard(sketch)) : std::nullopt;
  const std::array<std::vector<Row>, 3> stages{
      {{random_routine(dice)}, {random_routine(dice)}, {random_routine(dice, discards)}}};
  sketch.frame = in_place(stages, sketch.has(Feature::msaa) ? 4 : 1, random_manner(sketch));
}

}  // namespace tileproof::explore
