#include "program/tree/builder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "program/meanings.h"
#include "program/tree/emit.h"

namespace tileproof::tree {
namespace {

constexpr Channel kHalf{Numeric::sfloat, 0, 16};

Type texel_of(Scalar scalar) { return scalar == Scalar::integer ? uint(4) : real(4); }

// What a 16-bit unit would make of these is nothing that a shader could want.
bool needs_all_bits(Op op) {
  return is_among(op, Op::IAddCarry, Op::SMulExtended) ||
         is_among(op, Op::BitReverse, Op::BitFieldUExtract) ||
         is_among(op, Op::FindILsb, Op::FindUMsb) || is_among(op, Op::Ldexp, Op::FrexpStruct) ||
         is_among(op, Op::PackSnorm4x8, Op::UnpackHalf2x16) || op == Op::Bitcast ||
         op == Op::QuantizeToF16 || is_atomic(op);
}

// Those that OpSpecConstantOp takes in a shader.
bool can_be_specialized(Op op) {
  return is_among(op, Op::SNegate, Op::SMod) || is_among(op, Op::ShiftRightLogical, Op::Not) ||
         is_among(op, Op::IEqual, Op::LogicalNot) || op == Op::Select ||
         is_among(op, Op::VectorShuffle, Op::CompositeInsert);
}

}  // namespace

uint32_t word_of(const Type& scalar, double number) {
  if (scalar.kind == Kind::boolean) return number != 0;
  if (scalar.kind != Kind::real) return static_cast<int64_t>(number) & all_ones(scalar.bits);
  if (scalar.bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(number));
  if (std::isnan(number)) return 0x7e00;
  return kHalf.encode(std::abs(number)) | (std::signbit(number) ? 0x8000 : 0);
}

double number_of(const Type& scalar, uint32_t word) {
  const bool is_short = scalar.bits == 16;
  if (scalar.kind == Kind::real) return is_short ? kHalf.decode(word) : std::bit_cast<float>(word);
  if (scalar.kind != Kind::sint) return word;
  return is_short ? static_cast<int16_t>(word) : static_cast<int32_t>(word);
}

Builder::Builder(Interface interface, Manner manner)
    : interface_(std::move(interface)), tree_{manner} {}

uint16_t Builder::marks_for(const Node& node) const {
  const Type& type = node.type;
  const bool can_relax = type.is_basic() && type.kind != Kind::boolean && type.bits == 32 &&
                         !needs_all_bits(node.op) && node.op != Op::chain;
  const bool is_arithmetic =
      is_among(node.op, Op::FNegate, Op::FMod) || is_among(node.op, Op::Dot, Op::OuterProduct);
  return marks & ((can_relax ? kRelaxed : 0) | (is_arithmetic ? kPrecise : 0));
}

bool Builder::is_specialized_operation(const Node& node) const {
  if (specialized_ == 0 || !can_be_specialized(node.op)) return false;
  const auto is_global = [&](Id id) { return std::ranges::count(tree_.globals, id) > 0; };
  return std::ranges::all_of(node.inputs, is_global) &&
         std::ranges::any_of(node.inputs, [&](Id id) { return tree_[id].op != Op::constant; }) &&
         (node.op != Op::Select || tree_[node.inputs[0]].type.rows == node.type.rows);
}

Value Builder::add(Node node) {
  node.type = result_of(tree_, node);
  if (is_specialized_operation(node)) return add_global(std::move(node));
  node.marks |= marks_for(node);
  tree_.nodes.push_back(std::move(node));
  return {*this, block_->emplace_back(static_cast<Id>(tree_.nodes.size() - 1))};
}

Value Builder::add_global(Node node) {
  tree_.nodes.push_back(std::move(node));
  return {*this, tree_.globals.emplace_back(static_cast<Id>(tree_.nodes.size() - 1))};
}

Value Builder::global_once(const Node& node) {
  const auto [first, end] = globals_by_literals_.equal_range(node.literals);
  for (auto each = first; each != end; ++each) {
    if (tree_[each->second] == node) return {*this, each->second};
  }
  const Value added = add_global(node);
  globals_by_literals_.emplace(node.literals, added.id());
  return added;
}

Value Builder::marked(Value value, uint16_t more) {
  tree_.nodes[value.id()].marks |= more;
  return value;
}

Value Builder::constant(const Type& type, const std::vector<double>& numbers) {
  std::vector<uint32_t> words;
  for (const Type& scalar : scalars_of(type))
    words.push_back(word_of(scalar, numbers[std::min(words.size(), numbers.size() - 1)]));
  return constant_words(type, std::move(words));
}

Value Builder::constant_words(const Type& type, std::vector<uint32_t> words) {
  return global_once({Op::constant, type, {}, std::move(words)});
}

Value Builder::specialized(const Type& type, double usual, std::optional<double> actual) {
  // With gaps, so that an ID is not also a place in the list.
  const uint32_t id = 3 * specialized_++;
  if (actual) interface_.specialization.push_back({id, word_of(type, *actual)});
  return add_global({Op::specialized, type, {}, {id, word_of(type, usual)}});
}

Value Builder::construct(const Type& type, Values parts) {
  std::vector<uint32_t> words;
  bool are_constant = true;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].builder()) parts[i] = constant(type.part(i), parts[i].number());
    const Node& part = tree_[parts[i].id()];
    are_constant &= part.op == Op::constant;
    words.insert(words.end(), part.literals.begin(), part.literals.end());
  }
  return are_constant ? constant_words(type, words) : apply(Op::CompositeConstruct, type, parts);
}

