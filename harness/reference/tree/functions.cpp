// The operations on floats that work lane by lane.

#include <numbers>

#include "plan/format.h"
#include "program/tree/builder.h"
#include "reference/tree/operations.h"

namespace tileproof::reference {
namespace {

class Functions {
 public:
  explicit Functions(const Computation& work)
      : work_(work),
        op_(work.node.op),
        f_(work.node, work.type_of(0).bits, work.circumstances),
        loose_(f_.loosened()) {}

  void run() const {
    const size_t rows = work_.type_of(0).rows;
    for (size_t lane = 0; lane < rows; ++lane) {
      const Cell& a = work_.lane(0, lane);
      if (is_among(op_, Modf, FrexpStruct)) {
        std::tie(work_.result[lane], work_.result[rows + lane]) = parts_of(f_.settled_operand(a));
      } else {
        work_.result[lane] = of(a, work_.lane(1, lane), work_.lane(2, lane));
      }
    }
  }

 private:
  using enum tree::Op;

  static Cell number(double value) { return Cell::exactly(value); }

  // For one that never falls.
  template <class Function>
  Cell over(const Cell& given, Function of_number) const {
    const Cell x = f_.settled_operand(given);
    if (!x.is_finite()) return {};
    return Cell::between(of_number(x.value), of_number(x.low), of_number(x.high));
  }

  Cell floor(const Cell& x) const {
    return over(x, [](double v) { return std::floor(v); });
  }
  Cell trunc(const Cell& x) const {
    return over(x, [](double v) { return std::trunc(v); });
  }

  Cell extreme(const Cell& first, const Cell& second, bool is_greatest) const {
    const Cell a = f_.settled_operand(first);
    const Cell b = f_.settled_operand(second);
    if (!a.is_known || !b.is_known) return {};
    if (std::isnan(a.value) || std::isnan(b.value))
      return !is_among(op_, NMin, NClamp) ? Cell{} : std::isnan(a.value) ? b : a;
    const auto pick = [=](double x, double y) {
      return is_greatest ? std::max(x, y) : std::min(x, y);
    };
    if (std::isinf(pick(a.value, b.value))) return number(pick(a.value, b.value));
    return Cell::between(pick(a.value, b.value), pick(a.low, b.low), pick(a.high, b.high));
  }

  Cell clamp(const Cell& x, const Cell& least, const Cell& most) const {
    if (!(f_.settled_operand(least).high <= f_.settled_operand(most).low)) return {};
    return extreme(extreme(x, least, true), most, false);
  }

  Cell absolute(const Cell& given) const {
    const Cell x = f_.settled_operand(given);
    if (!x.is_finite()) return x.is_known ? f_.special(std::abs(x.value)) : Cell{};
    return Cell::between(std::abs(x.value), std::max({x.low, -x.high, 0.0}), x.magnitude());
  }

  // A bit for each of less, equal, greater and unordered that may hold, or all of them.
  int orders_of(const Cell& first, const Cell& second) const {
    const auto orders = [](const Cell& a, const Cell& b) {
      if (!a.is_known || !b.is_known) return 15;
      if (std::isnan(a.value) || std::isnan(b.value)) return 8;
      return (a.low < b.high) | (a.low <= b.high && a.high >= b.low) << 1 | (a.high > b.low) << 2;
    };
    const int as_written = orders(f_.settled_operand(first), f_.settled_operand(second));
    if (first.operations == 0 && second.operations == 0) return as_written;
    // A compiler may move a term to the other side.
    return as_written | orders(settled(loose_.subtract(first, second)), number(0));
  }

  Cell holds(int true_of, const Cell& a, const Cell& b) const {
    const int orders = orders_of(a, b);
    if ((orders & true_of) && (orders & ~true_of)) return {};
    return Cell::of_bits((orders & true_of) != 0);
  }

