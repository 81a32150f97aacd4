#include "program/text/source.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "program/probes.h"
#include "program/text/spelling.h"

namespace tileproof::tree {
namespace {

constexpr size_t kLongestFolded = 64;
constexpr uint16_t kValueMarks = kRelaxed | kPrecise;

std::string_view name_of_built_in(uint32_t number) {
#define TILEPROOF_BUILT_IN(name) #name,
  static constexpr std::string_view kNames[]{TILEPROOF_BUILT_INS(TILEPROOF_BUILT_IN)};
#undef TILEPROOF_BUILT_IN
  return kNames[number];
}

class SourceWriter {
 public:
  SourceWriter(const Tree& tree, const Interface& interface)
      : tree_(tree), interface_(interface), uses_(tree.nodes.size()), values_(tree.nodes.size()) {
    for (const Node& node : tree.nodes) {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        // An index is read where the pointer is made, which may be long before it is used.
        const bool is_index = node.op == Op::chain && i == 1;
        const bool is_repeated = node.op == Op::VectorShuffle && node.inputs[0] != node.inputs[1];
        if (node.op != Op::VectorShuffle || i == 0 || is_repeated)
          uses_[node.inputs[i]] += is_index || is_repeated ? 2 : 1;
      }
    }
  }

  std::string run() {
    write_modes();
    for (const Id id : tree_.globals) write(id);
    return std::move(out_);
  }

 private:
  void line(const std::string& words) { out_ += text("{:{}}{}\n", "", 2 * depth_, words); }

  void write_modes() {
    const auto [x, y, z] = tree_.group_size;
    if (tree_.manner.control != FloatControl::none) {
      line(text("// Float controls: {}, for {} bits.", name_of(tree_.manner.control),
                tree_.manner.controlled_bits));
    }
    if (tree_.tests_early) line("layout(early_fragment_tests) in;");
    if (interface_.stage == ShaderStage::compute)
      line(text("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;", x, y, z));
  }

  Expression take(Id id) {
    std::erase(folded_, id);
    return values_[id];
  }

  // Gives the node a name, and returns its declaration.
  std::string declare(Id id, std::string_view stem, bool is_numbered = true) {
    const Node& node = tree_[id];
    values_[id] = {is_numbered ? text("{}{}", stem, counts_[stem]++) : std::string(stem)};
    return text("{}{} {}", qualifiers_of(node.marks), spelling_of(node.type), values_[id].words);
  }

  void name_value(Id id) {
    const std::string value = take(id).words;
    line(text("{} = {};", declare(id, "t"), value));
  }

  // What waits to be folded was computed before the statement, and may depend on what that changes.
  void name_the_waiting() {
    while (!folded_.empty()) name_value(folded_.front());
  }

  void statement(const std::string& words) {
    name_the_waiting();
    line(words);
  }

  void write_block(const Block& block) {
    ++depth_;
    for (const Id id : block) write(id);
    name_the_waiting();
    --depth_;
  }

  std::string member_name(const Node& block, uint32_t index) const {
    if (block.storage == Storage::pushed && block.op == Op::variable) {
      const uint32_t offset = block.layout().offsets_in(block.type)[index];
      if (offset == 0 && block.type.part(0).is_matrix()) return ".transform";
      for (const Constant& constant : interface_.constants) {
        if (std::cmp_equal(constant.offset, offset))
          return "." + constant.name.substr(0, constant.name.find('['));
      }
    }
    return part_text(block.type, index);
  }