Value Builder::apply(Op operation, const Type& result, const Values& operands,
                     std::vector<uint32_t> literals) {
  Node node{operation, result, {}, std::move(literals)};
  for (const Value& each : operands) {
    const bool is_first = node.inputs.empty();
    const bool stays_pointer =
        operation == Op::Modf || operation == Op::Frexp
            ? !is_first
            : is_first && (is_atomic(operation) || is_interpolation(operation) ||
                           operation == Op::array_length);
    const Value typed = each.builder() ? each : constant(sint(), each.number());
    node.inputs.push_back((stays_pointer ? typed : typed.get()).id());
  }
  return add(std::move(node));
}

Value Builder::variable(const Type& type, Storage storage) {
  Node node{Op::variable, type, {}, {0, 0}, storage};
  node.marks = marks_for(node);
  return storage == Storage::function ? add(node) : add_global(node);
}

Value Builder::variable(Value first, Storage storage) {
  first = first.get();
  const Value made = variable(first.type(), storage);
  const bool has_initializer =
      tree_[first.id()].op == Op::constant && (storage == Storage::own || !first.type().is_basic());
  if (has_initializer) {
    tree_.nodes[made.id()].inputs = {first.id()};
  } else {
    made.set(first);
  }
  return made;
}

Value Builder::in(const Type& type, uint32_t location, uint16_t its_marks, uint32_t component) {
  return global_once({Op::variable, type, {}, {location, component}, Storage::input, its_marks});
}

Value Builder::out(const Type& type, uint32_t location, uint16_t its_marks, uint32_t component) {
  return global_once({Op::variable, type, {}, {location, component}, Storage::output, its_marks});
}

Value Builder::built_in(BuiltIn which, uint16_t its_marks) {
  const bool is_output = which == BuiltIn::Position || which == BuiltIn::FragDepth;
  return global_once({Op::built_in,
                      type_of(which),
                      {},
                      {static_cast<uint32_t>(which)},
                      is_output ? Storage::output : Storage::input,
                      its_marks});
}

Value Builder::sample_mask_out() {
  return global_once({Op::built_in,
                      type_of(BuiltIn::SampleMask),
                      {},
                      {static_cast<uint32_t>(BuiltIn::SampleMask)},
                      Storage::output})[0];
}

