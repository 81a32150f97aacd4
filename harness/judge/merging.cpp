#include "judge/merging.h"

#include <set>

#include "base/text.h"

namespace tileproof {
namespace {

// What is wrong with one subpass's feedback, or nothing.
std::string contradiction(const MergeFeedback& feedback, bool is_disallowed, size_t i) {
  const MergeFeedback::Subpass& subpass = feedback.subpasses[i];
  const std::string status = subpass.status_name();
  if (subpass.status == kMergeNotWritten || subpass.index == kMergeNotWritten) {
    return "got no feedback";
  }
  if (subpass.status >= kMergeStatusNames.size()) {
    return text("has the unknown status {}", subpass.status);
  }
  if (!subpass.description_is_terminated) return "has a description with no terminating NUL";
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

Finding is_consistent(const MergeFeedback& feedback, const Pass& pass, const Recording& recording) {
  std::set<uint32_t> indices;
  for (size_t i = 0; i < feedback.subpasses.size(); ++i) {
    indices.insert(feedback.subpasses[i].index);
    const std::string& step = pass.steps[i].name;
    const bool is_disallowed = recording.disallow_merging || recording.keeps_apart(step);
    const std::string wrong = contradiction(feedback, is_disallowed, i);
    if (wrong.empty()) continue;
    Finding finding =
        failure(Basis::spec, Rule::merge_feedback, text("subpass {} ({}) {}", i, step, wrong));
    finding.cause.step = step;
    return finding;
  }
  if (feedback.count == indices.size()) return {};
  const std::string message =
      feedback.count == kMergeNotWritten
          ? "postMergeSubpassCount was not written"
          : text("postMergeSubpassCount is {}, but the {} subpasses have {} different indices",
                 feedback.count, feedback.subpasses.size(), indices.size());
  // A count that could be true of this pass breaks no stated rule, but no engine can use it.
  const bool is_possible = feedback.count > 0 && feedback.count <= feedback.subpasses.size() &&
                           !recording.disallow_merging;
  return failure(is_possible ? Basis::contract : Basis::spec, Rule::merge_feedback, message);
}

Finding all_merged(const MergeFeedback& feedback, const Pass& pass) {
  for (size_t i = 1; i < feedback.subpasses.size(); ++i) {
    const MergeFeedback::Subpass& subpass = feedback.subpasses[i];
    if (subpass.status == kMerged) continue;
    Finding finding =
        warning(Rule::merging, text("subpass {} ({}) did not merge: {}{}{}", i, pass.steps[i].name,
                                    subpass.status_name(), subpass.description.empty() ? "" : ": ",
                                    subpass.description));
    finding.cause.step = pass.steps[i].name;
    return finding;
  }
  return {};
}

void add_merge_metrics(const MergeFeedback& feedback, const Pass& pass,
                       std::map<std::string, Metric>& metrics) {
  std::vector<std::string> names;
  std::vector<std::string> statuses;
  std::vector<std::string> descriptions;
  std::vector<double> indices;
  for (const MergeFeedback::Subpass& subpass : feedback.subpasses) {
    names.push_back(pass.steps[names.size()].name);
    statuses.push_back(subpass.status_name());
    descriptions.push_back(subpass.description);
    indices.push_back(subpass.index);
  }
  metrics["merge_subpasses"] = names;
  metrics["merge_statuses"] = statuses;
  metrics["merge_descriptions"] = descriptions;
  metrics["merge_indices"] = indices;
  metrics["merge_count"] = static_cast<double>(feedback.count);
}

}  // namespace tileproof
