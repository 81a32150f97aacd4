// The type of each operation's result, and what its operands must be.

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "program/tree/tree.h"

namespace tileproof::tree {
namespace {

using Takes = Signature::Takes;
using Gives = Signature::Gives;

bool is_lanes(const Type& type) { return type.is_basic() && !type.is_matrix(); }
bool is_reals(const Type& type) { return is_lanes(type) && type.kind == Kind::real; }
bool is_index(const Type& type) { return type.is_integer() && type.is_scalar(); }
bool is_square(const Type& type) { return type.is_matrix() && type.rows == type.columns; }

bool is_of(Takes takes, const Type& type) {
  switch (takes) {
    case Takes::boolean: return type.kind == Kind::boolean;
    case Takes::sint: return type.kind == Kind::sint;
    case Takes::uint: return type.kind == Kind::uint;
    case Takes::integer: return type.is_integer();
    case Takes::real: return type.kind == Kind::real;
    case Takes::mixed: break;
  }
  return true;
}

class Typing {
 public:
  Typing(const Tree& tree, const Node& node)
      : tree_(tree), node_(node), op_(node.op), signature_(signature_of(node.op)) {}

  Type result() const {
    require_inputs();
    if (signature_.takes == Takes::mixed) require(fits_mixed(), "other operands");
    switch (signature_.gives) {
      case Gives::same: return in(0);
      case Gives::truth: return in(0).with_kind(Kind::boolean);
      case Gives::scalar: return in(0).scalar();
      case Gives::pair: return structure({in(0), in(0)});
      case Gives::special: return special();
      case Gives::nothing: return {};
      case Gives::given: break;
    }
    require(!is_by_lane(op_) || (is_lanes(node_.type) && node_.type.rows == in(0).rows),
            "as many lanes in its result");
    return node_.type;
  }

 private:
  const Node& input(size_t index) const { return tree_[node_.inputs[index]]; }
  const Type& in(size_t index) const { return input(index).type; }

  void require(bool holds, std::string_view what) const {
    if (holds) return;
    std::vector<std::string> types;
    for (const Id id : node_.inputs) types.push_back(spelling_of(tree_[id].type));
    throw InvalidTree(text("{}({}) needs {}", name_of(op_), joined(types), what));
  }

  bool takes_pointer_at(size_t index) const {
    if (op_ == Op::Modf || op_ == Op::Frexp) return index == 1;
    return index == 0 && (op_ == Op::chain || op_ == Op::load || op_ == Op::store ||
                          op_ == Op::array_length || is_atomic(op_) || is_interpolation(op_));
  }

  void require_inputs() const {
    int count = signature_.operands;
    if (is_on_texture(op_)) {
      require(node_.literals.size() == 1, "a mask of image operands");
      count += std::popcount(node_.literals[0]) + ((node_.literals[0] & kGradient) != 0);
    }
    require(count == Signature::kAny || std::ssize(node_.inputs) == count,
            "another number of operands");
    if (op_ == Op::call || op_ == Op::function) return;
    for (size_t i = 0; i < node_.inputs.size(); ++i) {
      require(input(i).is_pointer() == takes_pointer_at(i) && input(i).op != Op::function,
              "pointers and values in other places");
      require(signature_.takes == Takes::mixed ||
                  (in(i) == in(0) && is_lanes(in(i)) && is_of(signature_.takes, in(i))),
              "operands of one type, and of its kind");
    }
  }

  Type part_of(Type type) const {
    for (const uint32_t index : node_.literals) {
      require(index < type.part_count(), "an index within its operand");
      type = type.part(index);
    }
    return type;
  }

  bool fits_parts() const {
    const Type& whole = node_.type;
    size_t scalars = 0;
    for (uint32_t i = 0; i < node_.inputs.size(); ++i) {
      scalars += in(i).size();
      if (is_lanes(whole) ? !is_lanes(in(i)) || in(i).scalar() != whole.scalar()
                          : i >= whole.part_count() || in(i) != whole.part(i)) {
        return false;
      }
    }
    return scalars == whole.size() && node_.inputs.size() >= (is_lanes(whole) ? 2 : 1);
  }

  bool fits_call() const {
    if (node_.inputs.empty() || input(0).op != Op::function || in(0) != node_.type) return false;
    return std::ranges::equal(std::span(node_.inputs).subspan(1), input(0).inputs, [&](Id a, Id b) {
      return tree_[a].type == tree_[b].type && tree_[a].storage == tree_[b].storage &&
             tree_[a].op != Op::chain;
    });
  }

  bool fits_chain() const {
    if (!is_index(in(1)) || in(0).is_scalar() || node_.storage != input(0).storage) return false;
    if (in(0).kind != Kind::structure) return node_.type == in(0).part(0);
    return input(1).op == Op::constant && input(1).literals[0] < in(0).part_count() &&
           node_.type == in(0).part(input(1).literals[0]);
  }

  bool fits_texture() const {
    for (size_t i = 1; i < node_.inputs.size(); ++i) {
      if (!is_lanes(in(i))) return false;
    }
    return in(0).kind == Kind::texture && is_lanes(node_.type);
  }

  bool is_writable(const Node& pointer) const {
    if (pointer.storage == Storage::buffer) return is_lanes(pointer.type);
    return pointer.storage <= Storage::output && pointer.storage != Storage::input;
  }

