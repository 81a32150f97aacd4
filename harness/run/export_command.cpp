#include <dirent.h>

#include <cstdlib>

#include "base/activity.h"
#include "base/archive.h"
#include "base/errors.h"
#include "base/text.h"
#include "export/export.h"
#include "judge/rules.h"
#include "plan/frame_file.h"
#include "run/child.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/evidence.h"
#include "run/own_files.h"
#include "run/subject.h"
#include "run/tiling_switch.h"

namespace tileproof {
namespace exporting {
namespace {

TILEPROOF_ENUM(Task, observe, judge, write)

struct Orders {
  Task task = Task::observe;
  Findings findings;
};

void transfer(Archive& archive, Orders& orders) {
  archive.object("orders", orders, [](Members<Orders> members) {
    members.required("task", &Orders::task);
    members.required("findings", &Orders::findings);
  });
}

Frame frame_in(const std::string& path) {
  const std::string json = read_file(path, kFrameFileLimitMib);
  try {
    return frame_from_json(json);
  } catch (const BadInput& error) {
    throw BadInput(text("{}: {}", path, error.what()));
  }
}

std::optional<Explained> explained_in(const std::string& folder, const std::string& frame) {
  const std::string path = text("{}/{}", folder, kCausesFile);
  Explanation explanation;
  try {
    explanation = explanation_from_json(read_file(path, kCausesLimitMib));
  } catch (const BadInput& error) {
    print_error_line(text("tileproof: no workaround is taken from {}: {}", path, error.what()));
  }
  const auto is_its_frame = [&](const std::string& name) {
    return frame == text("images/{}/frame.json", file_name_of(name));
  };
  for (const FoundCause& cause : explanation.causes) {
    if (cause.frame != frame && std::ranges::none_of(cause.cases, is_its_frame)) continue;
    const std::optional<Subject> subject = subject_of_file(folder + "/results.json");
    return Explained{cause, subject ? subject->device : std::nullopt};
  }
  return {};
}

// A small frame lies one folder down in a result folder, and that of a case two.
std::optional<Explained> explained_for(const std::string& frame) {
  const std::unique_ptr<char, void (*)(void*)> whole(realpath(frame.c_str(), nullptr), std::free);
  const std::string path = whole ? whole.get() : "";
  size_t slash = path.rfind('/');
  for (int level = 0; level < 2 && slash != path.npos && slash > 0; ++level) {
    slash = path.rfind('/', slash - 1);
    const std::string folder = path.substr(0, slash);
    if (exists(text("{}/{}", folder, kCausesFile)))
      return explained_in(folder, path.substr(slash + 1));
  }
  return {};
}

// The driver did not come to the end of its work.
struct Breakdown {
  Symptom symptom;
  std::string words;
};

class Exporter {
 public:
  explicit Exporter(const ExportOptions& options)
      : options_(options),
        frame_(frame_in(options.frame)),
        explained_(explained_for(options.frame)) {}

  void serve(const std::string& json, Activity& place, MessageChannel& parent) const {
    keep_activity_in(place);
    const auto [task, findings] = from_json<Orders>(json);
    const std::string device = options_.device.value_or("");
    const Notice notice = [&] { parent.send({.kind = Message::Kind::activity}); };
    parent.send(
        {.kind = Message::Kind::answer,
         .body = task == Task::observe ? to_json(observe(frame_, findings.choice, device, notice))
                 : task == Task::judge
                     ? to_json(verdict_on(frame_, device, notice))
                     : to_json(files_of(frame_, findings, explained_, device, options_.timeout))});
  }

  Files run() {
    const size_t renderings = count_renderings(frame_);
    Choice& choice = findings_.choice;
    if (explained_) {
      choice.tries = tries_for(explained_->cause.rate);
      if (const auto mode = named<Mode>(explained_->cause.mode))
        findings_.variables = variables_for(*mode);
    }
    find_among(renderings);
    const std::optional<Symptom>& symptom = findings_.observation.symptom;
    Verdict& verdict = findings_.verdict;
    if (symptom && symptom != Symptom::wrong_values) {
      verdict = {true, Blame::driver, {}, std::string(id_of(Rule::renders))};
    } else {
      judge();
    }
    // The judge has the last word, unless the failure is known to come and go.
    if (!verdict.fails && choice.tries == 1) {
      findings_.observation = {};
      choice.rendering = 0;
    }
    if (!symptom && verdict.basis == Basis::contract) {
      choice.by_contract = true;
      find_among(renderings);
    }
    if (!symptom && verdict.fails) refuse();
    simplify();
    const auto written = ask(Task::write);
    return from_json<Files>(std::get<std::string>(written));
  }

  const Observation& observation() const { return findings_.observation; }