  void write_interface_block(Id id) {
    const Node& node = tree_[id];
    std::string members;
    for (uint32_t i = 0; i < node.type.part_count(); ++i)
      members += text("{} {}; ", spelling_of(node.type.part(i)), member_name(node, i).substr(1));
    const bool is_pushed = node.storage == Storage::pushed;
    const bool is_buffer = node.storage == Storage::buffer;
    const std::string_view stem = is_pushed ? "pushed" : is_buffer ? "storage" : "uniforms";
    values_[id] = {counts_[stem]++ ? text("{}{}", stem, counts_[stem]) : std::string(stem)};
    line(text("layout({}) {}{} {{ {}}} {};",
              is_pushed ? "push_constant" : text("binding = {}", is_buffer ? 0 : kUniformBinding),
              qualifiers_of(node.marks), is_buffer ? "buffer" : "uniform", members,
              values_[id].words));
  }

  void write_variable(Id id) {
    const Node& node = tree_[id];
    if (node.is_block()) return write_interface_block(id);
    if (node.storage == Storage::input || node.storage == Storage::output) {
      const std::string_view way = node.storage == Storage::input ? "in" : "out";
      const uint32_t component = node.literals[1];
      const std::string name =
          text("{}{}{}", way, node.literals[0], component ? text("_{}", component) : "");
      return line(text("layout(location = {}{}) {} {};", node.literals[0],
                       component ? text(", component = {}", component) : "", way,
                       declare(id, name, false)));
    }
    line(text("{}{}{};", node.storage == Storage::workgroup ? "shared " : "", declare(id, "v"),
              node.inputs.empty() ? "" : " = " + take(node.inputs[0]).words));
  }

  void write_specialized(Id id) {
    const Node& node = tree_[id];
    const auto given =
        std::ranges::find(interface_.specialization, node.literals[0], &Specialization::id);
    line(text("layout(constant_id = {}) const {} = {};{}", node.literals[0], declare(id, "special"),
              constant_text(node.type, {&node.literals[1], 1}),
              given == interface_.specialization.end()
                  ? ""
                  : "  // The pipeline gives " + constant_text(node.type, {&given->word, 1})));
  }

  void write_function(Id id) {
    const Node& node = tree_[id];
    std::vector<std::string> parameters;
    for (const Id input : node.inputs)
      parameters.push_back((tree_[input].is_pointer() ? "inout " : "") + declare(input, "p"));
    values_[id] = {id == tree_.globals.back() ? "main" : text("f{}", counts_["f"]++)};
    statement(text("{} {}({}) {{",
                   node.type.kind == Kind::nothing ? "void" : spelling_of(node.type),
                   values_[id].words, joined(parameters)));
    write_block(node.blocks[0]);
    line("}");
  }

  void write_branch(const Node& node) {
    const Expression condition = take(node.inputs[0]);
    const bool is_inverted = node.blocks[0].empty();
    statement(text("{}if ({}) {{", qualifiers_of(node.marks),
                   is_inverted ? "!" + condition.as_operand() : condition.words));
    write_block(node.blocks[is_inverted]);
    if (!is_inverted && !node.blocks[1].empty()) {
      line("} else {");
      write_block(node.blocks[1]);
    }
    line("}");
  }

  void write_loop(const Node& node) {
    statement(qualifiers_of(node.marks) + "do {");
    write_block(node.blocks[0]);
    if (!node.blocks[1].empty()) {
      line("continuing:");
      write_block(node.blocks[1]);
    }
    line(text("}} while ({});", node.inputs.empty() ? "true" : take(node.inputs[0]).words));
  }

  void write_choice(const Node& node) {
    const Type& selector = tree_[node.inputs[0]].type;
    statement(text("switch ({}) {{", take(node.inputs[0]).words));
    const auto write_labels = [&](size_t block) {
      for (size_t i = 1; i + 1 < node.literals.size(); i += 2) {
        if (node.literals[i + 1] == block)
          line(text("case {}:", constant_text(selector, {&node.literals[i], 1})));
      }
      if (node.literals[0] == block) line("default:");
    };
    for (size_t i = 0; i < node.blocks.size(); ++i) {
      write_labels(i);
      write_block(node.blocks[i]);
    }
    write_labels(kNoBlock);
    line("}");
  }

