#include "gpu/input_indices.h"

#include <algorithm>

#include "program/module_words.h"

namespace tileproof::gpu {
namespace {

// Of maxPerStageDescriptorInputAttachments (limits-required).
constexpr size_t kInputsOfEveryDevice = 4;

bool keeps_gaps(const Pass& pass, const Step& step) {
  return step.inputs.size() + step.reads_depth <= kInputsOfEveryDevice &&
         pass.reorders(step.inputs);
}

}  // namespace

std::vector<uint32_t> slots_by_input_index(const Pass& pass, const Step& step) {
  const bool has_gaps = keeps_gaps(pass, step);
  std::vector<uint32_t> slots;
  for (uint32_t slot = 0; slot < step.inputs.size(); ++slot) {
    if (has_gaps || step.inputs[slot] != kUnused) slots.push_back(slot);
  }
  if (step.reads_depth) slots.push_back(static_cast<uint32_t>(step.inputs.size()));
  return slots;
}

std::vector<int> views_by_input_index(const Plan& plan, const Pass& pass, const Step& step) {
  std::vector<int> views;
  const std::vector<int> by_slot = plan.views_read(pass, step);
  for (const uint32_t slot : slots_by_input_index(pass, step)) views.push_back(by_slot[slot]);
  return views;
}

std::vector<uint32_t> with_input_indices(std::span<const uint32_t> spirv,
                                         std::span<const uint32_t> slots_by_index) {
  constexpr uint32_t kDecorateWithOneLiteral = 4 << 16 | 71;
  constexpr uint32_t kInputAttachmentIndex = 43;
  std::vector<uint32_t> words(spirv.begin(), spirv.end());
  for (const auto each : InstructionsOf(std::span(words))) {
    if (each[0] != kDecorateWithOneLiteral || each[2] != kInputAttachmentIndex) continue;
    const auto found = std::ranges::find(slots_by_index, each[3]);
    if (found != slots_by_index.end())
      each[3] = static_cast<uint32_t>(found - slots_by_index.begin());
  }
  return words;
}

}  // namespace tileproof::gpu
