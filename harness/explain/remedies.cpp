#include "explain/remedies.h"

#include <algorithm>

#include "base/text.h"
#include "explain/trees.h"
#include "plan/frame_text.h"

namespace tileproof::explain {
namespace {

// Doing without the broader needs as well is no advice that anyone would take.
constexpr size_t kMostNeedsToDoWithout = 3;

std::function<bool(const Frame&)> lacking(const char* need) {
  return [=](const Frame& frame) { return !need_named(need)->is_in(frame, {}); };
}

Remedy other_path(Path path) {
  return {text("path.{}", name_of(path)),
          {text("Render on the path {}", name_of(path)), true},
          {[=](Frame& frame) { frame.path = path; }},
          [=](const Frame& frame) { return frame.path == path; }};
}

// An integer of 16 bits wraps, and one of 32 would give another picture.
void compute_floats_in_full(Frame& frame) {
  const auto wraps = [](const Program& each) {
    return each.meaning().tree && has_short_integers(*each.meaning().tree);
  };
  if (std::ranges::none_of(programs_of(frame.plan), wraps))
    need_named("precision")->removals({})[0](frame);
}

std::vector<Remedy> other_ways(const FoundCause& cause) {
  const auto needs = [&](const char* need) { return std::ranges::count(cause.needs, need) > 0; };
  const auto on_plan = [](void (*change)(Plan&)) {
    return std::vector<Edit>{[=](Frame& frame) { change(frame.plan); }};
  };
  std::vector<Remedy> all;
  if (needs("resolve_in_pass")) {
    all.push_back({"resolve_by_command",
                   {"Resolve with vkCmdResolveImage", true, "resolve_in_pass"},
                   on_plan(resolve_by_command),
                   lacking("resolve_in_pass")});
  }
  if (needs("resolve_command")) {
    all.push_back({"resolve_in_pass",
                   {"Resolve into a resolve attachment", true, "resolve_command"},
                   on_plan(resolve_in_pass),
                   lacking("resolve_command")});
  }
  if (needs("transient") || needs("store_dont_care")) {
    all.push_back({"store_attachments",
                   {"Store each attachment, and make none transient", true,
                    needs("transient") ? "transient" : "store_dont_care"},
                   {store_attachments},
                   [](const Frame& frame) {
                     return lacking("transient")(frame) && lacking("store_dont_care")(frame);
                   }});
  }
  if (needs("load_clear")) {
    all.push_back({"clear_by_command",
                   {"Clear with vkCmdClearAttachments", true, "load_clear"},
                   on_plan(clear_by_command),
                   lacking("load_clear")});
  }
  all.push_back(
      {"static_state",
       {"Keep all state in the pipeline", true, needs("recorded.state") ? "recorded.state" : ""},
       {[](Frame& frame) { frame.recording.ways.state = way::State::static_state; }},
       [](const Frame& frame) { return frame.recording.ways.state == way::State::static_state; }});
  if (needs("several_subpasses")) {
    all.push_back({"separate_passes",
                   {"Give each subpass a pass of its own", true, "several_subpasses"},
                   on_plan(split_passes),
                   lacking("several_subpasses")});
  }
  if (needs("precision")) {
    all.push_back({"full_precision",
                   {"Compute in full precision", true, "precision"},
                   {compute_floats_in_full},
                   lacking("precision")});
  }
  return all;
}

// An edit that would have to change a claim's own plan too cannot be made.
Edit sparing_claims(const Edit& edit) {
  return [=](Frame& frame) {
    for (Check& check : frame.checks.claims) {
      const Plan* other = other_plan_of(check.claim);
      if (!other) continue;
      Frame twin{*other, frame.path, frame.recording};
      edit(twin);
      if (twin.plan != *other) throw std::logic_error("a claim's plan cannot be changed");
    }
    edit(frame);
  };
}

}  // namespace

Remedy doing_without(const FoundCause& cause, const std::string& need) {
  const Need& own = *need_named(need);
  const Values values = values_of(cause, need);
  std::vector<Edit> edits = own.removals(values);
  if (own.last_resort) edits.push_back(own.last_resort);
  return {"without." + need,
          {"Do without " + title_of(cause, need), own.keeps_picture, need},
          edits,
          [&own, values](const Frame& frame) { return !own.is_in(frame, values); }};
}

// Beside operations, most needs are only how their error comes to be seen. Beside the name of a
// program, or a way of recording, it is the other way round.
std::vector<std::string> needs_to_do_without(const FoundCause& cause) {
  std::vector<std::string> needs = cause.needs;
  if (!needs.empty() && needs[0] == kShaderCode) {
    if (are_operations(values_of(cause, needs[0]))) {
      std::erase_if(needs, [](const std::string& need) {
        return need != kShaderCode && need != "precision" && need != "msaa";
      });
    } else if (needs.size() > 1 && need_named(needs[1])->breadth <= Breadth::middling) {
      needs.erase(needs.begin());
    }
  } else {
    std::erase(needs, kShaderCode);
  }
  needs.resize(std::min(needs.size(), kMostNeedsToDoWithout));
  return needs;
}

std::vector<Remedy> remedies_for(const FoundCause& cause) {
  std::vector<Remedy> all;
  for (const Path path : every<Path>()) {
    const auto found = cause.paths.find(std::string(name_of(path)));
    if (found != cause.paths.end() && found->second == Status::pass)
      all.push_back(other_path(path));
  }
  std::ranges::move(other_ways(cause), std::back_inserter(all));
  for (const std::string& need : needs_to_do_without(cause))
    all.push_back(doing_without(cause, need));
  std::vector<Remedy> sorted;
  for (const bool keeps_picture : {true, false})
    std::ranges::copy_if(all, std::back_inserter(sorted),
                         [=](auto& each) { return each.proof.keeps_picture == keeps_picture; });
  return sorted;
}

std::vector<Frame> obeying(const Remedy& remedy, const Frame& frame, const Inquiry& inquiry) {
  if (remedy.is_obeyed_by(frame)) return {frame};
  std::vector<Frame> all;
  for (const Edit& edit : remedy.edits) {
    Candidate own = inquiry.edited(frame, sparing_claims(edit));
    if (own && remedy.is_obeyed_by(*own)) all.push_back(std::move(*own));
  }
  return all;
}

}  // namespace tileproof::explain