Value Builder::block(Storage storage, std::vector<Type> members, uint16_t its_marks) {
  if (storage != Storage::pushed && interface_.buffer == BufferUse::none)
    interface_.buffer = BufferUse::read;
  interface_.uniforms |= storage == Storage::uniform;
  return global_once({Op::variable, structure(std::move(members)), {}, {0, 0}, storage, its_marks});
}

void Builder::declare_constants(const std::vector<std::pair<std::string, Type>>& constants) {
  constants_ = constants;
  std::vector<Type> members{matrix(4, 4)};
  for (const auto& [name, type] : constants) {
    members.push_back(type);
    const auto offset = static_cast<int>(BlockLayout{true}.offsets_in(structure(members)).back());
    const Type each = type.is_basic() ? type : type.part(0);
    for (int i = 0; i < std::max<int>(type.length, 1); ++i) {
      interface_.constants.push_back({type.is_basic() ? name : text("{}[{}]", name, i),
                                      each.kind == Kind::real ? Scalar::real : Scalar::integer,
                                      each.rows, offset + 16 * i});
    }
  }
}

Value Builder::pushed(std::string_view name) {
  std::vector<Type> members{matrix(4, 4)};
  size_t index = 0;
  for (const auto& [own_name, type] : constants_) {
    if (own_name == name) index = members.size();
    members.push_back(type);
  }
  if (index == 0 && name != "transform") throw InvalidTree(text("there is no constant {}", name));
  return block(Storage::pushed, members)[static_cast<double>(index)];
}

Value Builder::texture(int index) {
  const Type type{.kind = Kind::texture, .members = {texel_of(interface_.textures.at(index))}};
  return global_once({Op::image, type, {}, {static_cast<uint32_t>(index)}});
}

Value Builder::attachment(int index) {
  const bool is_depth = index == std::ssize(interface_.inputs);
  const Type type{.kind = Kind::attachment,
                  .members = {is_depth ? real() : texel_of(interface_.inputs.at(index))}};
  return global_once({Op::image, type, {}, {static_cast<uint32_t>(index)}});
}

Value Builder::read(Value image) {
  return apply(Op::read_attachment, image.type().part(0), {image});
}

Value Builder::position() { return in(real(3), 0); }

Value Builder::normal() { return in(real(3), interface_.stage == ShaderStage::vertex ? 1 : 0); }

Value Builder::material() {
  return interface_.stage == ShaderStage::vertex ? in(uint(), 2) : in(uint(), 1, kFlat);
}

Value Builder::pixel() { return built_in(BuiltIn::FragCoord).lanes("xy").to(Kind::uint); }

Value Builder::output(int location) {
  return out(texel_of(interface_.outputs.at(location)), location);
}

void Builder::place_vertex(Value where, uint16_t its_marks) {
  const Value place = where.type().rows == 4 ? where : join({where, 1});
  built_in(BuiltIn::Position, its_marks).set(pushed("transform") * place);
}

Block Builder::collect(const Body& body) {
  Block own;
  Block* outer = std::exchange(block_, &own);
  if (body) body();
  block_ = outer;
  return own;
}

void Builder::when(Value condition, const Body& yes, const Body& no, uint16_t hint) {
  add({.op = Op::branch,
       .inputs = {condition.get().id()},
       .marks = hint,
       .blocks = {collect(yes), collect(no)}});
}

Value Builder::both(Value first, const Test& second) {
  const Value result = variable(first);
  when(result, [&] { result.set(second()); });
  return result.get();
}

Value Builder::either(Value first, const Test& second) {
  const Value result = variable(first);
  when(!result, [&] { result.set(second()); });
  return result.get();
}

void Builder::loop(const Test& test, const Body& body, const Body& continuation, uint16_t hint) {
  const auto tested = [&] {
    if (test) when(test(), {}, [&] { leave(); });
    body();
  };
  add({.op = Op::loop, .marks = hint, .blocks = {collect(tested), collect(continuation)}});
}

