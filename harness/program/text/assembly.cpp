#include "program/text/assembly.h"

#include <bit>
#include <cmath>
#include <map>
#include <spirv/unified1/spirv.hpp11>

#include "base/bytes.h"
#include "base/embedded.h"
#include "base/pieces.h"
#include "base/text.h"
#include "plan/format.h"
#include "program/module_words.h"

namespace tileproof {
namespace {

struct GrammarWord {
  std::string_view word;
  std::vector<std::string_view> operands;
};

// tools/registry/spirv_grammar.py describes the table.
const GrammarWord* grammar_word(std::string_view kind, uint32_t value) {
  static const auto grammar = [] {
    std::map<std::pair<std::string_view, uint32_t>, GrammarWord> all;
    for (const std::string_view line :
         pieces_of(as_text(embedded_file("spirv_grammar.table")), '\n')) {
      const std::vector<std::string_view> row = pieces_of(line, ' ');
      all.try_emplace({row[0], std::stoul(std::string(row[1]))},
                      GrammarWord{row[2], {row.begin() + 3, row.end()}});
    }
    return all;
  }();
  const auto found = grammar.find({kind, value});
  return found == grammar.end() ? nullptr : &found->second;
}

// The assembler spells what is not finite with an exponent just beyond the largest.
std::string float_literal(uint32_t word, uint32_t bits) {
  const int fraction_bits = bits == 16 ? 10 : 23;
  const double value =
      bits == 16 ? Channel{Numeric::sfloat, 0, 16}.decode(word) : std::bit_cast<float>(word);
  const char* sign = word >> (bits - 1) ? "-" : "";
  if (!std::isfinite(value)) {
    return text("{}0x1.{:06x}p+{}", sign, (word & all_ones(fraction_bits)) << (24 - fraction_bits),
                bits == 16 ? 16 : 128);
  }
  if (value != 0 && std::abs(value) < 1e-30) return text("{:a}", value);
  return text("{}{}", sign, static_cast<float>(std::abs(value)));
}

class Disassembler {
 public:
  std::string line_of(std::span<const uint32_t> instruction) {
    const uint32_t opcode = instruction[0] & 0xffff;
    whole_ = instruction;
    rest_ = instruction.subspan(1);
    result_.reset();
    const GrammarWord* known = grammar_word("Op", opcode);
    line_ = known ? std::string(known->word) : text("!{}", instruction[0]);
    if (known) add_operands(known->operands);
    while (!rest_.empty()) line_ += text(" !{}", take());
    if (!result_) return text("{:8}{}\n", "", line_);
    if (is(spv::Op::OpTypeInt) || is(spv::Op::OpTypeFloat)) {
      numbers_[*result_] = {is(spv::Op::OpTypeFloat), word_at(3) != 0, word_at(2)};
    } else if (is(spv::Op::OpExtInstImport)) {
      sets_[*result_] = last_string_;
    } else if (word_at(2) == *result_ && numbers_.contains(word_at(1))) {
      numbers_[*result_] = numbers_[word_at(1)];
    }
    return text("{:>5} = {}\n", text("%{}", *result_), line_);
  }

 private:
  struct Number {
    bool is_float = false;
    bool is_signed = false;
    uint32_t bits = 32;
  };

  bool is(spv::Op op) const { return (whole_[0] & 0xffff) == static_cast<uint32_t>(op); }
  uint32_t word_at(size_t place) const { return place < whole_.size() ? whole_[place] : 0; }

  uint32_t take() {
    const uint32_t word = rest_[0];
    rest_ = rest_.subspan(1);
    return word;
  }

  void add_operands(std::span<const std::string_view> kinds) {
    for (std::string_view kind : kinds) {
      const bool repeats = kind.ends_with('*');
      kind.remove_suffix(repeats);
      do {
        for (const std::string_view part : pieces_of(kind, '+')) {
          if (!rest_.empty()) add_operand(part);
        }
      } while (repeats && !rest_.empty());
    }
  }

  void add_string() {
    const std::string_view all = as_text(bytes_of(rest_));
    last_string_ = all.substr(0, all.find('\0'));
    rest_ = rest_.subspan(std::min(rest_.size(), last_string_.size() / 4 + 1));
    line_ += " \"";
    for (const char letter : last_string_) {
      if (letter == '"' || letter == '\\') line_ += '\\';
      line_ += letter;
    }
    line_ += '"';
  }

  // In the type that the instruction's first operand is, or has.
  void add_number() {
    const Number number = numbers_[word_at(1)];
    const uint32_t word = take();
    if (number.is_float && (number.bits == 16 || number.bits == 32)) {
      line_ += " " + float_literal(word, number.bits);
    } else if (number.bits > 32) {
      line_ += text(" !{}", word);
    } else {
      line_ += text(" {}", number.is_signed ? int64_t{static_cast<int32_t>(word)} : int64_t{word});
    }
  }

  void add_enumerants(std::string_view kind, uint32_t value) {
    std::vector<uint32_t> parts;
    for (uint32_t left = value; kind.ends_with('|') && left; left &= left - 1)
      parts.push_back(left & (~left + 1));
    if (parts.empty()) parts = {value};
    std::vector<std::string_view> words;
    std::vector<std::string_view> operands;
    for (const uint32_t part : parts) {
      const GrammarWord* known = grammar_word(kind, part);
      if (!known) {
        line_ += text(" !{}", value);
        return;
      }
      words.push_back(known->word);
      operands.insert(operands.end(), known->operands.begin(), known->operands.end());
    }
    line_ += " " + joined(words, "|");
    add_operands(operands);
  }

  void add_operand(std::string_view kind) {
    if (kind == "String") return add_string();
    if (kind == "ContextDependentNumber" || (kind == "Integer" && is(spv::Op::OpSwitch)))
      return add_number();
    const uint32_t word = take();
    if (kind == "IdResult") {
      result_ = word;
    } else if (kind == "Id" || kind == "Integer") {
      line_ += text(" {}{}", kind == "Id" ? "%" : "", word);
    } else if (kind == "ExtInstInteger") {
      const GrammarWord* known = grammar_word(sets_[word_at(3)], word);
      line_ += known ? text(" {}", known->word) : text(" {}", word);
    } else if (const GrammarWord* inner =
                   kind == "SpecConstantOpInteger" ? grammar_word("Op", word) : nullptr;
               inner && inner->operands.size() > 2) {
      line_ += text(" {}", inner->word.substr(2));
      add_operands(std::span(inner->operands).subspan(2));
    } else {
      add_enumerants(kind, word);
    }
  }

  std::span<const uint32_t> whole_;
  std::span<const uint32_t> rest_;
  std::string line_;
  std::optional<uint32_t> result_;
  std::string_view last_string_;
  std::map<uint32_t, Number> numbers_;  // Of each scalar type, and each value of one.
  std::map<uint32_t, std::string_view> sets_;
};

}  // namespace

std::string assembly_of(std::span<const uint32_t> module) {
  std::string all = text("; SPIR-V\n; Version: 1.{}\n", (module[1] >> 8) & 0xff);
  Disassembler disassembler;
  for (const auto instruction : InstructionsOf(module)) all += disassembler.line_of(instruction);
  return all;
}

}  // namespace tileproof