  Cell compared(const Cell& a, const Cell& b) const {
    // In the order of the operations, of which every other one is unordered.
    constexpr std::array kTrueOf{2, 5, 1, 4, 3, 6};
    const int index = static_cast<int>(op_) - static_cast<int>(FOrdEqual);
    return holds(kTrueOf[index / 2] | (index % 2) << 3, a, b);
  }

  Cell to_integer(const Cell& given) const {
    const tree::Type& type = work_.node.type;
    const int bits = work_.node.marks & tree::kRelaxed ? 16 : type.bits;
    const double least = type.kind == tree::Kind::sint ? -std::ldexp(1.0, bits - 1) : 0;
    const Cell x = trunc(given);
    if (!x.is_exact() || x.value < least || x.value > least + all_ones(bits)) return {};
    return Cell::of_bits(tree::word_of(type.scalar(), x.value));
  }

  Cell converted(const Cell& x) const {
    const Floats target(work_.node, work_.node.type.bits, work_.circumstances);
    if (op_ != FConvert)
      return x.is_known ? target.converted(number(tree::number_of(work_.type_of(0), x.bits)))
                        : Cell{};
    // A control of specials holds if it is for either width.
    return target.converted(x.is_finite() ? f_.settled_operand(x) : x);
  }

  std::pair<Cell, Cell> parts_of(const Cell& x) const {
    if (!x.is_exact() || !x.is_finite()) return {};
    if (op_ == Modf || op_ == ModfStruct)
      return {f_.result(number(x.value - std::trunc(x.value))), number(std::trunc(x.value))};
    int exponent = 0;
    const double fraction = std::frexp(x.value, &exponent);
    return {number(fraction), Cell::of_bits(exponent)};
  }

  Cell scaled(const Cell& x, const Cell& exponent) const {
    const auto power = static_cast<int>(tree::number_of(work_.type_of(1), exponent.bits));
    const int most = work_.type_of(0).bits == 16 ? 14 : 126;
    if (!exponent.is_known || power < -most || power > most + 2) return {};
    return f_.result(over(x, [=](double v) { return std::ldexp(v, power); }));
  }

  // The factor may be rounded either way.
  Cell times(const Cell& x, double factor) const {
    return loose_.multiply(x, loose_.converted(number(factor)));
  }

  Cell root_beside(const Cell& x, double sign, double one) const {
    return loose_.sqrt(
        loose_.add(loose_.multiply(loose_.multiply(x, x), number(sign)), number(one)));
  }

  Cell hyperbolic(const Cell& x, double sign) const {
    const Cell other = loose_.multiply(loose_.exp(loose_.negated(x), false), number(sign));
    return loose_.multiply(loose_.add(loose_.exp(x, false), other), number(0.5));
  }

  Cell smooth_step(const Cell& from, const Cell& to, const Cell& x) const {
    if (orders_of(from, to) != 1) return {};
    const Cell t = clamp(loose_.divide(loose_.subtract(x, from), loose_.subtract(to, from)),
                         number(0), number(1));
    return loose_.multiply(loose_.multiply(t, t),
                           loose_.subtract(number(3), loose_.multiply(number(2), t)));
  }

  // Its formula may be regrouped as x + a (y - x), where the difference can overflow.
  Cell mix(const Cell& x, const Cell& y, const Cell& share) const {
    if (!loose_.subtract(y, x).is_known) return {};
    return loose_.add(loose_.multiply(x, loose_.subtract(number(1), share)),
                      loose_.multiply(y, share));
  }

  Cell power(const Cell& x, const Cell& y) const {
    // At 0 its formula goes through infinity, which nothing promises. Ours takes 0 for a denormal.
    if (orders_of(x, number(0)) == 2 && orders_of(y, number(0)) == 4)
      return f_.by_our_own_bound(hull_of(number(0), power(number(f_.smallest()), y)));
    return loose_.exp(loose_.multiply(y, loose_.log(x, true)), true);
  }

