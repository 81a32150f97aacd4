#include "judge/queries.h"

#include "base/text.h"

namespace tileproof {
namespace {

Finding wrong_count(const Query& query, QueryRoute route, uint64_t count,
                    const std::string& truth) {
  Finding finding =
      failure(Basis::spec, Rule::query,
              text("the occlusion query {}, {}, {}, and {}", query.name, text_of(route),
                   count == kNoCount ? "is not available" : text("is {}", count), truth));
  finding.cause.field = query.name;
  return finding;
}

Finding check_counts(const Query& query, const SampleCount& allowed, const QueryCounts& counts) {
  for (const QueryRoute route : every<QueryRoute>()) {
    const uint64_t count = counts[static_cast<size_t>(route)];
    if (count < allowed.least || count > allowed.most)
      return wrong_count(query, route, count, text("{} samples passed", text_of(allowed)));
    // A precise query has one result, however many would have been legal.
    if (query.is_precise && count != counts[0])
      return wrong_count(query, route, count,
                         text("{}, it is {}", text_of(QueryRoute::host), counts[0]));
  }
  return {};
}

}  // namespace

std::string_view text_of(QueryRoute route) {
  constexpr std::array kWords{"read by the host", "copied in 64 bits", "copied in 32 bits"};
  return kWords[static_cast<size_t>(route)];
}

// An imprecise query only tells none from some (queries-occlusion).
SampleCount allowed_for(const Query& query, SampleCount counted) {
  if (query.is_precise) return counted;
  return {counted.ideal, std::min<uint64_t>(counted.least, 1), counted.most > 0 ? kNoCount - 1 : 0};
}

std::string text_of(const SampleCount& range) {
  if (range.least == range.most) return text("{}", range.least);
  return range.most == kNoCount - 1 ? text("at least {}", range.least)
                                    : text("{} to {}", range.least, range.most);
}

Finding check_queries(const Plan& plan, const Staged& staged) {
  Finding finding;
  for (size_t query = 0; query < plan.queries.size(); ++query) {
    SampleCount counted;
    for (const auto& part : staged.expected) counted += part->counts[query];
    const SampleCount allowed = allowed_for(plan.queries[query], counted);
    for (const Capture* each :
         {&staged.last(), staged.as_planned ? &*staged.as_planned : nullptr}) {
      if (each && !finding.note(check_counts(plan.queries[query], allowed, each->queries[query])))
        return finding;
    }
  }
  return finding;
}

}  // namespace tileproof