void Builder::loop_at_least_once(const Body& body, const Test& test, uint16_t hint) {
  Node node{.op = Op::loop, .marks = hint, .blocks = {collect(body)}};
  node.blocks.push_back(collect([&] { node.inputs = {test().get().id()}; }));
  add(std::move(node));
}

void Builder::count_to(Value end, const std::function<void(Value)>& body, uint16_t hint) {
  const Value counter = variable(constant(end.builder() ? end.type() : uint(), 0));
  loop([&] { return counter < end; }, [&] { body(counter.get()); },
       [&] { counter.set(counter + 1); }, hint);
}

void Builder::choose(Value selector, const std::vector<Case>& cases) {
  Node node{.op = Op::choice, .inputs = {selector.get().id()}, .literals = {kNoBlock}};
  for (const Case& each : cases) {
    const auto index = static_cast<uint32_t>(node.blocks.size());
    if (each.values.empty()) node.literals[0] = index;
    for (const uint32_t value : each.values)
      node.literals.insert(node.literals.end(), {value, index});
    node.blocks.push_back(collect([&] {
      each.body();
      if (!each.falls_through) leave();
    }));
  }
  add(std::move(node));
}

void Builder::give(const Values& result) {
  Node node{Op::give};
  for (const Value& each : result)
    node.inputs = {(each.builder() ? each.get() : constant(result_, each.number())).id()};
  add(std::move(node));
}

void Builder::state(Op statement) { add({statement}); }

void Builder::remark(std::string words) { add({.op = Op::remark, .words = std::move(words)}); }

Value Builder::function(const Type& result, const std::vector<Parameter>& parameters,
                        const std::function<void(const Values&)>& body) {
  Node node{Op::function, result};
  Type outer = std::exchange(result_, result);
  node.blocks = {collect([&] {
    Values given;
    for (const auto& [type, storage] : parameters) {
      given.push_back(add({.op = Op::parameter, .type = type, .storage = storage}));
      node.inputs.push_back(given.back().id());
    }
    body(given);
  })};
  result_ = std::move(outer);
  return add_global(std::move(node));
}

Value Builder::call(Value callee, Values arguments) {
  Node node{Op::call, callee.type(), {callee.id()}};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Node parameter = tree_[tree_[callee.id()].inputs.at(i)];
    if (!arguments[i].builder()) arguments[i] = constant(parameter.type, arguments[i].number());
    node.inputs.push_back((parameter.is_pointer() ? arguments[i] : arguments[i].get()).id());
  }
  return add(std::move(node));
}

Tree Builder::finish_tree() {
  add_global({.op = Op::function, .blocks = {std::move(main_)}});
  check(tree_);
  return std::move(tree_);
}

Program Builder::finish(Meaning meaning) {
  return program_of(finish_tree(), interface_, std::move(meaning));
}

Program program_of(Tree tree, Interface interface, Meaning meaning) {
  for (uint32_t i = 0; tree.specializes_group_size && i < 3; ++i) {
    const Specialization side{kGroupSizeId + i, tree.group_size[i]};
    if (!std::ranges::count(interface.specialization, side))
      interface.specialization.push_back(side);
  }
  std::vector<Module> modules;
  if (!interface.reads_attachments()) modules.push_back({{}, emit(tree, interface, Read::texture)});
  for (const Read read : every<Read>()) {
    if (interface.reads_attachments()) modules.push_back({read, emit(tree, interface, read)});
  }
  if (meaning.name.empty()) {
    meaning.name = kGeneratedMeaning;
    if (tree.may_discard()) meaning.effect = Effect::alpha_test;
    if (tree.find(BuiltIn::FragDepth, Storage::output)) meaning.effect = Effect::depth_output;
    const Node* position = tree.find(BuiltIn::Position, Storage::output);
    if (position && (position->marks & kInvariant)) meaning.style = kInvariantStyle;
    if (tree.tests_early) meaning.effect = Effect::early_discard;
    meaning.tree = SharedTree(std::move(tree));
  }
  return {std::move(meaning), std::move(interface), std::move(modules)};
}

}  // namespace tileproof::tree
