#include "run/post_mortem.h"

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "run/child.h"
#include "run/evidence.h"
#include "run/json_text.h"

namespace tileproof {
namespace {

// A timeout that suits a driver may be too short for a large frame's file.
constexpr double kLeastPatienceSeconds = 5;

}  // namespace

void hold_post_mortem(const Suite& suite, size_t case_index, const DeviceInfo& device,
                      const RunOptions& options, CaseRecord& record) {
  const double patience = std::max(options.timeout, kLeastPatienceSeconds);
  try {
    Child child([&](MessageChannel& parent) {
      record.traits = suite.traits(case_index, device);
      parent.send({.kind = Message::Kind::result, .body = record_to_json(record)});
      save_frame(options.out, suite, case_index, *record.fatal_frame, device, record);
      parent.send({.kind = Message::Kind::answer, .body = record_to_json(record)});
    });
    for (const double deadline = now() + patience; now() < deadline;) {
      const std::optional<Message> message = child.receive();
      if (child.gone()) return report_missing_frame(record, "tileproof " + describe(child.stop()));
      if (!message) continue;
      record = record_from_json(message->body);
      if (message->kind == Message::Kind::answer) return;
    }
    report_missing_frame(record, text("it was not made in {} s", patience));
  } catch (const std::runtime_error& error) {
    report_missing_frame(record, error.what());
  }
}

}  // namespace tileproof
