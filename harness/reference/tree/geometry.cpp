// The operations on whole vectors and matrices of floats.

#include "plan/format.h"
#include "reference/tree/operations.h"

namespace tileproof::reference {
namespace {

class VectorWork {
 public:
  explicit VectorWork(const Computation& work)
      : work_(work),
        op_(work.node.op),
        exact_(work.node, work.type_of(0).bits, work.circumstances),
        f_(exact_.loosened()),
        a_(work.operands[0]),
        b_(work.operands.size() > 1 ? work.operands[1] : a_),
        rows_(work.type_of(0).rows) {}

  void run() const {
    for (size_t i = 0; i < work_.result.size(); ++i) work_.result[i] = scalar(i);
  }

 private:
  using Op = tree::Op;

  static Cell number(double value) { return Cell::exactly(value); }

  Cell length_of(Cells x) const { return f_.inherited(f_.sqrt(f_.dot(x, x))); }

  Cell distance() const {
    std::array<Cell, 4> apart;
    for (size_t i = 0; i < rows_; ++i) apart[i] = f_.subtract(a_[i], b_[i]);
    return length_of(std::span(apart).first(rows_));
  }

  Cell cross(size_t i) const {
    const size_t next = (i + 1) % rows_;
    const size_t last = (i + 2) % rows_;
    return f_.subtract(f_.multiply(a_[next], b_[last]), f_.multiply(a_[last], b_[next]));
  }

  Cell facing_forward(size_t i) const {
    const Cell towards = settled(f_.dot(work_.operands[2], b_));
    if (!towards.is_known || (towards.low < 0 && towards.high >= 0)) return {};
    return towards.high < 0 ? f_.operand(a_[i]) : f_.negated(a_[i]);
  }

  Cell refracted(size_t i) const {
    const Cell& ratio = work_.operands[2][0];
    const Cell along = f_.dot(b_, a_);
    const Cell k = settled(f_.subtract(
        number(1),
        f_.multiply(f_.multiply(ratio, ratio), f_.subtract(number(1), f_.multiply(along, along)))));
    if (k.is_known && k.high < 0) return number(0);
    return f_.inherited(
        f_.subtract(f_.multiply(ratio, a_[i]),
                    f_.multiply(f_.add(f_.multiply(ratio, along), f_.sqrt(k)), b_[i])));
  }

  // Of the matrix without the columns and the rows whose bits are set.
  Cell minor_of(uint32_t columns, uint32_t rows) const {
    const auto column = static_cast<size_t>(std::countr_one(columns));
    if (column >= rows_) return number(1);
    Cell sum = number(0);
    bool is_odd = false;
    for (size_t row = 0; row < rows_; ++row) {
      if (rows >> row & 1) continue;
      const Cell term =
          f_.multiply(a_[column * rows_ + row], minor_of(columns | 1U << column, rows | 1U << row));
      sum = is_odd ? f_.subtract(sum, term) : f_.add(sum, term);
      is_odd = !is_odd;
    }
    return sum;
  }

  Cell inverse(size_t column, size_t row) const {
    const Cell cofactor = minor_of(1U << row, 1U << column);
    return f_.divide((column + row) % 2 ? f_.negated(cofactor) : cofactor, minor_of(0, 0));
  }

  Channel packed_channel() const {
    const int offset = static_cast<int>(op_) - static_cast<int>(Op::PackSnorm4x8);
    constexpr std::array<Channel, 5> kInOrder{{{Numeric::snorm, 0, 8},
                                               {Numeric::unorm, 0, 8},
                                               {Numeric::snorm, 0, 16},
                                               {Numeric::unorm, 0, 16},
                                               {Numeric::sfloat, 0, 16}}};
    return kInOrder[offset % kInOrder.size()];
  }

  Cell code_of(const Channel& channel, const Cell& given) const {
    const Cell x = f_.settled_operand(given);
    if (!x.is_finite()) return {};
    if (channel.is_float()) return bits_of(tree::real().with_bits(16), f_.quantized(x));
    const bool is_signed = channel.numeric == Numeric::snorm;
    const auto limited = [=](double v) { return std::clamp(v, is_signed ? -1.0 : 0.0, 1.0); };
    const Cell steps =
        settled(f_.multiply(Cell::between(limited(x.value), limited(x.low), limited(x.high)),
                            number(all_ones(channel.bits - is_signed))));
    const double code = std::floor(steps.high + 0.5);
    if (code != std::ceil(steps.low - 0.5)) return {};
    return Cell::of_bits(static_cast<int32_t>(code) & all_ones(channel.bits));
  }

  Cell packed() const {
    const Channel channel = packed_channel();
    uint32_t word = 0;
    for (size_t i = 0; i < rows_; ++i) {
      const Cell code = code_of(channel, a_[i]);
      if (!code.is_known) return {};
      word |= code.bits << (i * channel.bits);
    }
    return Cell::of_bits(word);
  }

  Cell unpacked(size_t i) const {
    const Channel channel = packed_channel();
    const uint32_t code = a_[0].bits >> (i * channel.bits) & all_ones(channel.bits);
    if (!a_[0].is_known) return {};
    if (channel.is_float()) {
      const Floats half(work_.node, 16, work_.circumstances);
      return half.operand(number(channel.decode(code)));
    }
    const int top = static_cast<int>(all_ones(channel.bits - (channel.numeric == Numeric::snorm)));
    return settled(f_.divide(number(static_cast<double>(channel.rank(code))), number(top)));
  }

  Cell scalar(size_t i) const {
    if (is_among(op_, Op::PackSnorm4x8, Op::PackHalf2x16)) return packed();
    if (is_among(op_, Op::UnpackSnorm4x8, Op::UnpackHalf2x16)) return unpacked(i);
    const size_t column = i / work_.node.type.rows;
    const size_t row = i % work_.node.type.rows;
    const size_t inner = work_.type_of(0).columns;
    switch (op_) {
      case Op::VectorTimesScalar:
      case Op::MatrixTimesScalar: return exact_.multiply(a_[i], b_[0]);
      case Op::OuterProduct: return exact_.multiply(a_[row], b_[column]);
      case Op::Transpose: return f_.operand(a_[row * rows_ + column]);
      case Op::Dot: return f_.dot(a_, b_);
      case Op::VectorTimesMatrix: return f_.dot(a_, b_.subspan(i * rows_, rows_));
      case Op::MatrixTimesVector:
      case Op::MatrixTimesMatrix:
        return f_.dot(a_.subspan(row), b_.subspan(column * inner, inner), rows_);
      case Op::Length: return length_of(a_);
      case Op::Distance: return distance();
      case Op::Cross: return cross(i);
      case Op::Normalize: return f_.inherited(f_.multiply(a_[i], f_.inverse_sqrt(f_.dot(a_, a_))));
      case Op::FaceForward: return facing_forward(i);
      case Op::Reflect:
        return f_.subtract(a_[i], f_.multiply(f_.multiply(number(2), f_.dot(b_, a_)), b_[i]));
      case Op::Refract: return refracted(i);
      // Vulkan gives these two no precision. Ours is that of an expansion by cofactors.
      case Op::Determinant: return f_.by_our_own_bound(minor_of(0, 0));
      default: return f_.by_our_own_bound(inverse(column, row));
    }
  }

  const Computation& work_;
  Op op_;
  Floats exact_;
  Floats f_;
  Cells a_;
  Cells b_;
  size_t rows_;
};

}  // namespace

void compute_geometry(const Computation& work) { VectorWork(work).run(); }

}  // namespace tileproof::reference
