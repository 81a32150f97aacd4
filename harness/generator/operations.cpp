#include "generator/operations.h"

#include <algorithm>

namespace tileproof::programs {
namespace {

struct Span {
  Family family;
  Op first;
  Op last;
};

// The operations that one rule gives their operands.
constexpr Span kSpans[]{{Family::integer, Op::SNegate, Op::SMulExtended},
                        {Family::integer, Op::SAbs, Op::SClamp},
                        {Family::bits, Op::ShiftRightLogical, Op::BitCount},
                        {Family::bits, Op::FindILsb, Op::FindUMsb},
                        {Family::comparison, Op::IEqual, Op::All},
                        {Family::comparison, Op::IsNan, Op::FUnordGreaterThanEqual},
                        {Family::conversion, Op::QuantizeToF16, Op::QuantizeToF16},
                        {Family::arithmetic, Op::FNegate, Op::FMod},
                        {Family::arithmetic, Op::FAbs, Op::FSign},
                        {Family::arithmetic, Op::FMin, Op::Fma},
                        {Family::rounding, Op::Round, Op::Trunc},
                        {Family::rounding, Op::Floor, Op::Fract},
                        {Family::rounding, Op::ModfStruct, Op::ModfStruct},
                        {Family::rounding, Op::FrexpStruct, Op::FrexpStruct},
                        {Family::trigonometry, Op::Radians, Op::Atanh},
                        {Family::exponential, Op::Pow, Op::InverseSqrt},
                        {Family::geometry, Op::Dot, Op::Dot},
                        {Family::geometry, Op::Length, Op::Reflect}};

// SPIR-V or Vulkan has these only for 32 bits, or no shader would want them with fewer.
bool is_only_for_words(Op op) {
  using enum Op;
  return is_among(op, IAddCarry, SMulExtended) || is_among(op, BitReverse, BitCount) ||
         is_among(op, FindILsb, FindUMsb) || op == QuantizeToF16;
}

bool is_shift(Op op) { return is_among(op, Op::ShiftRightLogical, Op::ShiftLeftLogical); }

// Those at which a compiler does something special.
std::vector<double> constants_for(Op op, Kind kind, size_t operand) {
  using enum Op;
  if (is_shift(op))
    return operand == 0 ? std::vector<double>{1, -1} : std::vector<double>{0, 1, 8, 15, 16, 24, 31};
  if (is_among(op, UDiv, SMod) && operand == 1)
    return {1, 2, 3, 7, 10, 16, 255, 641, 65536, -1, -4, -7, 0x7fffffff, -0x1p31};
  if (op == IMul)
    return operand == 0 ? std::vector<double>{-1, 5}
                        : std::vector<double>{0, 2, 3, -8, 257, 0x10001, 0xffffff, -0x1p31};
  if (is_among(op, BitwiseOr, BitwiseAnd))
    return operand == 0 ? std::vector<double>{0xff00, 0, -1}
                        : std::vector<double>{0xff, -0x1p31, 0xffff};
  if (op == Pow)
    return operand == 0 ? std::vector<double>{2, 10, 0.5}
                        : std::vector<double>{0, 1, 2, 0.5, -1, 3, 4, 5, 2.2};
  if (op == FDiv || op == FMod || op == FRem)
    return operand == 0 ? std::vector<double>{1, -3} : std::vector<double>{1, 2, 3, -0.5, 255};
  if (op == FMul)
    return {operand == 0 ? 0 : 1.0, operand == 0 ? 2 : -1.0, operand == 0 ? 4 : 0.5, 0.1};
  if (kind == Kind::boolean) return {operand == 0 ? 0 : 1.0};
  if (operand == 0) return {0, kind == Kind::real ? 1 : -1.0};
  return {0, 1, kind == Kind::real ? -0.5 : kind == Kind::sint ? -0x1p31 : 0x8000};
}

class RowWriter {
 public:
  RowWriter(Family family, Width width, Extent extent)
      : family_(family), numbers_(width), extent_(extent) {}

  std::vector<Row> rows() {
    for (const auto& [family, first, last] : kSpans) {
      for (int i = static_cast<int>(first); family == family_ && i <= static_cast<int>(last); ++i)
        add_regular(static_cast<Op>(i));
    }
    if (family_ == Family::bits && numbers_.integer_bits() == 32) add_fields();
    if (family_ == Family::comparison) add_selections();
    if (family_ == Family::conversion) add_conversions();
    if (family_ == Family::rounding) add_exponents();
    if (family_ == Family::geometry) add_vectors();
    if (family_ == Family::matrix) add_matrices();
    return std::move(rows_);
  }

 private:
  using enum Op;
  using Body = std::function<Value(Builder&, const Values&)>;

