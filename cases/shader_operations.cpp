// Each operation of a shader, and each way of putting them together, in tables of many rows.
#include "generator/operations.h"
#include "generator/structures.h"
#include "generator/table.h"
#include "shader_axes.h"

namespace tileproof {
namespace {

using namespace programs;

const Axis<Family> kFamily = axis_of<Family>("operations");
const Axis<Width> kWidth = axis_of<Width>("numbers");
const Axis<Width> kLesserWidth = kWidth.where([](Width width) { return width != Width::highp; });
const Axis<Structure> kStructure = axis_of<Structure>("structure");
const Axis<FloatControl> kControl =
    axis_of<FloatControl>("float_control").where([](FloatControl each) {
      return each != FloatControl::none;
    });
const Axis<int> kFloatBits{"float_bits", {{"f32", 32}, {"f16", 16}}};
const Axis<ShaderStage> kOtherStage =
    kStage.where([](ShaderStage stage) { return stage != ShaderStage::fragment; });

Variants families_at_each_width() {
  Variants all;
  for (const Family family : every<Family>()) {
    const Variants own = alone() * kFamily.where([=](Family each) { return each == family; }) *
                         kWidth.where([=](Width width) { return has_rows(family, width); });
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

void verify_table(Trial& t, const std::vector<Row>& rows, const TableSetting& setting) {
  for (Frame& frame : table_frames(rows, setting)) t.verify(std::move(frame));
}

// Each operation once.
std::vector<Row> brief_rows(Width width) {
  std::vector<Row> all;
  for (const Family family : every<Family>()) {
    if (family == Family::idioms || family == Family::pairs || !has_rows(family, width)) continue;
    std::ranges::move(rows_of(family, width, Extent::brief), back_inserter(all));
  }
  return all;
}

// On edge values and ordinary ones, from a buffer and as constants.
SHADER_CASE(operations, families_at_each_width(),
            quick({"bits_highp", "arithmetic_highp", "arithmetic_mediump", "integer_highp",
                   "pairs_highp"})) {
  const auto turn = static_cast<uint32_t>(t[kFamily]) + static_cast<uint32_t>(t[kWidth]);
  verify_table(
      t, rows_of(t[kFamily], t[kWidth], Extent::full),
      {.manner = usual_manner(turn), .columns = t[kWidth] == Width::highp ? 64 : 32, .seed = turn});
}

// A driver may compile each stage by another route, and a tiler compiles a vertex shader twice.
SHADER_CASE(operations_by_stage, alone() * kOtherStage * kFamily.where([](Family each) {
  return each != Family::idioms;
})) {
  const auto turn =
      static_cast<uint32_t>(t[kFamily]) + 5 * static_cast<uint32_t>(t[kOtherStage]) + 1;
  verify_table(
      t, rows_of(t[kFamily], Width::highp, Extent::plain),
      {.stage = t[kOtherStage], .manner = usual_manner(turn), .columns = 32, .seed = 100 + turn});
}

SHADER_CASE(short_operations_by_stage, alone() * kOtherStage * kLesserWidth) {
  verify_table(t, brief_rows(t[kLesserWidth]),
               {.stage = t[kOtherStage], .columns = 16, .seed = 200});
}

SHADER_CASE(mixed_widths, alone() * kLesserWidth, quick({"mediump"})) {
  verify_table(t, mixed_width_rows(Numbers(t[kLesserWidth])),
               {.manner = usual_manner(static_cast<uint32_t>(t[kLesserWidth])), .columns = 32});
}

// Apart, since a compiler that refuses one row leaves all of its table untested.
SHADER_CASE(narrow_parameters, alone() * kLesserWidth) {
  verify_table(t, narrow_call_rows(Numbers(t[kLesserWidth])),
               {.manner = {Shape::plain}, .columns = 32});
}

// Whether a value has reached its limit, which a compiler turns into one comparison.
SHADER_CASE(limit_reached, alone() * kWidth.where([](Width width) {
  return width == Width::highp || width == Width::int16;
})) {
  std::vector<Row> rows;
  for (const Kind kind : {Kind::sint, Kind::uint}) {
    const Operand operand{Numbers(t[kWidth]).of(kind)};
    const auto add = [&](const char* topic, Value (*body)(Value)) {
      rows.push_back(
          {topic, {operand}, [=](Builder&, const Values& x) { return subject(body(x[0])); }});
    };
    add("min(a, 16) == 16", [](Value a) { return min(a, 16) == 16; });
    add("min(a, 16) != 16", [](Value a) { return min(a, 16) != 16; });
    add("max(a, 16) == 16", [](Value a) { return max(a, 16) == 16; });
    add("max(a, 16) != 16", [](Value a) { return max(a, 16) != 16; });
  }
  verify_table(t, rows, {.columns = 32});
}

SHADER_CASE(operands_from_uniforms, alone()) {
  verify_table(t, brief_rows(Width::highp),
               {.source = Source::uniform, .columns = 16, .seed = 250});
}

// Every invocation of a draw goes the same way.
SHADER_CASE(uniform_control_flow, alone()) {
  std::vector<Row> rows{function_rows()[6], aggregate_rows()[4], aggregate_rows()[11]};
  for (const auto& [all, first] :
       {std::pair{branch_rows(), 2}, {switch_rows(), 4}, {loop_rows(), 9}})
    rows.insert(rows.end(), all.begin() + first, all.end());
  verify_table(t, rows, {.source = Source::uniform, .columns = 16});
}

SHADER_CASE(operands_from_varyings, alone()) {
  verify_table(t, brief_rows(Width::highp),
               {.source = Source::varying, .columns = 16, .seed = 300});
}

// A compiler treats a shader that fetches differently.
SHADER_CASE(operands_from_attachments, on({Path::subpass, Path::local_read, Path::tile_image})) {
  verify_table(t, brief_rows(Width::highp),
               {.source = Source::attachment, .columns = 16, .seed = 400});
}

// NaN, infinity, -0, denormals and rounding count only where a mode makes them definite.
SHADER_CASE(float_controls, alone() * kControl * kFloatBits) {
  const Manner manner{Shape::ssa, 3, t[kControl], t[kFloatBits]};
  verify_table(t, control_rows(t[kControl], t[kFloatBits]), {.manner = manner});
}

SHADER_CASE(precise, alone() * kFloatBits) { verify_table(t, precise_rows(t[kFloatBits]), {}); }

SHADER_CASE(structure, alone() * kStructure * kShape,
            quick({"loops_ssa", "switches_plain", "branches_ssa", "functions_plain",
                   "aggregates_plain"})) {
  verify_table(t, rows_of(t[kStructure]), {.manner = {t[kShape]}});
}

// Each shape in one of the other two stages.
SHADER_CASE(structure_by_stage, alone() * kOtherStage * kStructure) {
  const auto turn =
      static_cast<uint32_t>(t[kStructure]) + static_cast<uint32_t>(t[kOtherStage]) / 2;
  verify_table(t, rows_of(t[kStructure]),
               {.stage = t[kOtherStage], .manner = usual_manner(turn), .columns = 32, .seed = 1});
}

SHADER_CASE(spills, alone() * kStage) {
  verify_table(t, {crowded_row(t[kStage] == ShaderStage::fragment ? 72 : 48)},
               {.stage = t[kStage], .columns = 32});
}

const Axis<int> kVersion{
    "spirv",
    {{"v1_0", 0}, {"v1_1", 1}, {"v1_2", 2}, {"v1_3", 3}, {"v1_4", 4}, {"v1_5", 5}, {"v1_6", 6}}};

// Buffers, interfaces and selections are written differently from one version to the next.
SHADER_CASE(versions, alone() * kVersion) {
  const int version = t[kVersion];
  const ShaderStage stage = every<ShaderStage>()[(version + 1) % 3];
  verify_table(t, {random_row(1000 + version, {6}), specialization_rows()[0], function_rows()[2]},
               {.stage = stage,
                .manner = {version % 2 ? Shape::plain : Shape::ssa, version},
                .columns = 32});
}

const Axis<uint32_t> kProgramSeed = seeds(18);

// Stages and shapes take turns, and a fragment program may discard.
SHADER_CASE(random, alone() * kProgramSeed, quick({"seed_0"})) {
  const uint32_t seed = t[kProgramSeed];
  const ShaderStage stage = seed % 6 == 4   ? ShaderStage::vertex
                            : seed % 6 == 5 ? ShaderStage::compute
                                            : ShaderStage::fragment;
  RandomOptions options;
  if (stage == ShaderStage::fragment && seed % 4 == 3) options.discards = Op::kill;
  verify_table(
      t, {random_row(seed, options)},
      {.stage = stage, .manner = usual_manner(seed + seed / 6), .columns = 128, .seed = seed});
}

}  // namespace
}  // namespace tileproof