 private:
  std::variant<std::string, Breakdown> ask(Task task) const {
    const std::string orders = to_json(Orders{task, findings_});
    for (int tries = 1;; ++tries) {
      const SharedPage<Activity> page;
      Child child([&](MessageChannel& parent) { serve(orders, *page, parent); }, options_.timeout,
                  Child::Errand{{page.descriptor()}, orders, findings_.variables});
      bool is_rendering = false;
      // Outside any call it is the reference that takes the time, and a frame's budget bounds that.
      for (double since = 0; !child.gone() && child.awake_seconds() < since + options_.timeout;) {
        const std::optional<Message> message = child.receive();
        if (message && message->kind == Message::Kind::answer) return message->body;
        is_rendering |= message.has_value();
        if (message || (!is_rendering && page->call().empty())) since = child.awake_seconds();
      }
      const bool hung = !child.gone() && !child.is_dying();
      const Child::Ending& ending = child.stop();
      if (const auto trouble = host_trouble(ending)) {
        if (tries == kTriesAfterHostTrouble) throw CannotRun(*trouble);
        continue;
      }
      const std::string words = text(
          "the driver {}{}", hung ? text("hung for {} s", options_.timeout) : manner_of(ending),
          page->call().empty() ? "" : " in " + page->call());
      if (!is_rendering) throw CannotRun(text("{}{}, before any frame", words, detail_of(ending)));
      return Breakdown{hung ? Symptom::hang : Symptom::crash, words};
    }
  }

  Observation observe_choice() const {
    const auto answer = ask(Task::observe);
    if (const auto* broken = std::get_if<Breakdown>(&answer))
      return {broken->symptom, broken->words};
    return from_json<Observation>(std::get<std::string>(answer));
  }

  // The first that shows a failure, or else the frame as it is planned.
  void find_among(size_t renderings) {
    size_t& rendering = findings_.choice.rendering;
    for (rendering = 0; rendering < renderings; ++rendering) {
      findings_.observation = observe_choice();
      if (findings_.observation.symptom) return;
    }
    rendering = 0;
  }

  void judge() {
    const auto answer = ask(Task::judge);
    const auto* broken = std::get_if<Breakdown>(&answer);
    findings_.verdict =
        broken ? Verdict{true, Blame::driver, {}, std::string(id_of(Rule::renders)), broken->words}
               : from_json<Verdict>(std::get<std::string>(answer));
  }

  // Unless the failure then goes. A hang is not worth a second wait.
  void simplify() {
    const Findings before = findings_;
    const Observation& seen = before.observation;
    findings_.choice.is_simplified = true;
    if (!seen.symptom || seen.symptom == Symptom::hang) return;
    // The last is often a resolve's, which takes no shader to read. A rate is of all the planes.
    if (!seen.wrong.empty() && seen.wrong.back().plane != kUnused && before.choice.tries == 1)
      findings_.choice.only_plane = seen.wrong.back().plane;
    findings_.observation = observe_choice();
    if (findings_.observation.symptom != seen.symptom) findings_ = before;
  }

  [[noreturn]] void refuse() const {
    const Verdict& verdict = findings_.verdict;
    if (verdict.blame == Blame::host) throw CannotRun(verdict.message);
    if (verdict.blame == Blame::suite)
      throw BadInput("the frame cannot be judged: " + verdict.message);
    throw BadInput(
        text("the frame fails, but no program could show it: each of its renderings is right on "
             "its own, and only a claim or the work before it shows this: {}",
             verdict.message));
  }

  const ExportOptions& options_;
  const Frame frame_;
  const std::optional<Explained> explained_;
  Findings findings_;
};

// Those of an earlier export would pass for this one's.
void remove_other_shaders(const std::string& folder, const Files& files) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (is_named_like_a_shader(entry->d_name) && !files.contains(entry->d_name))
      remove_if_ours(folder, {entry->d_name});
  }
}

}  // namespace
}  // namespace exporting

Exit export_command(const ExportOptions& options) {
  using namespace exporting;
  Exporter exporter(options);
  if (std::optional<FreshStart> start = take_fresh_start()) {
    const SharedPage<Activity> page(std::move(start->descriptors.at(0)));
    Child::carry_on(*start,
                    [&](MessageChannel& parent) { exporter.serve(start->orders, *page, parent); });
  }
  for (const char* name : {kProgramFile, kReadmeFile}) require_ours(options.out, name);
  const Files files = exporter.run();
  for (const auto& [name, contents] : files) require_ours(options.out, name);
  make_folder(options.out);
  for (const auto& [name, contents] : files)
    replace_file(text("{}/{}", options.out, name), contents);
  remove_other_shaders(options.out, files);

  const Observation& seen = exporter.observation();
  print_line(
      !seen.symptom ? "The frame passes on this device, so the program exits with 0 here."
      : seen.symptom == Symptom::wrong_values
          ? text("The frame gives {} wrong values on this device.", with_commas(seen.wrong_count))
          : text("On this device, {}.", seen.breakdown));
  print_line(text("Program: {}/{} ({} lines)", options.out, kProgramFile,
                  std::ranges::count(files.at(kProgramFile), '\n')));
  print_line(text("Report:  {}/{}", options.out, kReadmeFile));
  return Exit::nothing_failing;
}

}  // namespace tileproof
