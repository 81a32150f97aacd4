#include "gpu/spirv_edits.h"

#include <algorithm>
#include <list>

#include "program/module_words.h"

namespace tileproof::gpu {
namespace {

// From the SPIR-V specification.
enum Opcode : uint16_t {
  kEntryPoint = 15,
  kCapability = 17,
  kTypeVoid = 19,
  kTypeInt = 21,
  kTypeVector = 23,
  kTypeImage = 25,
  kTypePointer = 32,
  kTypeFunction = 33,
  kFunction = 54,
  kVariable = 59,
  kLoad = 61,
  kDecorate = 71,
  kCompositeConstruct = 80,
  kImageFetch = 95
};
enum StorageClass : uint8_t { kInput = 1, kUniform = 2, kPushConstant = 9, kStorageBuffer = 12 };
enum Decoration : uint8_t {
  kBlock = 2,
  kBufferBlock = 3,
  kBuiltIn = 11,
  kFlat = 14,
  kNonWritable = 24,
  kBinding = 33,
  kDescriptorSet = 34
};
constexpr uint32_t kMultiViewCapability = 4439;
constexpr uint32_t kViewIndex = 4440;

struct Instruction {
  uint16_t opcode;
  std::vector<uint32_t> operands;

  // Too few operands match nothing, so a damaged module is the driver's to refuse.
  bool is(Opcode wanted, size_t least_operands) const {
    return opcode == wanted && operands.size() >= least_operands;
  }
};

class EditedModule {
 public:
  explicit EditedModule(std::span<const uint32_t> spirv)
      : header_(spirv.begin(), spirv.begin() + kSpirvHeaderWords) {
    for (const auto each : InstructionsOf(spirv))
      code.push_back({static_cast<uint16_t>(each[0]), {each.begin() + 1, each.end()}});
  }

  uint32_t minor_version() const { return header_[1] >> 8 & 0xff; }
  void raise_minor_version(uint32_t least) {
    header_[1] = std::max(header_[1], 1 << 16 | least << 8);
  }
  uint32_t new_id() { return header_[3]++; }

  void decorate(std::vector<uint32_t> operands) {
    const auto is_type = [](const Instruction& each) {
      return each.opcode >= kTypeVoid && each.opcode <= kTypeFunction;
    };
    code.insert(std::ranges::find_if(code, is_type), {kDecorate, std::move(operands)});
  }

  void declare(Instruction instruction) {
    code.insert(std::ranges::find(code, kFunction, &Instruction::opcode), std::move(instruction));
  }

  // No module may declare one type twice.
  uint32_t type(Opcode opcode, std::vector<uint32_t> operands) {
    for (const Instruction& each : code) {
      if (each.is(opcode, 1) && std::ranges::equal(std::span(each.operands).subspan(1), operands))
        return each.operands[0];
    }
    const uint32_t id = new_id();
    operands.insert(operands.begin(), id);
    declare({opcode, std::move(operands)});
    return id;
  }

  std::vector<uint32_t> words() const {
    std::vector<uint32_t> all = header_;
    for (const auto& [opcode, operands] : code) {
      all.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | opcode);
      all.insert(all.end(), operands.begin(), operands.end());
    }
    return all;
  }

  std::list<Instruction> code;

 private:
  std::vector<uint32_t> header_;
};

void spread_over_sets(EditedModule& module, const Bindings& bindings) {
  std::map<uint32_t, uint32_t> binding_of;
  for (const Instruction& each : module.code) {
    if (each.is(kDecorate, 3) && each.operands[1] == kBinding)
      binding_of[each.operands[0]] = each.operands[2];
  }
  for (Instruction& each : module.code) {
    if (each.is(kDecorate, 3) && each.operands[1] == kDescriptorSet)
      each.operands[2] = bindings.set_of(binding_of[each.operands[0]]);
  }
}

void make_buffer_block(EditedModule& module, uint32_t pointer_type) {
  uint32_t block = 0;
  for (const Instruction& each : module.code) {
    if (each.is(kTypePointer, 3) && each.operands[0] == pointer_type) block = each.operands[2];
  }
  for (Instruction& each : module.code) {
    if (each.is(kDecorate, 2) && each.operands[0] == block && each.operands[1] == kBlock)
      each.operands[1] = kBufferBlock;
  }
}

// A block of vectors and one matrix has the same offsets in every storage class.
void move_constants(EditedModule& module, const Bindings& bindings) {
  // Before SPIR-V 1.3 that class is an extension's, and a kind of block stands for it.
  const bool is_storage = bindings.constants == way::Constants::storage;
  const bool has_class = module.minor_version() >= 3;
  const uint32_t storage = is_storage && has_class ? kStorageBuffer : kUniform;
  std::optional<uint32_t> block;
  for (Instruction& each : module.code) {
    if (each.is(kTypePointer, 2) && each.operands[1] == kPushConstant) each.operands[1] = storage;
    if (!each.is(kVariable, 3) || each.operands[2] != kPushConstant) continue;
    each.operands[2] = storage;
    block = each.operands[1];
    if (is_storage && !has_class) make_buffer_block(module, each.operands[0]);
  }
  if (!block) return;
  module.decorate({*block, kDescriptorSet, bindings.set_of(kConstantsBinding)});
  module.decorate({*block, kBinding, kConstantsBinding});
  if (is_storage) module.decorate({*block, kNonWritable});
}

}  // namespace

std::vector<uint32_t> with_bindings(std::span<const uint32_t> spirv, const Bindings& bindings) {
  const bool moves_constants = bindings.constants != way::Constants::pushed;
  if (!moves_constants && !bindings.has_several_sets) return {spirv.begin(), spirv.end()};
  EditedModule module(spirv);
  spread_over_sets(module, bindings);
  if (moves_constants) move_constants(module, bindings);
  return module.words();
}

std::vector<uint32_t> with_layer_of_view(std::span<const uint32_t> spirv) {
  EditedModule module(spirv);
  const uint32_t integer = module.type(kTypeInt, {32, 1});
  const uint32_t three_integers = module.type(kTypeVector, {integer, 3});
  const uint32_t pointer = module.type(kTypePointer, {kInput, integer});
  const uint32_t view_index = module.new_id();
  module.declare({kVariable, {pointer, view_index, kInput}});
  module.decorate({view_index, kBuiltIn, kViewIndex});
  module.decorate({view_index, kFlat});
  module.raise_minor_version(3);  // Before that, multiview is an extension.
  module.code.push_front({kCapability, {kMultiViewCapability}});
  for (auto each = module.code.begin(); each != module.code.end(); ++each) {
    std::vector<uint32_t>& operands = each->operands;
    if (each->opcode == kEntryPoint) operands.push_back(view_index);
    // The operands after the dimension say whether it is for comparing, and whether it is an array.
    if (each->is(kTypeImage, 5) && operands[3] == 0) operands[4] = 1;
    if (!each->is(kImageFetch, 4)) continue;
    const uint32_t layer = module.new_id();
    const uint32_t place = module.new_id();
    module.code.insert(each, {kLoad, {integer, layer, view_index}});
    module.code.insert(each, {kCompositeConstruct, {three_integers, place, operands[3], layer}});
    operands[3] = place;
  }
  return module.words();
}

}  // namespace tileproof::gpu
