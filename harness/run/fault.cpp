#include "run/fault.h"

#include <new>

#include "base/archive.h"
#include "base/errors.h"
#include "base/text.h"
#include "judge/rules.h"

namespace tileproof {
namespace {

Rule rule_broken_by(Blame blame) {
  if (blame == Blame::suite) return Rule::valid_use;
  return blame == Blame::host ? Rule::resources : Rule::renders;
}

}  // namespace

CaseRecord Fault::attempt_of(long case_index) const {
  const auto found = whereabouts.find(case_index);
  const Whereabouts place = found == whereabouts.end() ? Whereabouts{} : found->second;
  const Cause cause{.blame = blame,
                    .rule_id = std::string(id_of(rule_broken_by(blame))),
                    .call = call.empty() ? place.call : call};
  return {.status = status,
          .cause = cause,
          .message = text("{}{}{}{}", event, cause.call.empty() ? "" : " in ", cause.call, detail),
          .fatal_frame = place.frame};
}

Fault fault_from(const std::exception& error) {
  const std::string detail = text(": {}", error.what());
  if (const auto* loss = dynamic_cast<const DeviceLost*>(&error)) {
    return {.event = "the device was lost", .call = loss->call, .detail = detail};
  }
  if (dynamic_cast<const std::bad_alloc*>(&error)) {
    return {.blame = Blame::host, .event = "the machine ran out of memory"};
  }
  // Only in opening the device again.
  if (dynamic_cast<const CannotRun*>(&error)) {
    return {.event = "the device did not open", .detail = detail};
  }
  return {
      .blame = Blame::suite, .event = "the case ended in an unexpected error", .detail = detail};
}

static void transfer(Archive& archive, Fault& fault) {
  archive.object("fault", fault, [](Members<Fault> members) {
    members.required("blame", &Fault::blame);
    members.required("event", &Fault::event);
    members.required("call", &Fault::call);
    members.required("detail", &Fault::detail);
    members.required("named_case", &Fault::named_case);
  });
}

std::string fault_to_json(const Fault& fault) { return to_json(fault); }

Fault fault_from_json(std::string_view json) { return from_json<Fault>(json); }

}  // namespace tileproof
