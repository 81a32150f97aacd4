#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/errors.h"
#include "base/shortage.h"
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
#include "run/tiling_switch.h"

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
  file["conditions"]["tiling_settings"] =
      rendering_on(measurements.device).value_or(Rendering{}).user_settings;
  return dump(file);
}

bool has_any(const Measurements& measurements, Timing::Status status) {
  return std::ranges::count(measurements.timings, status, &Timing::status) > 0;
}

// The child's whole life. Its last message is the exit code, or else why nothing was timed.
void serve(const measure::Request& request, const Layout& layout, MessageChannel& parent) {
  const auto announce = [&](const measure::Task& task) {
    Json body{{"doing", task.doing}};
    if (const measure::Workload* workload = task.workload) {
      body["doing"] = text("{} {}", task.doing, workload->id);
      body["frame"] = {{"timing", workload->id}, {"path", name_of(workload->path())}};
    }
    parent.send({.kind = Kind::activity, .body = body.dump()});
  };
  const auto keep = [&](const Measurements& so_far) {
    // Drivers that are refused memory often draw nothing.
    if (has_any(so_far, Timing::Status::wrong) && shortage_so_far() != Shortage::none) {
      throw CannotRun("the machine ran short of memory, threads or files");
    }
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

  const bool failing = has_any(all, Timing::Status::wrong) || !all.validation_messages.empty();
  if (!failing && !has_any(all, Timing::Status::timed)) {
    throw CannotRun("no frame could be timed: " + all.timings.front().message);
  }
  parent.send({.kind = Kind::answer, .body = failing ? "failing" : ""});
}

// A failed call is the driver's doing, unless the machine ran short.
void serve_or_tell_why_not(const measure::Request& request, const Layout& layout,
                           MessageChannel& parent) {
  const auto tell = [&](Status status, bool lacks_memory, const std::exception& error) {
    const bool is_the_hosts = lacks_memory || shortage_so_far() != Shortage::none;
    const Json body{{"status", name_of(status)},
                    {"blame", name_of(is_the_hosts ? Blame::host : Blame::driver)},
                    {"why", error.what()}};
    parent.send({.kind = Kind::fault, .body = dump(body)});
  };
  try {
    serve(request, layout, parent);
  } catch (const DeviceLost& error) {
    tell(Status::crash, false, error);
  } catch (const DriverError& error) {
    tell(Status::fail, error.is_out_of_memory, error);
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

  void note(const std::string& remark) { file_["notes"].push_back(remark); }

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
        child_([&](MessageChannel& to) { serve_or_tell_why_not(options.request, layout, to); },
               timeout_, Child::Errand{}) {}

  // Throws CannotRun with what the driver was doing, and puts the same in the file.
  Exit follow() {
    try {
      return listen();
    } catch (const CannotRun& error) {
      const std::string why =
          doing_.empty() ? error.what() : text("while {}: {}", doing_, error.what());
      file_.stop(why, frame_.contains("status") ? frame_ : Json());
      throw CannotRun(why);
    }
  }

  bool met_host_trouble() const { return is_the_hosts_doing_; }

 private:
  Exit listen() {
    double heard = 0;
    while (!child_.gone() && (doing_.empty() || child_.awake_seconds() < heard + timeout_)) {
      const std::optional<Message> message = child_.receive();
      if (!message) continue;
      if (message->kind == Kind::answer) {
        if (child_.sleeps() > 0)
          file_.note("the machine slept, which may have stretched a few times");
        return message->body.empty() ? Exit::nothing_failing : Exit::something_failing;
      }
      take(*message);
      heard = child_.awake_seconds();
    }
    const bool hung = !child_.gone() && !child_.is_dying();
    const Child::Ending& ending = child_.stop();
    if (const auto trouble = host_trouble(ending)) break_down("crash", "host", *trouble);
    if (hung) break_down("timeout", "driver", text("the driver hung for {} s", timeout_));
    break_down("crash", "driver",
               text("the {} {}", doing_.empty() ? "worker" : "driver", describe(ending)));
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
    is_the_hosts_doing_ = blame == "host";
    if (!frame_.is_null() && !is_the_hosts_doing_) frame_["status"] = status;
    throw CannotRun(why);
  }

  const double timeout_;
  MeasurementsFile& file_;
  Child child_;
  std::string doing_;
  bool is_the_hosts_doing_ = false;
  Json frame_;  // The one that the driver has, if any.
};

Exit measure_despite_the_host(const MeasureOptions& options, const Layout& layout,
                              MeasurementsFile& file) {
  for (int tries = 1;; ++tries) {
    Sitting sitting(options, layout, file);
    try {
      return sitting.follow();
    } catch (const CannotRun& error) {
      if (!sitting.met_host_trouble() || tries == kTriesAfterHostTrouble) throw;
      print_error_line(text("tileproof: {}; measuring again", error.what()));
    }
  }
}

Layout layout_to_measure(const MeasureOptions& options) {
  return options.layout ? load_bundle(*options.layout) : builtin_layout("compact");
}

}  // namespace

Exit measure_command(const MeasureOptions& options) {
  if (std::optional<FreshStart> start = take_fresh_start()) {
    Child::carry_on(*start, [&](MessageChannel& parent) {
      serve_or_tell_why_not(options.request, layout_to_measure(options), parent);
    });
  }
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
    const Layout layout = layout_to_measure(options);
    MeasurementsFile file(folder, path);
    const Exit exit = measure_despite_the_host(options, layout, file);
    file.finish();
    print_line("Measurements: " + path);
    return exit;
  } catch (const std::exception& error) {
    folder.notice().record_failure(error);
    throw;
  }
}

}  // namespace tileproof
