#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/errors.h"
#include "base/text.h"
#include "deferred/bundle.h"
#include "measure/json.h"
#include "measure/measure.h"
#include "measure/summary.h"
#include "run/build_identity.h"
#include "run/child.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/device_text.h"
#include "run/json_text.h"
#include "run/result_folder.h"

namespace tileproof {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Message::Kind;
using measure::Measurements;
using measure::Timing;

constexpr int kMeasurementsFormat = 1;

std::string dump(const Json& json) {
  return json.dump(1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

// It says that it is not complete, until the parent knows better.
std::string to_json(const Measurements& measurements, const Layout& layout) {
  Json file{{"format", kMeasurementsFormat}, {"complete", false}, {"stopped", nullptr}};
  file["suite"] = {{"version", kVersion},
                   {"build", kBuildHash},
                   {"layout", {{"name", layout.name}, {"hash", layout.hash}}}};
  file["device"] = Json::parse(devices_to_json({measurements.device})).front();
  measure::add_measurements(measurements, file);
  return dump(file);
}

// The child's whole life. Its last message is the exit code, or else why nothing was timed.
void serve(const measure::Request& request, const Layout& layout, MessageChannel& parent) {
  const auto announce = [&](const std::string& doing) {
    parent.send({.kind = Kind::activity, .body = doing});
  };
  const auto keep = [&](const Measurements& so_far) {
    parent.send({.kind = Kind::result, .body = to_json(so_far, layout)});
  };
  const auto say = [&](const std::string& line) {
    parent.send({.kind = Kind::summary, .body = line});
  };
  const Measurements all = measure::measure(request, layout, announce, keep);
  announce("");
  keep(all);
  say(text("{}, layout {}", device_title(all.device), layout.name));
  if (!all.device.simulation.empty()) say("SIMULATED: " + all.device.simulation);
  for (const std::string& line : measure::summarise(all)) say(line);

  const auto any = [&](Timing::Status status) {
    return std::ranges::count(all.timings, status, &Timing::status) > 0;
  };
  const bool failing = any(Timing::Status::wrong) || !all.validation_messages.empty();
  if (!failing && !any(Timing::Status::timed)) {
    throw CannotRun("no frame could be timed: " + all.timings.front().message);
  }
  parent.send({.kind = Kind::answer, .body = failing ? "failing" : ""});
}

// measurements.json, replaced whole each time that more is known.
class MeasurementsFile {
 public:
  explicit MeasurementsFile(std::string path) : path_(std::move(path)) {}

  void update(const std::string& json) {
    file_ = Json::parse(json);
    save();
  }

  // If the device never opened, an earlier file must not pass for this one.
  void finish(const std::optional<std::string>& stopped) {
    if (file_.is_null()) return static_cast<void>(unlink(path_.c_str()));
    file_["complete"] = !stopped;
    if (stopped) file_["stopped"] = *stopped;
    save();
  }

 private:
  void save() {
    file_["conditions"]["started"] = started_;
    file_["conditions"]["seconds"] = std::round((now() - start_) * 1e3) / 1e3;
    replace_file(path_, dump(file_));
  }

  std::string path_;
  std::string started_ = utc_now();
  double start_ = now();
  Json file_;
};

// Follows the child to its last message. Throws CannotRun, and keeps `doing` up to date.
Exit follow(Child& child, double timeout, MeasurementsFile& file, std::string& doing) {
  for (double heard = now(); doing.empty() || now() < heard + timeout;) {
    const std::optional<Message> message = child.receive();
    if (child.gone()) {
      throw CannotRun(
          text("the {} {}", doing.empty() ? "worker" : "driver", describe(child.stop())));
    }
    if (!message) continue;
    if (message->kind == Kind::answer) {
      return message->body.empty() ? Exit::nothing_failing : Exit::something_failing;
    }
    if (message->kind == Kind::activity) doing = message->body;
    if (message->kind == Kind::result) file.update(message->body);
    if (message->kind == Kind::summary) print_line(message->body);
    heard = now();
  }
  throw CannotRun(text("the driver hung for {} s", timeout));
}

}  // namespace

Exit measure_command(const MeasureOptions& options) {
  const Layout layout = options.layout ? load_bundle(*options.layout) : builtin_layout("compact");
  const ResultFolder lock(options.out);
  const std::string path = options.out + "/measurements.json";
  if (!options.overwrite && access(path.c_str(), F_OK) == 0) {
    throw BadInput(
        text("{} holds earlier measurements; add --overwrite to replace them, or choose another "
             "--out",
             options.out));
  }
  MeasurementsFile file(path);
  Child child([&](MessageChannel& parent) { serve(options.request, layout, parent); });
  std::string doing;
  try {
    const Exit exit = follow(child, options.timeout, file, doing);
    file.finish({});
    print_line("Measurements: " + path);
    return exit;
  } catch (const CannotRun& error) {
    const std::string why =
        doing.empty() ? error.what() : text("while {}: {}", doing, error.what());
    file.finish(why);
    throw CannotRun(why);
  }
}

}  // namespace tileproof