  Type real_type(int rows) const { return numbers_.of(Kind::real, rows); }
  bool is_full() const { return extent_ == Extent::full; }
  bool has_short_types() const { return numbers_.width >= Width::float16; }

  // A scalar, and vectors whose second size changes from one operation to the next.
  std::vector<int> sizes(bool has_scalar = true) {
    ++turn_;
    if (extent_ == Extent::brief) return {has_scalar && turn_ % 4 != 0 ? 1 : 2 + turn_ % 3};
    // A function takes as long to compile again for each lane, and 16-bit units take two at once.
    const bool is_long = family_ == Family::trigonometry || family_ == Family::exponential;
    if (is_long && has_scalar) return {1, numbers_.width == Width::highp && is_full() ? 4 : 2};
    std::vector<int> all{4};
    if (has_scalar) all.push_back(1);
    if ((is_full() && numbers_.width != Width::mediump) || !has_scalar)
      all.push_back(2 + turn_ % 2);
    return all;
  }

  void add(std::vector<Operand> operands, Body body, bool folds = true, bool gives_short = false) {
    const auto is_short = [](const Operand& each) { return each.type.bits == 16; };
    if (has_short_types() && !gives_short && std::ranges::none_of(operands, is_short)) return;
    const int rows = operands[0].type.rows;
    rows_.push_back({"", std::move(operands), std::move(body), numbers_.marks()});
    if (!folds || !is_full() || !(rows == 4 || (rows == 1 && numbers_.width == Width::highp)))
      return;
    // Folding has its edges among integers and steps. A formula is long, and has few.
    const bool has_edges = family_ <= Family::rounding && numbers_.width == Width::highp;
    rows_.push_back(rows_.back());
    rows_.back().foldings = !has_edges ? 1 : rows == 4 ? 8 : 3;
  }

  void add(Op operation, std::vector<Operand> operands,
           const std::vector<uint32_t>& literals = {}) {
    add(std::move(operands),
        [=](Builder&, const Values& x) { return subject(op(operation, x, literals)); });
  }

  void add_each_part(Op operation, const std::vector<Operand>& operands, int parts) {
    for (int part = 0; part < parts; ++part) {
      add(
          operands, [=](Builder&, const Values& x) { return subject(op(operation, x))[part]; },
          parts <= 2);
    }
  }

  std::vector<Operand> operands_for(Op operation, int rows) const {
    using Takes = Signature::Takes;
    const Takes takes = signature_of(operation).takes;
    const Kind kind = takes == Takes::real      ? Kind::real
                      : takes == Takes::boolean ? Kind::boolean
                      : takes == Takes::sint || (takes == Takes::integer && rows % 2 == 1)
                          ? Kind::sint
                          : Kind::uint;
    const bool is_formula = family_ == Family::trigonometry || family_ == Family::geometry;
    std::vector operands(signature_of(operation).operands,
                         Operand{numbers_.of(kind, rows), is_formula ? Pool::moderate : Pool::any});
    if (is_shift(operation)) operands[1].pool = Pool::bit_count;
    return operands;
  }

  void add_regular(Op operation) {
    if (is_only_for_words(operation) && numbers_.width != Width::highp) return;
    const Signature::Gives gives = signature_of(operation).gives;
    const bool is_pair = gives == Signature::Gives::pair || operation == FrexpStruct;
    if (is_pair && numbers_.width == Width::mediump) return;
    const bool needs_vector = operation == Any || operation == All || operation == Dot;
    for (const int rows : operation == Cross ? std::vector{3} : sizes(!needs_vector))
      is_pair ? add_each_part(operation, operands_for(operation, rows), 2)
              : add(operation, operands_for(operation, rows));
    if (!is_full() || is_pair || !is_by_lane(operation)) return;
    add_modified(operation);
    if (signature_of(operation).operands > 1) add_with_constants(operation);
  }

  // Hardware folds these into the instruction beside them.
  void add_modified(Op operation) {
    const std::vector<Operand> operands = operands_for(operation, 1);
    const Kind kind = operands[0].type.kind;
    if (kind == Kind::boolean || is_shift(operation)) return;
    const bool gives_real =
        kind == Kind::real && signature_of(operation).gives == Signature::Gives::same;
    for (size_t form = 0; form < 2; ++form) {
      const bool has_both = kind == Kind::real && numbers_.width == Width::highp;
      if (!has_both && form != turn_ % 2U) continue;
      add(
          operands,
          [=, is_bitwise = family_ == Family::bits](Builder&, Values x) {
            for (size_t i = 0; i < x.size(); ++i) {
              x[i] = kind != Kind::real ? (i > 0                              ? x[i]
                                           : is_bitwise || kind == Kind::uint ? ~x[i]
                                                                              : -x[i])
                     : (i + form) % 2   ? abs(x[i])
                     : i > 0            ? -abs(x[i])
                                        : -x[i];
            }
            const Value result = subject(op(operation, x));
            return !gives_real ? result : form == 0 ? clamp(result, 0, 1) : -result;
          },
          false);
    }
  }