  bool fits_mixed() const {
    using enum Op;
    if (is_on_texture(op_)) return fits_texture();
    if (is_atomic(op_)) return is_index(in(0)) && in(1) == in(0) && is_writable(input(0));
    if (is_interpolation(op_)) {
      return input(0).storage == Storage::input && is_reals(in(0)) &&
             tree_[tree_.root_of(node_.inputs[0])].op == variable &&
             (op_ == InterpolateAtCentroid ||
              in(1) == (op_ == InterpolateAtOffset ? real(2) : sint()));
    }
    switch (op_) {
      case BitFieldInsert:
        return in(0).is_integer() && in(1) == in(0) && is_index(in(2)) && is_index(in(3));
      case BitFieldSExtract:
      case BitFieldUExtract: return in(0).is_integer() && is_index(in(1)) && is_index(in(2));
      case VectorTimesScalar:
      case MatrixTimesScalar: return in(0).kind == Kind::real && in(1) == in(0).scalar();
      case VectorTimesMatrix: return in(1).is_matrix() && in(0) == in(1).part(0);
      case MatrixTimesVector: return in(0).is_matrix() && in(1) == in(0).with_rows(in(0).columns);
      case MatrixTimesMatrix:
        return in(0).is_matrix() && in(1).is_matrix() && in(0).columns == in(1).rows;
      case OuterProduct: return is_reals(in(0)) && is_reals(in(1));
      case Transpose: return in(0).is_matrix();
      case Determinant:
      case MatrixInverse: return is_square(in(0));
      case Bitcast:
        return is_lanes(in(0)) && is_lanes(node_.type) &&
               in(0).rows * in(0).bits == node_.type.rows * node_.type.bits;
      case Select:
        return is_lanes(in(1)) && in(2) == in(1) &&
               (in(0) == boolean() || in(0) == boolean(in(1).rows));
      case VectorExtractDynamic: return is_lanes(in(0)) && is_index(in(1));
      case VectorInsertDynamic:
        return is_lanes(in(0)) && in(1) == in(0).scalar() && is_index(in(2));
      case VectorShuffle:
        return is_lanes(in(0)) && is_lanes(in(1)) && in(0).scalar() == in(1).scalar() &&
               node_.literals.size() >= 2 && node_.literals.size() <= 4 &&
               std::ranges::max(node_.literals) < uint32_t{in(0).rows} + in(1).rows;
      case CompositeConstruct: return fits_parts();
      case CompositeInsert: return part_of(in(1)) == in(0);
      case Ldexp: return is_reals(in(0)) && in(1).kind == Kind::sint && in(1).rows == in(0).rows;
      case Modf: return is_reals(in(0)) && in(1) == in(0) && is_writable(input(1));
      case Frexp: return is_reals(in(0)) && in(1) == sint(in(0).rows) && is_writable(input(1));
      case Refract: return is_reals(in(0)) && in(1) == in(0) && in(2) == in(0).scalar();
      case IsHelperInvocationEXT: return node_.type == boolean();
      case constant: return node_.literals.size() == node_.type.size();
      case specialized: return node_.type.is_scalar() && node_.literals.size() == 2;
      case variable:
        return node_.is_pointer() && node_.literals.size() == 2 &&
               (node_.inputs.empty() || (input(0).op == constant && in(0) == node_.type));
      case built_in:
        return node_.literals.size() == 1 &&
               node_.literals[0] <= static_cast<uint32_t>(BuiltIn::LocalInvocationIndex) &&
               node_.type == type_of(static_cast<BuiltIn>(node_.literals[0]));
      case image: return node_.literals.size() == 1 && node_.type.is_image();
      case call: return fits_call();
      case chain: return fits_chain();
      case store: return in(1) == in(0) && is_writable(input(0));
      case array_length:
        return input(0).is_block() && node_.type == tree::uint() &&
               in(0).members.back().kind == Kind::array && in(0).members.back().length == 0 &&
               in(0).members.back().part(0).size() > 0;
      case read_attachment: return in(0).kind == Kind::attachment && node_.type == in(0).part(0);
      case read_sample:
        return in(0).kind == Kind::attachment && node_.type == in(0).part(0) &&
               !node_.type.is_scalar() && in(1) == sint();
      case write_image: return in(0) == sint(2) && in(1).rows == 4 && is_lanes(in(1));
      case read_image: return in(0) == sint(2) && node_.type == tree::uint(4);
      case image_size: return node_.type == sint(2);
      case loop: return node_.inputs.empty() || in(0) == boolean();
      default: return true;
    }
  }

  Type special() const {
    using enum Op;
    const Type& first = in(0);
    const auto matrix_of = [&](uint8_t columns, uint8_t rows) {
      return Type{Kind::real, rows, columns, first.bits};
    };
    switch (op_) {
      case VectorTimesMatrix: return first.with_rows(in(1).columns);
      case MatrixTimesVector: return first.part(0);
      case MatrixTimesMatrix: return matrix_of(in(1).columns, first.rows);
      case OuterProduct: return matrix_of(in(1).rows, first.rows);
      case Transpose: return matrix_of(first.rows, first.columns);
      case Select:
      case CompositeInsert: return in(1);
      case VectorShuffle: return first.with_rows(static_cast<int>(node_.literals.size()));
      case CompositeExtract: return part_of(first);
      case FrexpStruct: return structure({first, sint(first.rows)});
      default: break;
    }
    const bool has_bytes = op_ == PackSnorm4x8 || op_ == PackUnorm4x8 || op_ == UnpackSnorm4x8 ||
                           op_ == UnpackUnorm4x8;
    const Type unpacked = real(has_bytes ? 4 : 2);
    const bool packs = signature_.takes == Takes::real;
    require(first == (packs ? unpacked : tree::uint()), "another number of lanes");
    return packs ? tree::uint() : unpacked;
  }

  const Tree& tree_;
  const Node& node_;
  Op op_;
  const Signature& signature_;
};

}  // namespace

Type result_of(const Tree& tree, const Node& node) { return Typing(tree, node).result(); }

}  // namespace tileproof::tree
