#include "judge/merging.h"

#include <set>

#include "base/text.h"
#include "judge/rules.h"

namespace tileproof {
namespace {

// What is wrong with one subpass's feedback, or nothing.
std::string contradiction(const MergeFeedback& feedback, const Pass& pass, size_t i) {
  const MergeFeedback::Subpass& subpass = feedback.subpasses[i];
  const std::string status = subpass.status_name();
  if (subpass.status == kMergeNotWritten || subpass.index == kMergeNotWritten) {
    return "got no feedback";
  }
  if (subpass.status >= kMergeStatusNames.size()) {
    return text("has the unknown status {}", subpass.status);
  }
  if (!subpass.description_is_terminated) return "has a description with no terminating NUL";
  const bool is_disallowed = pass.disallow_merging || pass.steps[i].disallow_merging;
  if (is_disallowed != (subpass.status == kMergeDisallowed)) {
    return text("has the status {} although merging was {}", status,
                is_disallowed ? "disallowed" : "allowed");
  }
  const bool is_alone = feedback.subpasses.size() == 1;
  if (!is_disallowed && is_alone != (subpass.status == kSingleSubpass)) {
    return text("has the status {} in a pass of {}", status, is_alone ? "one subpass" : "several");
  }
  if (i > 0 && (subpass.status == kMerged) != (subpass.index == feedback.subpasses[i - 1].index)) {
    return text("has the status {} but index {}, after index {}", status, subpass.index,
                feedback.subpasses[i - 1].index);
  }
  return "";
}

}  // namespace

Finding is_consistent(const MergeFeedback& feedback, const Pass& pass) {
  std::set<uint32_t> indices;
  for (size_t i = 0; i < feedback.subpasses.size(); ++i) {
    indices.insert(feedback.subpasses[i].index);
    if (const std::string wrong = contradiction(feedback, pass, i); !wrong.empty()) {
      return failure(Basis::spec, text("subpass {} ({}) {}", i, pass.steps[i].name, wrong),
                     rules::kMergeFeedback);
    }
  }
  if (feedback.count == indices.size()) return {};
  const std::string message =
      feedback.count == kMergeNotWritten
          ? "postMergeSubpassCount was not written"
          : text("postMergeSubpassCount is {}, but the {} subpasses have {} different indices",
                 feedback.count, feedback.subpasses.size(), indices.size());
  // A count that could be true of this pass breaks no stated rule, but no engine can use it.
  const bool is_possible =
      feedback.count > 0 && feedback.count <= feedback.subpasses.size() && !pass.disallow_merging;
  return failure(is_possible ? Basis::contract : Basis::spec, message, rules::kMergeFeedback);
}

Finding all_merged(const MergeFeedback& feedback, const Pass& pass) {
  for (size_t i = 1; i < feedback.subpasses.size(); ++i) {
    const MergeFeedback::Subpass& subpass = feedback.subpasses[i];
    if (subpass.status == kMerged) continue;
    return warning(text("subpass {} ({}) did not merge: {}{}{}", i, pass.steps[i].name,
                        subpass.status_name(), subpass.description.empty() ? "" : ": ",
                        subpass.description));
  }
  return {};
}

}  // namespace tileproof
