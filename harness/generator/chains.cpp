// Seeded expressions of a few operations, for the rewrites that no one has listed.

#include "generator/operations.h"

namespace tileproof::programs {
namespace {

class ChainWriter {
 public:
  ChainWriter(Builder& builder, const Values& operands, const Numbers& numbers, uint32_t seed)
      : b_(builder),
        operands_(operands),
        type_(operands[0].type()),
        numbers_(numbers),
        random_(seed) {}

  Value expression(int depth) {
    if (depth == 0) return operands_[random_.below(operands_.size())];
    const int kind = random_.below(10);
    if (kind == 0) {
      const Value test = comparison(depth - 1);
      const Value yes = expression(depth - 1);
      return select(test, yes, side(depth - 1));
    }
    if (kind == 1) return comparison(depth - 1).to(type_.kind, type_.bits);
    const Op operation = pick(operations());
    Values x{expression(depth - 1)};
    while (std::ssize(x) < signature_of(operation).operands) x.push_back(side(depth - 1));
    if (is_among(operation, Op::ShiftRightLogical, Op::ShiftLeftLogical)) {
      x[1] = x[1] & (numbers_.integer_bits() - 1);
      if (random_.below(2)) x[1] = random_.below(numbers_.integer_bits());
    } else if (x.size() == 2 && random_.below(3) == 0) {
      std::swap(x[0], x[1]);
    }
    return op(operation, x);
  }

  Value comparison(int depth) {
    const Value a = expression(depth);
    const Value b = side(depth);
    return compared(a, random_.below(kComparisons), b);
  }

 private:
  template <class T>
  T pick(const std::vector<T>& items) {
    return items[random_.below(items.size())];
  }

  // None that is only approximate, since a compiler may trade one of those for another.
  std::vector<Op> operations() const {
    using enum Op;
    if (type_.kind == Kind::real)
      return {FAdd,  FSub, FMul,  FMul,  FNegate, FAbs, FMin, FMax,
              Floor, Ceil, Trunc, Fract, FSign,   Fma,  FMix, Step};
    std::vector<Op> all{IAdd, ISub, IMul, BitwiseAnd, BitwiseOr, BitwiseXor, Not, ShiftLeftLogical};
    if (type_.kind == Kind::sint)
      all.insert(all.end(), {SNegate, SAbs, SMin, SMax, SDiv, SSign, ShiftRightArithmetic});
    if (type_.kind == Kind::uint)
      all.insert(all.end(), {UMin, UMax, UDiv, UMod, ShiftRightLogical, BitwiseAnd});
    return all;
  }

  Value side(int depth) {
    if (random_.below(5) > 1) return expression(random_.below(depth + 1));
    return b_.constant(type_, type_.kind == Kind::real
                                  ? pick<double>({0, 1, -1, 2, 0.5, -0.25, 3})
                                  : pick<double>({0, 1, -1, 2, 3, 4, 7, 16, 255, 256, 0xffff}));
  }

  Builder& b_;
  const Values& operands_;
  Type type_;
  Numbers numbers_;
  Random random_;
};

}  // namespace

std::vector<Row> chain_rows(const Numbers& numbers, uint32_t seed, int count) {
  std::vector<Row> rows;
  for (int i = 0; i < count; ++i) {
    Kind kind = std::array{Kind::real, Kind::sint, Kind::real, Kind::uint}[i % 4];
    if (numbers.width == Width::float16) kind = Kind::real;
    if (numbers.width == Width::int16) kind = i % 2 ? Kind::sint : Kind::uint;
    const Operand operand{numbers.of(kind, i % 15 == 14 ? 2 + i % 3 : 1),
                          kind == Kind::real ? Pool::moderate : Pool::any};
    const auto body = [=](Builder& b, const Values& x) {
      ChainWriter writer(b, x, numbers, seed * 4096 + i);
      return subject(i % 7 == 6 ? writer.comparison(1) : writer.expression(2 + (i % 3 == 0)));
    };
    rows.push_back({"", {operand, operand, operand}, body, numbers.marks()});
  }
  return rows;
}

}  // namespace tileproof::programs
