// What can be done with a Value.

#include <algorithm>

#include "program/tree/builder.h"

namespace tileproof::tree {
namespace {

Value first_typed(std::span<const Value> values) {
  const auto found = std::ranges::find_if(values, &Value::builder);
  if (found == values.end()) throw InvalidTree("no operand has a type");
  return *found;
}

void give_one_type(std::span<Value> operands) {
  Builder& b = *first_typed(operands).builder();
  Type type = first_typed(operands).type();
  for (const Value& each : operands) {
    if (each.builder()) type.rows = std::max(type.rows, each.type().rows);
  }
  for (Value& each : operands) {
    if (!each.builder()) each = b.constant(type, each.number());
    if (each.type().rows < type.rows)
      each = b.construct(each.type().with_rows(type.rows), Values(type.rows, each.get()));
  }
}

Value by_kind(const Values& operands, Op for_real, Op for_sint, Op for_uint) {
  const Kind kind = first_typed(operands).type().kind;
  return op(kind == Kind::real ? for_real : kind == Kind::sint ? for_sint : for_uint, operands);
}

bool is_boolean(Value a, Value b) {
  return first_typed(std::array{a, b}).type().kind == Kind::boolean;
}

}  // namespace

Type Value::type() const {
  if (!builder_) throw InvalidTree("a number has no type of its own");
  return builder_->tree()[id_].type;
}

Value Value::get() const {
  if (!builder_ || !builder_->tree()[id_].is_pointer()) return *this;
  return builder_->add({.op = Op::load, .inputs = {id_}});
}

void Value::set(Value value) const {
  value = value.builder_ ? value.get() : builder_->constant(type(), value.number_);
  builder_->add({.op = Op::store, .inputs = {id_, value.id_}});
}

Value Value::operator[](Value index) const {
  const Type whole = type();
  const auto number = static_cast<uint32_t>(index.number_);
  const Storage storage = builder_->tree()[id_].storage;
  if (storage == Storage::none) {
    return index.builder_ ? op(Op::VectorExtractDynamic, {*this, index})
                          : op(Op::CompositeExtract, {*this}, {number});
  }
  index = index.builder_ ? index.get() : builder_->constant(sint(), number);
  return builder_->add({Op::chain, whole.part(number), {id_, index.id_}, {}, storage});
}

Value Value::lanes(std::string_view letters) const {
  std::vector<uint32_t> indices;
  for (const char letter : letters)
    indices.push_back(static_cast<uint32_t>(std::string_view("xyzw").find(letter)));
  const Value whole = get();
  return indices.size() == 1 ? whole[indices[0]] : op(Op::VectorShuffle, {whole, whole}, indices);
}

Value Value::to(Kind kind, int bits) const {
  const Type from = type();
  const Type wanted = from.with_kind(kind).with_bits(bits);
  const auto by = [&](Op conversion) { return builder_->apply(conversion, wanted, {*this}); };
  if (from == wanted) return get();
  if (from.kind == Kind::boolean) return select(*this, builder_->constant(wanted, 1), 0);
  if (kind == Kind::boolean) return *this != 0;
  if (from.kind == Kind::real)
    return by(kind == Kind::real   ? Op::FConvert
              : kind == Kind::sint ? Op::ConvertFToS
                                   : Op::ConvertFToU);
  if (kind == Kind::real) return by(from.kind == Kind::sint ? Op::ConvertSToF : Op::ConvertUToF);
  if (kind != from.kind) return to(from.kind, bits).bits_as(kind);
  return by(kind == Kind::sint ? Op::SConvert : Op::UConvert);
}

Value Value::bits_as(const Type& wanted) const {
  return wanted == type() ? get() : builder_->apply(Op::Bitcast, wanted, {*this});
}

Value op(Op operation, Values operands, std::vector<uint32_t> literals) {
  Builder& b = *first_typed(operands).builder();
  if (signature_of(operation).takes != Signature::Takes::mixed) give_one_type(operands);
  if (operation == Op::Select) give_one_type(std::span(operands).subspan(1));
  if (is_atomic(operation) && !operands[1].builder())
    operands[1] = b.constant(operands[0].type(), operands[1].number());
  return b.apply(operation, {}, operands, std::move(literals));
}

Value select(Value condition, Value yes, Value no) { return op(Op::Select, {condition, yes, no}); }
Value min(Value a, Value b) { return by_kind({a, b}, Op::FMin, Op::SMin, Op::UMin); }
Value max(Value a, Value b) { return by_kind({a, b}, Op::FMax, Op::SMax, Op::UMax); }
Value clamp(Value x, Value least, Value most) {
  return by_kind({x, least, most}, Op::FClamp, Op::SClamp, Op::UClamp);
}
Value abs(Value x) { return by_kind({x}, Op::FAbs, Op::SAbs, Op::SAbs); }

Value join(Values parts) {
  const Value typed = first_typed(parts);
  int rows = 0;
  for (const Value& part : parts) rows += part.builder() ? part.type().rows : 1;
  if (parts.size() == 1) return parts[0].get();
  return typed.builder()->construct(typed.type().with_rows(rows), std::move(parts));
}

Value operator*(Value a, Value b) {
  const Type first = first_typed(std::array{a, b}).type();
  if (first.kind != Kind::real) return op(Op::IMul, {a, b});
  for (Value* each : {&a, &b}) {
    if (!each->builder())
      *each = first_typed(std::array{a, b}).builder()->constant(first.scalar(), each->number());
  }
  const Type left = a.type();
  const Type right = b.type();
  if (left.is_scalar() && !right.is_scalar()) return b * a;
  if (right.is_matrix())
    return op(left.is_matrix() ? Op::MatrixTimesMatrix : Op::VectorTimesMatrix, {a, b});
  if (left.is_matrix())
    return op(right.is_scalar() ? Op::MatrixTimesScalar : Op::MatrixTimesVector, {a, b});
  return op(left == right ? Op::FMul : Op::VectorTimesScalar, {a, b});
}

Value operator+(Value a, Value b) { return by_kind({a, b}, Op::FAdd, Op::IAdd, Op::IAdd); }
Value operator-(Value a, Value b) { return by_kind({a, b}, Op::FSub, Op::ISub, Op::ISub); }
Value operator/(Value a, Value b) { return by_kind({a, b}, Op::FDiv, Op::SDiv, Op::UDiv); }
Value operator%(Value a, Value b) { return by_kind({a, b}, Op::FMod, Op::SMod, Op::UMod); }
Value operator&(Value a, Value b) { return op(Op::BitwiseAnd, {a, b}); }
Value operator|(Value a, Value b) { return op(Op::BitwiseOr, {a, b}); }
Value operator^(Value a, Value b) { return op(Op::BitwiseXor, {a, b}); }
Value operator<<(Value a, Value b) { return op(Op::ShiftLeftLogical, {a, b}); }
Value operator>>(Value a, Value b) {
  return by_kind({a, b}, Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::ShiftRightLogical);
}
Value operator==(Value a, Value b) {
  if (is_boolean(a, b)) return op(Op::LogicalEqual, {a, b});
  return by_kind({a, b}, Op::FOrdEqual, Op::IEqual, Op::IEqual);
}
Value operator!=(Value a, Value b) {
  if (is_boolean(a, b)) return op(Op::LogicalNotEqual, {a, b});
  return by_kind({a, b}, Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual);
}
Value operator<(Value a, Value b) {
  return by_kind({a, b}, Op::FOrdLessThan, Op::SLessThan, Op::ULessThan);
}
Value operator<=(Value a, Value b) {
  return by_kind({a, b}, Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual);
}
Value operator>(Value a, Value b) {
  return by_kind({a, b}, Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan);
}
Value operator>=(Value a, Value b) {
  return by_kind({a, b}, Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual);
}
Value operator&&(Value a, Value b) { return op(Op::LogicalAnd, {a, b}); }
Value operator||(Value a, Value b) { return op(Op::LogicalOr, {a, b}); }
Value operator-(Value x) { return by_kind({x}, Op::FNegate, Op::SNegate, Op::SNegate); }
Value operator~(Value x) { return op(Op::Not, {x}); }
Value operator!(Value x) { return op(Op::LogicalNot, {x}); }

}  // namespace tileproof::tree
