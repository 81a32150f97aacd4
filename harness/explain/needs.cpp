// The table of needs, and those of recording.
#include "explain/needs.h"

#include <algorithm>

#include "base/text.h"
#include "explain/need_parts.h"

namespace tileproof::explain {
namespace {

template <class Kind>
Need need_of_way(std::string_view kind, Kind Ways::* member) {
  const auto choosing = [member](Kind way) {
    return [=](Frame& frame) { frame.recording.ways.*member = way; };
  };
  Need way = need_with_values(text("recorded.{}", kind), text("{} recorded as", kind),
                              Breadth::narrow, [member](const Frame& frame) {
                                const Kind own = frame.recording.ways.*member;
                                return own == Kind{} ? Values{} : Values{std::string(name_of(own))};
                              });
  way.removals = [=](const Values&) { return std::vector<Edit>{choosing(Kind{})}; };
  way.variants = [=](const Frame&) {
    std::vector<Need::Variant> all;
    for (const Kind each : every<Kind>()) {
      if (each != Kind{}) all.push_back({std::string(name_of(each)), choosing(each)});
    }
    return all;
  };
  return way;
}

// One that a frame has unless its recording is as a new one's after `forget`.
Need need_of_option(std::string name, std::string title, void (*forget)(Recording&)) {
  const auto is_in = [forget](const Frame& frame) {
    Recording usual = frame.recording;
    forget(usual);
    return usual != frame.recording;
  };
  return need(std::move(name), std::move(title), Breadth::narrow, is_in,
              {[forget](Frame& frame) { forget(frame.recording); }});
}

}  // namespace

std::vector<Need> needs_of_recording() {
  std::vector<Need> all{
      need_of_option("split_recording", "several command buffers or submissions",
                     [](Recording& own) { own.split = Split::pass; }),
      need_of_option("merging_disallowed", "disallowMerging",
                     [](Recording& own) {
                       own.disallow_merging = false;
                       own.unmerged_steps.clear();
                     }),
      need_of_option("location_map_gaps", "VK_ATTACHMENT_UNUSED in a location map",
                     [](Recording& own) { own.steps_with_location_gaps.clear(); }),
      need_of_option("dispatch_base", "dispatches from a base workgroup",
                     [](Recording& own) { own.dispatches_in_parts = false; }),
      need("ignored_aspects", "aspect masks that leave out part of an attachment", Breadth::narrow,
           [](const Frame& frame) {
             return frame.recording.named_aspects.value_or(NamedAspects::all) != NamedAspects::all;
           },
           {[](Frame& frame) { frame.recording.named_aspects = NamedAspects::all; }})};
  Ways::for_each_kind(
      [&](std::string_view kind, auto member) { all.push_back(need_of_way(kind, member)); });
  // With no usage for transfers, passes poison the images. Those may be what the fault needs.
  Need& usage = *std::ranges::find(all, "recorded.usage", &Need::name);
  const Edit usual = usage.removals({})[0];
  usage.removals = [=](const Values&) {
    return std::vector{usual,
                       all_of({usual, [](Frame& frame) { clear_subresources_first(frame.plan); }})};
  };
  for (Need& each : all) each.keeps_picture = true;
  return all;
}

// A way of recording comes before shader code, which beside one is only how its damage shows.
const std::vector<Need>& all_needs() {
  static const std::vector<Need> table = [] {
    std::multimap<Breadth, Need> sorted;
    for (const auto part : {needs_of_recording, needs_of_programs, needs_of_draws,
                            needs_of_resolves, needs_of_reads, needs_of_attachments, needs_of_shape,
                            needs_of_transfers, needs_of_textures, needs_of_images}) {
      for (const Need& each : part()) sorted.emplace(each.breadth, each);
    }
    std::vector<Need> all;
    for (const auto& [breadth, each] : sorted) all.push_back(each);
    return all;
  }();
  return table;
}

const Need* need_named(std::string_view name) {
  const auto found = std::ranges::find(all_needs(), name, &Need::name);
  return found == all_needs().end() ? nullptr : &*found;
}

}  // namespace tileproof::explain
