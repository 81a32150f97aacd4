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
#include "run/own_files.h"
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
  file["host"] = Json::parse(host_to_json(this_host()));
  measure::add_measurements(measurements, file);
  return dump(file);
}

// The child's whole life. Its last message is the exit code, or else why nothing was timed.
void serve(const measure::Request& request, const Layout& layout, MessageChannel& parent) {
  const auto announce = [&](const measure::Task& task) {
    Json body{{"doing", task.doing}};
    if (const measure::Workload* workload = task.workload) {
      body["doing"] = text("{} {}", task.doing, workload->id);
      body["frame"] = {{"timing", workload->id}, {"path", name_of(workload->frame.path)}};
    }
    parent.send({.kind = Kind::activity, .body = body.dump()});
  };
  const auto keep = [&](const Measurements& so_far) {
    parent.send({.kind = Kind::result, .body = to_json(so_far, layout)});
  };
  const auto say = [&](const std::string& line) {
    parent.send({.kind = Kind::summary, .body = line});
  };
  const Measurements all = measure::measure(request, layout, announce, keep);
  announce({});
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

// A failed call is the driver's doing, unless all that it asked for was memory.
void serve_or_tell_why_not(const measure::Request& request, const Layout& layout,
                           MessageChannel& parent) {
  const auto tell = [&](Status status, Blame blame, const std::exception& error) {
    const Json body{{"status", name_of(status)}, {"blame", name_of(blame)}, {"why", error.what()}};
    parent.send({.kind = Kind::fault, .body = dump(body)});
  };
  try {
    serve(request, layout, parent);
  } catch (const DeviceLost& error) {
    tell(Status::crash, Blame::driver, error);
  } catch (const DriverError& error) {
    tell(Status::fail, error.is_out_of_memory ? Blame::host : Blame::driver, error);
  }
}

// measurements.json, replaced whole each time that more is known.
class MeasurementsFile {
 public:
  MeasurementsFile(ResultFolder& folder, std::string path)
      : folder_(folder), path_(std::move(path)) {}

  void update(const std::string& json) {
    const bool is_first = file_.is_null();
    if (is_first) {
      folder_.require_runs_of(subject_from_json(json));
      folder_.remove_reports();
    }
    file_ = Json::parse(json);
    save();
    if (is_first) folder_.notice().take_down();
  }

  void finish() {
    file_["complete"] = true;
    save();
  }

  // If the device never opened, an earlier file stays as it is.
  void stop(const std::string& why, const Json& breakdown) {
    if (file_.is_null()) return;
    file_["stopped"] = why;
    if (!breakdown.is_null()) file_["breakdown"] = breakdown;
    save();
  }

 private:
  void save() {
    file_["conditions"]["started"] = started_;
    file_["conditions"]["seconds"] = std::round((now() - start_) * 1e3) / 1e3;
    replace_file(path_, dump(file_));
  }

  ResultFolder& folder_;
  std::string path_;
  std::string started_ = utc_now();
  double start_ = now();
  Json file_;
};

// Follows one child from its start to its last message.
class Sitting {
 public:
  Sitting(const MeasureOptions& options, const Layout& layout, MeasurementsFile& file)
      : timeout_(options.timeout),
        file_(file),
        child_([&](MessageChannel& to) { serve_or_tell_why_not(options.request, layout, to); }) {}

  // Throws CannotRun with what the driver was doing, and puts the same in the file.
  Exit follow() {
    try {
      return listen();
    } catch (const CannotRun& error) {
      const std::string why =
          doing_.empty() ? error.what() : text("while {}: {}", doing_, error.what());
      file_.stop(why, frame_.contains("blame") ? frame_ : Json());
      throw CannotRun(why);
    }
  }

 private:
  Exit listen() {
    for (double heard = now(); doing_.empty() || now() < heard + timeout_;) {
      const std::optional<Message> message = child_.receive();
      if (child_.gone()) {
        const Child::Ending& ending = child_.stop();
        break_down("crash", was_killed(ending) ? "host" : "driver",
                   text("the {} {}", doing_.empty() ? "worker" : "driver", describe(ending)));
      }
      if (!message) continue;
      if (message->kind == Kind::answer) {
        return message->body.empty() ? Exit::nothing_failing : Exit::something_failing;
      }
      take(*message);
      heard = now();
    }
    break_down("timeout", "driver", text("the driver hung for {} s", timeout_));
  }

  void take(const Message& message) {
    if (message.kind == Kind::result) return file_.update(message.body);
    if (message.kind == Kind::summary) return print_line(message.body);
    const Json body = Json::parse(message.body);
    if (message.kind == Kind::fault) break_down(body["status"], body["blame"], body["why"]);
    doing_ = body["doing"];
    frame_ = body.value("frame", Json());
  }

  [[noreturn]] void break_down(const std::string& status, const std::string& blame,
                               const std::string& why) {
    if (!frame_.is_null()) frame_.update({{"status", status}, {"blame", blame}});
    throw CannotRun(why);
  }

  const double timeout_;
  MeasurementsFile& file_;
  Child child_;
  std::string doing_;
  Json frame_;  // The one that the driver has, if any.
};

}  // namespace

Exit measure_command(const MeasureOptions& options) {
  ResultFolder folder(options.out, "measure");
  folder.require_room_for(kMeasurementsFile);
  const std::string path = text("{}/{}", options.out, kMeasurementsFile);
  if (exists(path) && !options.overwrite) {
    throw BadInput(
        text("{} holds earlier measurements; add --overwrite to replace them, or choose another "
             "--out",
             options.out));
  }
  if (exists(path)) folder.notice().post_in_advance();
  try {
    const Layout layout = options.layout ? load_bundle(*options.layout) : builtin_layout("compact");
    MeasurementsFile file(folder, path);
    const Exit exit = Sitting(options, layout, file).follow();
    file.finish();
    print_line("Measurements: " + path);
    return exit;
  } catch (const std::exception& error) {
    folder.notice().record_failure(error);
    throw;
  }
}

}  // namespace tileproof