  void add_with_constants(Op operation) {
    const auto add_one = [&](int rows, size_t place, const std::vector<double>& given) {
      std::vector<Operand> operands = operands_for(operation, rows);
      const Type type = operands[place].type;
      operands.erase(operands.begin() + place);
      add(
          operands,
          [=](Builder& b, Values x) {
            x.insert(x.begin() + place, b.constant(type, given));
            return subject(op(operation, x));
          },
          false);
    };
    const std::vector<Operand> operands = operands_for(operation, 1);
    for (size_t place = 0; place < operands.size(); ++place) {
      std::vector<double> constants = constants_for(operation, operands[0].type.kind, place);
      if (place == 1 && family_ != Family::comparison)
        add_one(4, place, {constants.rbegin(), constants.rend()});
      // Most of what a compiler does with a constant is alike at every width.
      for (size_t i = 0; i < constants.size(); ++i) {
        if (numbers_.width == Width::highp || (i + place + turn_) % 3 == 0)
          add_one(1, place, {constants[i]});
      }
    }
  }

  void add_fields() {
    const Operand count{sint(), Pool::bit_count};
    for (const auto& [operation, kind] : {std::pair{BitFieldUExtract, Kind::uint},
                                          {BitFieldSExtract, Kind::sint},
                                          {BitFieldInsert, Kind::uint}}) {
      const auto words = [&, inserts = operation == BitFieldInsert, own = kind](int rows) {
        return std::vector(1 + inserts, Operand{numbers_.of(own, rows)});
      };
      for (const int rows : sizes()) {
        std::vector<Operand> operands = words(rows);
        operands.insert(operands.end(), {count, count});
        add(operation, operands);
      }
      if (!is_full()) continue;
      for (const auto& [offset, bits] : {std::pair{0, 32},
                                         {0, 0},
                                         {32, 0},
                                         {31, 1},
                                         {0, 8},
                                         {8, 8},
                                         {16, 16},
                                         {24, 8},
                                         {5, 11},
                                         {1, 31}}) {
        add(
            words(1),
            [own = operation, from = offset, length = bits](Builder&, Values x) {
              x.insert(x.end(), {from, length});
              return subject(op(own, x));
            },
            false);
      }
    }
  }

  void add_selections() {
    for (const Kind kind : {Kind::real, Kind::sint, Kind::boolean}) {
      for (const int rows : sizes()) {
        const Operand value{numbers_.of(kind, rows)};
        add(Select, {{boolean(rows)}, value, value});
        if (rows == 4) add(Select, {{boolean()}, value, value});
      }
    }
  }

  void add_conversion(Op operation, const Type& from, const Type& to) {
    if (from == to) return;
    for (const int rows : sizes()) {
      add(
          {{from.with_rows(rows)}},
          [=](Builder& b, const Values& x) {
            return subject(b.apply(operation, to.with_rows(rows), x));
          },
          true, to.bits == 16);
    }
  }

  void add_conversions() {
    for (const auto& [kind, to_real, from_real] : {std::tuple{Kind::sint, ConvertSToF, ConvertFToS},
                                                   {Kind::uint, ConvertUToF, ConvertFToU}}) {
      add_conversion(to_real, numbers_.of(kind), real_type(1));
      add_conversion(from_real, real_type(1), numbers_.of(kind));
    }
    for (const auto& [kind, operation] :
         {std::pair{Kind::real, FConvert}, {Kind::sint, SConvert}, {Kind::uint, UConvert}}) {
      const Type own = numbers_.of(kind);
      add_conversion(operation, own, own.with_bits(32));
      add_conversion(operation, own.with_bits(32), own);
      if (own.bits == 32) continue;
      add({{own.with_rows(4)}},
          [](Builder&, const Values& x) { return subject(x[0].bits_as(tree::uint(2))); });
      add(
          {{tree::uint(2)}},
          [=](Builder&, const Values& x) { return subject(x[0].bits_as(own.with_rows(4))); }, true,
          true);
    }
    if (numbers_.width != Width::highp) return;
    add_conversion(Bitcast, real(), sint());
    add_conversion(Bitcast, tree::uint(), real());
    // A range would hold a value that was not narrowed at all.
    add({{real(), Pool::moderate}}, [](Builder&, const Values& x) {
      return subject(op(QuantizeToF16, x)).bits_as(Kind::uint);
    });
    for (int i = 0; i < 5; ++i) {
      add(static_cast<Op>(static_cast<int>(PackSnorm4x8) + i),
          {{real(i < 2 ? 4 : 2), Pool::moderate}});
      add(static_cast<Op>(static_cast<int>(UnpackSnorm4x8) + i), {{tree::uint()}});
    }
  }