  // Those whose precision is that of a formula.
  Cell formula(const Cell& a, const Cell& b, const Cell& c) const {
    const Floats& f = loose_;
    switch (op_) {
      case FRem: return f.subtract(a, f.multiply(b, trunc(f.divide(a, b))));
      case FMod: return f.subtract(a, f.multiply(b, floor(f.divide(a, b))));
      case SmoothStep: return smooth_step(a, b, c);
      case Radians: return times(a, std::numbers::pi / 180);
      case Degrees: return times(a, 180 / std::numbers::pi);
      case Tan: return f.divide(f.sine(a, false), f.sine(a, true));
      case Asin: return f.atan2(a, root_beside(a, -1, 1));
      case Acos: return f.atan2(root_beside(a, -1, 1), a);
      case Sinh: return hyperbolic(a, -1);
      case Cosh: return hyperbolic(a, 1);
      case Tanh: return f.divide(hyperbolic(a, -1), hyperbolic(a, 1));
      case Asinh: return f.log(f.add(a, root_beside(a, 1, 1)), false);
      case Acosh: return f.log(f.add(a, root_beside(a, 1, -1)), false);
      case Atanh:
        return f.multiply(f.log(f.divide(f.add(number(1), a), f.subtract(number(1), a)), false),
                          number(0.5));
      default: return power(a, b);
    }
  }

  Cell of(const Cell& a, const Cell& b, const Cell& c) const {
    if (is_among(op_, FOrdEqual, FUnordGreaterThanEqual)) return compared(a, b);
    switch (op_) {
      case FNegate: return f_.negated(a);
      case FAdd: return f_.add(a, b);
      case FSub: return f_.subtract(a, b);
      case FMul: return f_.multiply(a, b);
      case FDiv: return f_.divide(a, b);
      case Fma: return loose_.add(loose_.multiply(a, b), c);
      case FMix: return mix(a, b, c);
      case QuantizeToF16: return f_.quantized(a);
      case IsNan:
      case IsInf:
        if (!f_.operand(a).is_known) return {};
        return Cell::of_bits(op_ == IsNan ? std::isnan(a.value) : std::isinf(a.value));
      case ConvertFToU:
      case ConvertFToS: return to_integer(a);
      case ConvertSToF:
      case ConvertUToF:
      case FConvert: return converted(a);
      case Round:  // A half may go either way.
        return hull_of(over(a, [](double v) { return std::floor(v + 0.5); }),
                       over(a, [](double v) { return std::ceil(v - 0.5); }));
      case RoundEven: return over(a, [](double v) { return std::rint(v); });
      case Trunc: return trunc(a);
      case Floor: return floor(a);
      case Ceil: return over(a, [](double v) { return std::ceil(v); });
      case FSign: return over(a, [](double v) { return (v > 0) - (v < 0); });
      case Fract:
        return floor(a).is_exact() ? f_.result(settled(loose_.subtract(settled(a), floor(a))))
                                   : Cell{};
      case FAbs: return absolute(a);
      case FMin:
      case NMin: return extreme(a, b, false);
      case FMax:
      case NMax: return extreme(a, b, true);
      case FClamp:
      case NClamp: return clamp(a, b, c);
      case Step: {
        const Cell is_below = holds(1, b, a);
        return is_below.is_known ? number(!is_below.bits) : Cell{};
      }
      case Sin:
      case Cos: return f_.sine(a, op_ == Cos);
      case Atan: return f_.atan2(a, number(1));
      case Atan2: return f_.atan2(a, b);
      case Exp:
      case Exp2: return f_.exp(a, op_ == Exp2);
      case Log:
      case Log2: return f_.log(a, op_ == Log2);
      case Sqrt: return f_.sqrt(a);
      case InverseSqrt: return f_.inverse_sqrt(a);
      case Ldexp: return scaled(a, b);
      default: return f_.inherited(formula(a, b, c));
    }
  }

  const Computation& work_;
  tree::Op op_;
  Floats f_;
  Floats loose_;
};

}  // namespace

void compute_floats(const Computation& work) { Functions(work).run(); }

}  // namespace tileproof::reference
