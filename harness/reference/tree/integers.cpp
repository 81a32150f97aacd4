// Integers and booleans, which are exact or undefined.

#include <bit>
#include <optional>

#include "plan/format.h"
#include "reference/tree/operations.h"

namespace tileproof::reference {
namespace {

using Answer = std::optional<int64_t>;

// An operand with its type's sign.
int64_t number_in(const tree::Type& type, const Cell& cell) {
  if (type.kind != tree::Kind::sint) return cell.bits;
  return type.bits == 16 ? static_cast<int16_t>(cell.bits) : static_cast<int32_t>(cell.bits);
}

bool fits_short(const tree::Type& type, const Cell& cell) {
  const int64_t number = number_in(type, cell);
  return type.kind == tree::Kind::sint ? number == static_cast<int16_t>(number)
                                       : number <= UINT16_MAX;
}

Answer field_of(tree::Op op, const std::array<int64_t, 4>& x) {
  const bool inserts = op == tree::Op::BitFieldInsert;
  const int64_t offset = x[1 + inserts];
  const int64_t count = x[2 + inserts];
  if (offset < 0 || count < 0 || offset + count > 32) return {};
  const int64_t mask = (int64_t{1} << count) - 1;
  if (inserts) return (x[0] & ~(mask << offset)) | (x[1] & mask) << offset;
  const int64_t field = x[0] >> offset & mask;
  return op == tree::Op::BitFieldSExtract && field > mask / 2 ? field - mask - 1 : field;
}

uint32_t reversed(uint32_t bits) {
  uint32_t result = 0;
  for (int i = 0; i < 32; ++i) result |= (bits >> i & 1) << (31 - i);
  return result;
}

// The second half of a pair is in the bits above the type's.
Answer exact_answer(tree::Op op, int width, const std::array<int64_t, 4>& x) {
  using enum tree::Op;
  const auto [a, b, c, d] = x;
  const auto word = static_cast<uint32_t>(a);
  const bool shifts_within = b >= 0 && b < width;
  switch (op) {
    case SNegate: return -a;
    case IAdd:
    case IAddCarry: return a + b;
    case ISub: return a - b;
    case ISubBorrow: return ((a - b) & all_ones(width)) | int64_t{a < b} << width;
    case IMul:
    case UMulExtended:
    case SMulExtended: return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
    case UDiv:
    case SDiv: return b == 0 || (b == -1 && a == -(int64_t{1} << (width - 1))) ? Answer{} : a / b;
    // Without maintenance8, Vulkan gives a negative operand no remainder.
    case UMod:
    case SRem:
    case SMod: return a < 0 || b <= 0 ? Answer{} : a % b;
    case ShiftRightLogical:
    case ShiftRightArithmetic: return shifts_within ? a >> b : Answer{};
    case ShiftLeftLogical: return shifts_within ? a << b : Answer{};
    case BitwiseOr:
    case LogicalOr: return a | b;
    case BitwiseXor: return a ^ b;
    case BitwiseAnd:
    case LogicalAnd: return a & b;
    case Not: return ~a;
    case LogicalNot: return !a;
    case BitReverse: return reversed(word);
    case BitCount: return std::popcount(word);
    case IEqual:
    case LogicalEqual: return a == b;
    case INotEqual:
    case LogicalNotEqual: return a != b;
    case UGreaterThan:
    case SGreaterThan: return a > b;
    case UGreaterThanEqual:
    case SGreaterThanEqual: return a >= b;
    case ULessThan:
    case SLessThan: return a < b;
    case ULessThanEqual:
    case SLessThanEqual: return a <= b;
    case UConvert:
    case SConvert: return a;
    case SAbs: return std::abs(a);
    case SSign: return (a > 0) - (a < 0);
    case UMin:
    case SMin: return std::min(a, b);
    case UMax:
    case SMax: return std::max(a, b);
    case UClamp:
    case SClamp: return b > c ? Answer{} : std::clamp(a, b, c);
    case FindILsb: return word == 0 ? -1 : std::countr_zero(word);
    case FindSMsb:
    case FindUMsb: return static_cast<int>(std::bit_width(a < 0 ? ~word : word)) - 1;
    default: return field_of(op, x);
  }
}

}  // namespace

void compute_integers(const Computation& work) {
  const tree::Node& node = work.node;
  const tree::Type& first = work.type_of(0);
  const bool is_pair = !node.type.is_basic();
  const bool is_relaxed = node.marks & tree::kRelaxed;
  const int width = is_pair ? first.bits : node.type.bits;
  for (size_t lane = 0; lane < first.rows; ++lane) {
    std::array<int64_t, 4> numbers{};
    bool is_known = true;
    for (size_t i = 0; i < work.operands.size(); ++i) {
      const Cell& cell = work.lane(i, lane);
      numbers[i] = number_in(work.type_of(i), cell);
      is_known &= cell.is_known && (!is_relaxed || fits_short(work.type_of(i), cell));
    }
    const Answer answer =
        is_known ? exact_answer(node.op, is_relaxed ? 16 : first.bits, numbers) : Answer{};
    const auto half = [&](int shift) {
      return answer ? Cell::of_bits(*answer >> shift & all_ones(width)) : Cell{};
    };
    work.result[lane] = half(0);
    if (is_pair) work.result[first.rows + lane] = half(width);
  }
  if (is_relaxed) narrow(node.type, work.circumstances, work.result);
}

uint32_t atomic_result(tree::Op op, uint32_t stored, uint32_t value) {
  using enum tree::Op;
  const bool is_less = static_cast<int32_t>(value) < static_cast<int32_t>(stored);
  switch (op) {
    case AtomicIAdd: return stored + value;
    case AtomicSMin: return is_less ? value : stored;
    case AtomicSMax: return is_less ? stored : value;
    case AtomicUMin: return std::min(stored, value);
    case AtomicUMax: return std::max(stored, value);
    case AtomicAnd: return stored & value;
    case AtomicOr: return stored | value;
    case AtomicXor: return stored ^ value;
    default: return value;
  }
}

void narrow(const tree::Type& type, const Circumstances& circumstances, std::span<Cell> cells) {
  static const tree::Node relaxed{.marks = tree::kRelaxed};
  const Floats floats(relaxed, 32, circumstances);
  for (Cell& cell : cells) {
    const uint32_t subject = cell.subject;
    if (type.kind == tree::Kind::real) cell = floats.operand(cell);
    if (type.is_integer() && !fits_short(type, cell)) cell = {};
    cell.subject = subject;
  }
}

}  // namespace tileproof::reference
