#include "run/fault.h"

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

Fault& Fault::put_down_to(Shortage found) {
  if (found == Shortage::none || blame == Blame::host) return *this;
  blame = Blame::host;
  shortage = found;
  detail = text(": {}{}", event, detail);
  event = sentence(found);
  return *this;
}

bool Fault::met_a_limit() const {
  return shortage == Shortage::memory ? memory_limit().has_value() : shortage != Shortage::none;
}

std::optional<Fault> host_trouble_behind(const CaseResult& result) {
  if (!is_failing(result.status)) return {};
  Shortage shortage = shortage_so_far();
  if (shortage == Shortage::none && result.cause.blame == Blame::host) shortage = Shortage::memory;
  if (shortage == Shortage::none) return {};
  return Fault{.status = result.status, .event = result.message, .call = result.cause.call}
      .put_down_to(shortage);
}

Fault fault_from(const std::exception& error) {
  if (const Shortage shortage = shortage_behind(error); shortage != Shortage::none) {
    return {.blame = Blame::host, .event = sentence(shortage), .shortage = shortage};
  }
  Fault fault{.detail = text(": {}", error.what())};
  if (const auto* loss = dynamic_cast<const DeviceLost*>(&error)) {
    fault.event = "the device was lost";
    fault.call = loss->call;
  } else if (dynamic_cast<const CannotRun*>(&error)) {  // Only in opening the device again.
    fault.event = "the device did not open";
  } else {
    fault.blame = Blame::suite;
    fault.event = "the case ended in an unexpected error";
  }
  return fault.put_down_to(shortage_so_far());
}

static void transfer(Archive& archive, Fault& fault) {
  archive.object("fault", fault, [](Members<Fault> members) {
    members.required("status", &Fault::status);
    members.required("blame", &Fault::blame);
    members.required("event", &Fault::event);
    members.required("call", &Fault::call);
    members.required("detail", &Fault::detail);
    members.required("shortage", &Fault::shortage);
    members.required("named_case", &Fault::named_case);
  });
}

std::string fault_to_json(const Fault& fault) { return to_json(fault); }

Fault fault_from_json(std::string_view json) { return from_json<Fault>(json); }

}  // namespace tileproof
