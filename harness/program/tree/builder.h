#pragma once

#include <functional>
#include <map>

#include "program/program.h"
#include "program/tree/tree.h"

// Writes a tree much as one writes a shader:
//
//   Builder b({.outputs = {Scalar::integer}});
//   const Value sum = b.variable(b.constant(uint(4), 0));
//   b.count_to(4, [&](Value i) { sum[i].set(b.material() << i); });
//   b.output(0).set(sum);
//
// Operators go by their operands' kind. Everything here throws InvalidTree on a mistake of types.
namespace tileproof::tree {

class Builder;

// A value, a pointer that is loaded each time that it is used, or a number that takes its type from
// the operands beside it.
class Value {
 public:
  Value() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Value(Number number) : number_(static_cast<double>(number)) {}
  Value(Builder& builder, Id id) : builder_(&builder), id_(id) {}

  Builder* builder() const { return builder_; }
  Id id() const { return id_; }
  double number() const { return number_; }
  Type type() const;

  // What a pointer holds now.
  Value get() const;
  void set(Value value) const;
  Value operator[](Value index) const;
  // Such as "zyx".
  Value lanes(std::string_view letters) const;
  // Converted, with the same rows.
  Value to(Kind kind, int bits = 32) const;
  Value bits_as(const Type& type) const;
  Value bits_as(Kind kind) const { return bits_as(type().with_kind(kind)); }

 private:
  Builder* builder_ = nullptr;
  Id id_ = 0;
  double number_ = 0;
};

using Values = std::vector<Value>;

// A scalar beside vectors is spread over their lanes, where the operation needs that.
Value op(Op operation, Values operands, std::vector<uint32_t> literals = {});
Value select(Value condition, Value yes, Value no);
Value min(Value a, Value b);
Value max(Value a, Value b);
Value clamp(Value x, Value least, Value most);
Value abs(Value x);
// A vector of these lanes.
Value join(Values parts);

// clang-format off
Value operator+(Value a, Value b);  Value operator-(Value a, Value b);
Value operator*(Value a, Value b);  Value operator/(Value a, Value b);
Value operator%(Value a, Value b);  Value operator&(Value a, Value b);
Value operator|(Value a, Value b);  Value operator^(Value a, Value b);
Value operator<<(Value a, Value b); Value operator>>(Value a, Value b);
Value operator==(Value a, Value b); Value operator!=(Value a, Value b);
Value operator<(Value a, Value b);  Value operator<=(Value a, Value b);
Value operator>(Value a, Value b);  Value operator>=(Value a, Value b);
// Both sides are evaluated.
Value operator&&(Value a, Value b); Value operator||(Value a, Value b);
Value operator-(Value x);           Value operator~(Value x);           Value operator!(Value x);
// clang-format on

class Builder {
 public:
  using Body = std::function<void()>;
  using Test = std::function<Value()>;

  struct Parameter {
    Type type;
    Storage storage = Storage::none;
  };

  struct Case {
    std::vector<uint32_t> values;  // None for the default.
    Body body;
    bool falls_through = false;
  };

  // The interface needs its stage, attachments and textures. The rest is filled in as it is used.
  explicit Builder(Interface interface, Manner manner = {});
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  const Interface& interface() const { return interface_; }
  Tree& tree() { return tree_; }
  // Each of these ends the building.
  Tree finish_tree();
  Program finish(Meaning meaning = {});

  // The last number fills the remaining scalars.
  Value constant(const Type& type, const std::vector<double>& numbers);
  Value constant(const Type& type, double number) { return constant(type, std::vector{number}); }
  Value constant_words(const Type& type, std::vector<uint32_t> words);
  // The module holds `usual`, and the pipeline gives it `actual` if there is one.
  Value specialized(const Type& type, double usual, std::optional<double> actual = {});
  Value construct(const Type& type, Values parts);
  // For an operation whose result is given.
  Value apply(Op operation, const Type& result, const Values& operands,
              std::vector<uint32_t> literals = {});

  Value variable(const Type& type, Storage storage = Storage::function);
  Value variable(Value first, Storage storage = Storage::function);
  // In a vertex program, `in` is an attribute.
  Value in(const Type& type, uint32_t location, uint16_t its_marks = 0, uint32_t component = 0);
  Value out(const Type& type, uint32_t location, uint16_t its_marks = 0, uint32_t component = 0);
  Value built_in(BuiltIn which, uint16_t its_marks = 0);
  Value sample_mask_out();
  // The plan's buffer, as a storage or a uniform block of these members.
  Value block(Storage storage, std::vector<Type> members, uint16_t its_marks = 0);
  // Once, before any use: scalars, vectors, and arrays of vec4 or uvec4, which the plan names
  // "name[0]" and so on.
  void declare_constants(const std::vector<std::pair<std::string, Type>>& constants);
  Value pushed(std::string_view name);

  Value texture(int index);
  // Depth follows the last input.
  Value attachment(int index);
  Value read(Value attachment);

  // What the mesh gives either of its stages, and the usual outputs of each.
  Value normal();
  Value material();
  Value position();
  Value pixel();
  Value output(int location);
  void place_vertex(Value position, uint16_t its_marks = 0);

  void when(Value condition, const Body& yes, const Body& no = {}, uint16_t hint = 0);
  // These two evaluate the second only if they must.
  Value both(Value first, const Test& second);
  Value either(Value first, const Test& second);
  // With no test it runs until it is left.
  void loop(const Test& test, const Body& body, const Body& continuation = {}, uint16_t hint = 0);
  void loop_at_least_once(const Body& body, const Test& test, uint16_t hint = 0);
  void count_to(Value end, const std::function<void(Value)>& body, uint16_t hint = 0);
  void choose(Value selector, const std::vector<Case>& cases);
  void leave() { state(Op::leave); }
  void go_on() { state(Op::go_on); }
  void give(const Values& result = {});
  // For those with no operands.
  void state(Op statement);
  void remark(std::string words);

  Value function(const Type& result, const std::vector<Parameter>& parameters,
                 const std::function<void(const Values&)>& body);
  Value call(Value function, Values arguments);

  Value marked(Value value, uint16_t more);

  // For making one tree from another.
  Value add(Node node);
  Value add_global(Node node);
  Value global_once(const Node& node);
  Block collect(const Body& body);

  // kRelaxed and kPrecise, for each node from now on that can take them.
  uint16_t marks = 0;

 private:
  bool is_specialized_operation(const Node& node) const;
  uint16_t marks_for(const Node& node) const;

  Interface interface_;
  Tree tree_;
  Block* block_ = &main_;
  Block main_;
  Type result_;  // Of the function that is being built.
  std::multimap<std::vector<uint32_t>, Id> globals_by_literals_;
  std::vector<std::pair<std::string, Type>> constants_;
  uint32_t specialized_ = 0;
};

// The bits of a number in a scalar type.
uint32_t word_of(const Type& scalar, double number);
double number_of(const Type& scalar, uint32_t word);

// The meaning of a program that the reference interprets.
inline constexpr std::string_view kGeneratedMeaning = "generated";

// With a module for each way of reading that it needs.
Program program_of(Tree tree, Interface interface, Meaning meaning = {});

}  // namespace tileproof::tree
