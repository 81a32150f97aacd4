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

}  // namespace

void hold_post_mortem(const Suite& suite, size_t case_index, const DeviceInfo& device,
                      const RunOptions& options, CaseRecord& record) {
  const double patience = std::max(options.timeout, kLeastPatienceSeconds);
  const auto examine = [&, frame = *record.fatal_frame](MessageChannel& parent) {
    record.traits = suite.traits(case_index, device);
    if (record.cause.blame == Blame::driver && !record.may_be_chance &&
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