  void add_exponents() {
    if (numbers_.width == Width::mediump) return;
    for (const int rows : sizes()) {
      const Type type = real_type(rows);
      add(Ldexp, {{type}, {sint(rows), Pool::exponent}});
      for (int form = 0; form < 4; ++form) {
        add(
            {{type}},
            [=](Builder& b, const Values& x) {
              const Value stored = b.variable(form < 2 ? type : sint(rows));
              const Value given = subject(op(form < 2 ? Modf : Frexp, {x[0], stored}));
              return form % 2 ? stored.get() : given;
            },
            false);
      }
    }
  }

  void add_vectors() {
    for (const int rows : sizes(false)) {
      const Operand vector{real_type(rows), Pool::moderate};
      const Operand scalar{real_type(1), Pool::moderate};
      const Operand index{sint(), Pool::bit_count};
      const auto within = [=](Value at) { return at % rows; };
      add(VectorTimesScalar, {vector, scalar});
      add(Refract, {vector, vector, scalar});
      add(VectorShuffle, {vector, {real_type(3)}},
          {static_cast<uint32_t>(rows) + 2, 1, static_cast<uint32_t>(rows), 0});
      add(CompositeExtract, {vector}, {static_cast<uint32_t>(rows) - 1});
      add(CompositeInsert, {scalar, vector}, {1});
      add(CopyObject, {vector});
      add({vector, index}, [=](Builder&, const Values& x) { return subject(x[0][within(x[1])]); });
      add({vector, scalar, index}, [=](Builder&, const Values& x) {
        return subject(op(VectorInsertDynamic, {x[0], x[1], within(x[2])}));
      });
      add({scalar, {real_type(2)}, scalar},
          [](Builder&, const Values& x) { return subject(join(x)); });
    }
  }

  // One column of a matrix shows at a time, by an operand that says which.
  void add_matrix(Op operation, std::vector<Operand> operands) {
    operands.push_back({tree::uint(), Pool::bit_count});
    add(
        operands,
        [=](Builder& b, const Values& x) {
          const Value all = subject(op(operation, {x.begin(), x.end() - 1}));
          const Value chosen = x.back() % b.constant(tree::uint(), all.type().columns);
          Value column = all[0];
          for (int i = 1; i < all.type().columns; ++i) column = select(chosen == i, all[i], column);
          return column;
        },
        false);
  }

  void add_matrices() {
    const auto of = [&](int columns, int rows) {
      return Operand{matrix(columns, rows).with_bits(real_type(1).bits), Pool::moderate};
    };
    std::vector<std::pair<int, int>> shapes{{3, 3}, {2, 4}, {4, 4}, {4, 3}, {2, 2}, {3, 2}};
    shapes.resize(is_full() && numbers_.width == Width::highp ? 6
                  : extent_ == Extent::brief                  ? 1
                                                              : 3);
    for (const auto& [columns, rows] : shapes) {
      add(MatrixTimesVector, {of(columns, rows), of(1, columns)});
      add(VectorTimesMatrix, {of(1, rows), of(columns, rows)});
      add_matrix(MatrixTimesScalar, {of(columns, rows), of(1, 1)});
      add_matrix(MatrixTimesMatrix, {of(columns, rows), of(columns == 4 ? 2 : rows, columns)});
      add_matrix(OuterProduct, {of(1, rows), of(1, columns)});
      add_matrix(Transpose, {of(columns, rows)});
      if (is_full() && columns == 3) {
        add(
            {of(1, columns)},
            [type = of(columns, rows).type](Builder& b, const Values& x) {
              return subject(b.constant(type, {0, 1, 0, -1, 0, 0.5, 2, 0, 1}) * x[0]);
            },
            false);
      }
      if (columns != rows) continue;
      add(Determinant, {of(columns, rows)});
      add_matrix(MatrixInverse, {of(columns, rows)});
    }
  }

  Family family_;
  Numbers numbers_;
  Extent extent_;
  int turn_ = 0;
  std::vector<Row> rows_;
};

}  // namespace

bool has_rows(Family family, Width width) {
  if (width == Width::float16) return family > Family::bits;
  return width != Width::int16 || family <= Family::conversion || family >= Family::idioms;
}

std::vector<Row> rows_of(Family family, Width width, Extent extent) {
  const Numbers numbers(width);
  if (family == Family::idioms) return idiom_rows(numbers);
  if (family == Family::pairs) return pair_rows(numbers, extent);
  if (family == Family::chains) {
    const int count = extent != Extent::full ? 16 : width == Width::highp ? 192 : 48;
    return chain_rows(numbers, 4 * static_cast<uint32_t>(extent) + static_cast<uint32_t>(width),
                      count);
  }
  return RowWriter(family, width, extent).rows();
}

}  // namespace tileproof::programs
