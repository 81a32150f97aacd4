#include "run/post_mortem.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "run/child.h"
#include "run/evidence.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

// A timeout that suits a driver may be too short for a large frame's file.
constexpr double kLeastPatienceSeconds = 5;

// Takes what the child has made into the record. False if it ended or hung before it was done.
bool collect(Child& child, double patience, CaseRecord& record) {
  while (!child.gone() && child.awake_seconds() < patience) {
    const std::optional<Message> message = child.receive();
    if (!message) continue;
    record = record_from_json(message->body);
    if (message->kind == Message::Kind::answer) return true;
  }
  return false;
}

bool is_a_breakdown(const CaseRecord& record, Blame blame) {
  return is_failing(record.status) && record.cause.blame == blame && !record.cause.basis;
}

// A flake may have been either.
bool are_alike(const CaseRecord& steady, const CaseRecord& other) {
  return steady.cause.call == other.cause.call &&
         (other.status == steady.status || other.status == Status::flake);
}

}  // namespace

void clear_engine_of_the_drivers_breakdowns(const Suite& suite, Results& results) {
  std::vector<const CaseRecord*> the_drivers;
  for (const CaseInfo& info : suite.cases()) {
    const auto found = results.cases.find(info.name);
    if (info.takes_any_layout && found != results.cases.end() &&
        is_a_breakdown(found->second, Blame::driver))
      the_drivers.push_back(&found->second);
  }
  for (auto& each : results.cases) {
    CaseRecord& record = each.second;
    const auto is_alike = [&](const CaseRecord* other) { return are_alike(record, *other); };
    if (is_a_breakdown(record, Blame::layout) && std::ranges::any_of(the_drivers, is_alike))
      record.cause.blame = Blame::driver;
  }
}

void hold_post_mortem(const Suite& suite, size_t case_index, const DeviceInfo& device,
                      const RunOptions& options, CaseRecord& record) {
  const double patience = std::max(options.timeout, kLeastPatienceSeconds);
  const auto examine = [&, frame = *record.fatal_frame](MessageChannel& parent) {
    record.traits = suite.traits(case_index, device);
    if (record.cause.blame == Blame::driver && !record.is_erratic &&
        suite.runs_engine_functions(case_index, frame, device)) {
      record.cause.blame = Blame::layout;
      record.message += ", in a frame with the engine's own functions";
    }
    parent.send({.kind = Message::Kind::result, .body = record_to_json(record)});
    save_frame(options.out, suite, case_index, frame, device, record);
    parent.send({.kind = Message::Kind::answer, .body = record_to_json(record)});
  };
  try {
    for (int tries = 1;; ++tries) {
      Child child(examine, options.timeout);
      if (collect(child, patience, record)) return;
      if (!child.gone()) throw CannotRun(text("it was not made in {} s", patience));
      const std::optional<std::string> trouble = host_trouble(child.stop());
      if (!trouble) throw CannotRun("tileproof " + describe(child.stop()));
      if (tries == kTriesAfterHostTrouble) throw CannotRun(*trouble);
    }
  } catch (const std::exception& error) {
    report_missing_frame(record, error.what());
  }
}

}  // namespace tileproof
