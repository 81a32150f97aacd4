#include "gpu/input_indices.h"

#include <algorithm>

namespace tileproof::gpu {
namespace {

// Of maxPerStageDescriptorInputAttachments (limits-required).
constexpr size_t kInputsOfEveryDevice = 4;

bool reorders_inputs(const Pass& pass, const Step& step) {
  std::vector<int> views = step.inputs;
  std::erase(views, kUnused);
  return !std::ranges::is_sorted(views, {}, [&](int view) { return pass.attachment(view); });
}

bool keeps_gaps(const Pass& pass, const Step& step) {
  return step.inputs.size() + step.reads_depth <= kInputsOfEveryDevice &&
         reorders_inputs(pass, step);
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
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kDecorateWithOneLiteral = 4 << 16 | 71;
  constexpr uint32_t kInputAttachmentIndex = 43;
  std::vector<uint32_t> words(spirv.begin(), spirv.end());
  // A program's modules have passed looks_like_spirv, so each instruction is whole.
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    if (words[at] != kDecorateWithOneLiteral || words[at + 2] != kInputAttachmentIndex) continue;
    const auto found = std::ranges::find(slots_by_index, words[at + 3]);
    if (found != slots_by_index.end())
      words[at + 3] = static_cast<uint32_t>(found - slots_by_index.begin());
  }
  return words;
}

}  // namespace tileproof::gpu
