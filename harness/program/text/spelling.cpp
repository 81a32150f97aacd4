#include "program/text/spelling.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/pieces.h"
#include "base/text.h"
#include "program/tree/builder.h"

namespace tileproof::tree {
namespace {

// Each of GLSL's words, with the operations that it stands for.
constexpr std::string_view kGlslWords =
    "- SNegate FNegate ISub FSub;+ IAdd FAdd;/ UDiv SDiv FDiv;% UMod SMod;"
    "* IMul FMul VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector "
    "MatrixTimesMatrix;>> ShiftRightLogical ShiftRightArithmetic;<< ShiftLeftLogical;| BitwiseOr;"
    "^ BitwiseXor;& BitwiseAnd;~ Not;== IEqual FOrdEqual LogicalEqual;"
    "!= INotEqual FUnordNotEqual LogicalNotEqual;> UGreaterThan SGreaterThan FOrdGreaterThan;"
    ">= UGreaterThanEqual SGreaterThanEqual FOrdGreaterThanEqual;"
    "< ULessThan SLessThan FOrdLessThan;<= ULessThanEqual SLessThanEqual FOrdLessThanEqual;"
    "|| LogicalOr;&& LogicalAnd;! LogicalNot;abs SAbs FAbs;sign SSign FSign;min UMin SMin FMin;"
    "max UMax SMax FMax;clamp UClamp SClamp FClamp;mix FMix;mod FMod;any Any;all All;dot Dot;"
    "floor Floor;ceil Ceil;fract Fract;trunc Trunc;round Round;sqrt Sqrt;pow Pow;"
    "texelFetch ImageFetch;texture ImageSampleImplicitLod ImageSampleExplicitLod;"
    "textureSize ImageQuerySize ImageQuerySizeLod;subpassLoad read_attachment read_sample;"
    "imageStore write_image;imageLoad read_image;imageSize image_size";

std::string_view glsl_word_for(Op op) {
  static const auto words = [] {
    std::map<std::string_view, std::string_view> all;
    for (const std::string_view row : pieces_of(kGlslWords, ';')) {
      const std::vector<std::string_view> names = pieces_of(row, ' ');
      for (const std::string_view name : std::span(names).subspan(1)) all[name] = names[0];
    }
    return all;
  }();
  const auto found = words.find(name_of(op));
  return found == words.end() ? name_of(op) : found->second;
}

std::string scalar_text(const Type& type, uint32_t word) {
  const double number = number_of(type, word);
  if (type.kind == Kind::boolean) return word ? "true" : "false";
  if (type.kind == Kind::uint) return word > 0xffff ? text("{:#x}u", word) : text("{}u", word);
  if (type.kind == Kind::sint) return text("{}", static_cast<int>(number));
  if (!std::isfinite(number)) return text("Bitcast<{}>({:#x}u)", spelling_of(type), word);
  const std::string digits = text("{}", static_cast<float>(number));
  return digits + (digits.find_first_of(".e") == digits.npos ? ".0" : "") +
         (type.bits == 16 ? "hf" : "");
}

std::string path_text(Type whole, std::span<const uint32_t> indices) {
  std::string path;
  for (const uint32_t index : indices) {
    path += part_text(whole, index);
    whole = whole.part(index);
  }
  return path;
}

std::string shuffle_text(const Node& node, uint32_t rows, const std::vector<Expression>& operands) {
  std::string letters;
  std::vector<std::string> lanes;
  for (const uint32_t lane : node.literals) {
    letters += "xyzw"[(lane < rows ? lane : lane - rows) % 4];
    lanes.push_back(text("{}.{}", operands[lane >= rows].as_operand(), letters.back()));
  }
  if (std::ranges::max(node.literals) < rows) return operands[0].as_operand() + "." + letters;
  return text("{}({})", spelling_of(node.type), joined(lanes));
}

void name_image_operands(const Node& node, std::vector<std::string>& arguments) {
  size_t at = signature_of(node.op).operands;
  for (const auto& [bit, name] : {std::pair{kBias, "bias"},
                                  {kLod, "lod"},
                                  {kGradient, "dx"},
                                  {kGradient, "dy"},
                                  {kConstantOffset, "offset"},
                                  {kSampleIndex, "sample"}}) {
    if (at < arguments.size() && (node.literals[0] & bit))
      arguments[at++].insert(0, text("{}: ", name));
  }
}

}  // namespace

std::string constant_text(const Type& type, std::span<const uint32_t> words) {
  if (type.is_scalar()) return scalar_text(type, words[0]);
  std::vector<std::string> parts;
  for (uint32_t i = 0; i < type.part_count(); ++i)
    parts.push_back(constant_text(type.part(i), words.subspan(type.scalars_before(i))));
  if (type.is_basic() && !type.is_matrix() && std::ranges::count(parts, parts[0]) == type.rows)
    parts.resize(1);
  return text("{}({})", spelling_of(type), joined(parts));
}

std::string part_text(const Type& whole, uint32_t index) {
  if (whole.kind == Kind::structure) return text(".m{}", index);
  if (whole.is_basic() && !whole.is_matrix() && index < 4) return text(".{}", "xyzw"[index]);
  return text("[{}]", index);
}

std::string qualifiers_of(uint16_t marks) {
  std::string all;
  for (const auto& [mark, word] : {std::pair{kInvariant, "invariant "},
                                   {kPrecise, "precise "},
                                   {kFlat, "flat "},
                                   {kLinear, "noperspective "},
                                   {kCentroid, "centroid "},
                                   {kPerSample, "sample "},
                                   {kRowMajor, "row_major "},
                                   {kRelaxed, "mediump "},
                                   {kUnrolled, "[[unroll]] "},
                                   {kRolled, "[[dont_unroll]] "}}) {
    if (marks & mark) all += word;
  }
  return all;
}

Expression operation_text(const Tree& tree, const Node& node,
                          const std::vector<Expression>& operands) {
  const auto operand = [&](size_t i) { return operands[i].as_operand(); };
  std::vector<std::string> arguments;
  for (const Expression& each : operands) arguments.push_back(each.words);
  std::string word(glsl_word_for(node.op));
  switch (node.op) {
    case Op::Select: return {text("{} ? {} : {}", operand(0), operand(1), operand(2)), true};
    case Op::VectorExtractDynamic: return {text("{}[{}]", operand(0), arguments[1])};
    case Op::VectorShuffle: return {shuffle_text(node, tree[node.inputs[0]].type.rows, operands)};
    case Op::CompositeExtract:
      return {operand(0) + path_text(tree[node.inputs[0]].type, node.literals)};
    case Op::CompositeInsert:
      return {text("{} with {} = {}", operand(1), path_text(node.type, node.literals), operand(0)),
              true};
    case Op::Bitcast: word = text("Bitcast<{}>", spelling_of(node.type)); break;
    default: break;
  }
  if (node.op == Op::CompositeConstruct || is_among(node.op, Op::ConvertFToU, Op::FConvert)) {
    word = spelling_of(node.type);
    const bool is_vector = node.type.is_basic() && !node.type.is_matrix();
    if (is_vector && std::ranges::count(node.inputs, node.inputs[0]) == node.type.rows)
      arguments.resize(1);
  } else if (!std::isalpha(static_cast<uint8_t>(word[0]))) {
    return {
        operands.size() == 1 ? word + operand(0) : text("{} {} {}", operand(0), word, operand(1)),
        true};
  }
  if (is_on_texture(node.op)) name_image_operands(node, arguments);
  return {text("{}({})", word, joined(arguments))};
}

}  // namespace tileproof::tree