  void write_chain(Id id) {
    const Node& node = tree_[id];
    const Node& index = tree_[node.inputs[1]];
    values_[id] = {values_[node.inputs[0]].words +
                   (index.op == Op::constant ? member_name(tree_[node.inputs[0]], index.literals[0])
                                             : text("[{}]", take(node.inputs[1]).words))};
  }

  void write_value(Id id) {
    const Node& node = tree_[id];
    std::vector<Expression> operands;
    for (const Id input : node.inputs) {
      // Only a declaration can show that it has another precision than its user.
      if ((tree_[input].marks & ~node.marks & kValueMarks) && std::ranges::count(folded_, input))
        name_value(input);
      operands.push_back(take(input));
    }
    if (node.op == Op::load) {
      values_[id] = operands[0];
      const Storage storage = tree_[node.inputs[0]].storage;
      if (storage == Storage::input || storage == Storage::uniform || storage == Storage::pushed)
        return;
    } else if (node.op == Op::call) {
      std::vector<std::string> arguments;
      for (const Expression& each : std::span(operands).subspan(1)) arguments.push_back(each.words);
      values_[id] = {text("{}({})", operands[0].words, joined(arguments))};
    } else {
      values_[id] = operation_text(tree_, node, operands);
    }
    if (node.type.kind == Kind::nothing) return statement(values_[id].words + ";");
    const bool has_effect =
        node.op == Op::call || is_atomic(node.op) || node.op == Op::Modf || node.op == Op::Frexp;
    if (has_effect) name_the_waiting();
    if (has_effect || uses_[id] != 1 || values_[id].words.size() > kLongestFolded)
      return name_value(id);
    folded_.push_back(id);
  }

  void write(Id id) {
    const Node& node = tree_[id];
    switch (node.op) {
      case Op::constant:
        values_[id] = {constant_text(node.type, node.literals)};
        if (values_[id].words.size() > kLongestFolded) name_value(id);
        return;
      case Op::built_in:
        values_[id] = {text("gl_{}", name_of_built_in(node.literals[0]))};
        if (node.marks & kInvariant) line(text("invariant {};", values_[id].words));
        return;
      case Op::image:
        values_[id] = {text("{}{}", name_of(node.type.kind), node.literals[0])};
        return;
      case Op::parameter: return;
      case Op::specialized: return write_specialized(id);
      case Op::variable: return write_variable(id);
      case Op::function: return write_function(id);
      case Op::chain: return write_chain(id);
      case Op::branch: return write_branch(node);
      case Op::loop: return write_loop(node);
      case Op::choice: return write_choice(node);
      case Op::store:
        return statement(text("{} = {};", take(node.inputs[0]).words, take(node.inputs[1]).words));
      case Op::give:
        return statement(node.inputs.empty() ? "return;"
                                             : text("return {};", take(node.inputs[0]).words));
      case Op::leave: return statement("break;");
      case Op::go_on: return statement("continue;");
      case Op::kill: return statement("discard;");
      case Op::terminate: return statement("terminateInvocation;");
      case Op::demote: return statement("demote;");
      case Op::barrier: return statement("barrier();");
      case Op::remark: return line("// " + node.words.substr(0, node.words.find_first_of("\r\n")));
      default: return write_value(id);
    }
  }

  const Tree& tree_;
  const Interface& interface_;
  std::vector<int> uses_;
  std::vector<Expression> values_;
  std::vector<Id> folded_;  // Those that wait for their one use.
  std::map<std::string_view, int> counts_;
  int depth_ = 0;
  std::string out_;
};

}  // namespace
}  // namespace tileproof::tree

namespace tileproof {

std::string source_of(const Program& program) {
  const bool has_tree = static_cast<bool>(program.meaning().tree);
  if (!has_tree && !is_probe(program.meaning())) return "";
  const Program shown = has_tree ? program : interpreted_probe(program);
  return tree::SourceWriter(*shown.meaning().tree, shown.interface()).run();
}

}  // namespace tileproof
