#include "reference/tree/operations.h"

#include <algorithm>

#include "plan/format.h"

namespace tileproof::reference {
namespace {

size_t place_of_part(const tree::Type& whole, std::span<const uint32_t> path) {
  if (path.empty()) return 0;
  const size_t before = whole.scalars_before(path[0]);
  return path.size() == 1 ? before : before + place_of_part(whole.part(path[0]), path.subspan(1));
}

void move_cells(const Computation& work) {
  using tree::Op;
  const auto& [tree, node, circumstances, operands, result] = work;
  switch (node.op) {
    case Op::Select:
      for (size_t i = 0; i < result.size(); ++i) {
        const Cell& condition = work.lane(0, i);
        result[i] = condition.is_known ? operands[condition.bits ? 1 : 2][i] : Cell{};
        result[i].subject = std::max(result[i].subject, condition.subject);
      }
      return;
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic: {
      const Cell& index = operands.back()[0];
      if (!index.is_known || index.bits >= operands[0].size())
        return (void)std::ranges::fill(result, Cell{});
      if (node.op == Op::VectorExtractDynamic) return (void)(result[0] = operands[0][index.bits]);
      std::ranges::copy(operands[0], result.begin());
      return (void)(result[index.bits] = operands[1][0]);
    }
    case Op::VectorShuffle:
      for (size_t i = 0; i < result.size(); ++i) {
        const size_t from = node.literals[i];
        result[i] =
            from < operands[0].size() ? operands[0][from] : operands[1][from - operands[0].size()];
      }
      return;
    case Op::CompositeExtract:
      std::copy_n(operands[0].begin() + place_of_part(work.type_of(0), node.literals),
                  result.size(), result.begin());
      return;
    case Op::CompositeInsert:
      std::ranges::copy(operands[1], result.begin());
      std::ranges::copy(operands[0], result.begin() + place_of_part(node.type, node.literals));
      return;
    default: {
      auto next = result.begin();
      for (const Cells part : operands) next = std::ranges::copy(part, next).out;
    }
  }
}

void cast_bits(const Computation& work) {
  const tree::Type& from = work.type_of(0);
  const tree::Type& to = work.node.type;
  for (size_t i = 0; i < work.result.size(); ++i) {
    uint64_t word = 0;
    bool is_known = true;
    for (size_t bit = i * to.bits; bit < (i + 1) * to.bits; bit += from.bits) {
      const Cell part = bits_of(from, work.operands[0][bit / from.bits]);
      is_known &= part.is_known;
      word |= uint64_t{part.bits >> bit % from.bits} << (bit - i * to.bits);
    }
    work.result[i] =
        is_known ? cell_of(to, word & all_ones(to.bits), work.circumstances.manner) : Cell{};
  }
}

void reduce_truths(const Computation& work) {
  const Cells lanes = work.operands[0];
  const auto true_lanes = std::ranges::count(lanes, 1U, &Cell::bits);
  work.result[0] = Cell::of_bits(work.node.op == tree::Op::Any ? true_lanes > 0
                                                               : true_lanes == std::ssize(lanes));
  work.result[0].is_known = std::ranges::all_of(lanes, &Cell::is_known);
}

}  // namespace

void compute(const Computation& work) {
  using tree::Op;
  const Op op = work.node.op;
  if (is_mover(op)) {
    move_cells(work);
    if (work.node.marks & tree::kRelaxed) narrow(work.node.type, work.circumstances, work.result);
    return;
  }
  if (op == Op::Bitcast) return cast_bits(work);
  if (op == Op::Any || op == Op::All) return reduce_truths(work);
  if (!is_by_lane(op)) return compute_geometry(work);
  const bool has_floats =
      work.type_of(0).kind == tree::Kind::real || work.node.type.kind == tree::Kind::real;
  has_floats ? compute_floats(work) : compute_integers(work);
}

}  // namespace tileproof::reference
