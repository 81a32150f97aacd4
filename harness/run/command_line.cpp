#include "run/command_line.h"

#include <fcntl.h>
#include <sched.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/errors.h"
#include "base/files.h"
#include "base/text.h"
#include "measure/statistics.h"
#include "plan/ways.h"
#include "run/build_identity.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/own_files.h"
#include "run/result_folder.h"

namespace tileproof {
namespace {

constexpr int kMostDefaultJobs = 16;

constexpr const char* kFooter =
    "`tileproof COMMAND --help` lists a command's options.\n"
    "`tileproof --gtest_filter=GLOB` and the other --gtest_ options run plain GoogleTest.\n"
    "Exit codes: 0 nothing failing, 1 something failing, 2 bad usage or input,\n"
    "3 could not run or did not finish.";

int default_jobs() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return kMostDefaultJobs;
  return std::clamp(CPU_COUNT(&cores), 1, kMostDefaultJobs);
}

// Unlike CLI::Range, this refuses NaN and says what it wants in few words.
CLI::Validator between(double least, double most) {
  const auto complaint = [=](const std::string& word) {
    char* end = nullptr;
    const double number = std::strtod(word.c_str(), &end);
    // CLI11 would take 010 for octal.
    if (word.starts_with('0') && std::isdigit(static_cast<unsigned char>(word[1]))) {
      return text("'{}' must not begin with 0", word);
    }
    if (*end == '\0' && number >= least && number <= most) return std::string();
    return text("'{}' is not a number from {} to {}", word, least, most);
  };
  return {complaint, ""};
}

void add_text(CLI::App& command, const char* name, const char* value_name,
              std::optional<std::string>& value, const char* help) {
  // Every command reads its variables, also one that was not chosen.
  const auto store = [&](const std::string& word) {
    if (command.parsed()) value = word;
  };
  command.add_option_function<std::string>(name, store, help)->type_name(value_name);
}

void add_out(CLI::App& command, std::string& folder, const char* help) {
  const auto complaint = [](const std::string& word) {
    return std::string(word.empty() ? "the folder's name is empty" : "");
  };
  command.add_option("--out", folder, help)->type_name("DIR")->required()->check(complaint);
}

void add_timeout(CLI::App& command, double& timeout) {
  command
      .add_option("--timeout", timeout,
                  text("How long a silent driver is waited for (default {})", kDefaultTimeout))
      ->type_name("SECONDS")
      ->check(between(0.001, 1e6));
}

void add_device(CLI::App& command, std::optional<std::string>& device) {
  add_text(command, "--device", "INDEX|NAME", device,
           "An index or part of a name (default: the best device)");
  command.get_option("--device")->envname("TILEPROOF_DEVICE");
}

void add_layout(CLI::App& command, std::optional<std::string>& bundle) {
  add_text(command, "--layout", "BUNDLE", bundle,
           "Your own layout, from `tileproof-lab layout build`");
}

template <class Number>
void add_number(CLI::App& command, const char* name, const char* value_name,
                std::optional<Number>& value, const CLI::Validator& range, const char* help) {
  const auto store = [&value](Number number) { value = number; };
  command.add_option_function<Number>(name, store, help)->type_name(value_name)->check(range);
}

template <class Target>
void add_size(CLI::App& command, const char* name, Target& size, const CLI::Validator& range,
              const char* help) {
  const auto store = [&size](const std::array<int, 2>& sides) { size = Size{sides[0], sides[1]}; };
  command.add_option_function<std::array<int, 2>>(name, store, help)
      ->type_name("WxH")
      ->delimiter('x')
      ->check(range);
}

void add_case_options(CLI::App& command, Selection& selection) {
  command.add_option("--filter", selection.filter, "Cases by name: 'Decal.*:Msaa.*-*/sampled*'")
      ->type_name("GLOB")
      ->allow_extra_args(false);
  add_text(command, "--caselist", "FILE", selection.caselist, "Cases from a file, one a line");
  command.add_flag("--quick", selection.quick, "Only the short selection");
  add_text(command, "--shard", "I/N", selection.shard, "Part I of N, counting from 1");
  add_layout(command, selection.layout);
  command.add_flag("--layout-only", selection.layout_only, "Only the cases that take your layout");
  const auto store = [&selection](const std::vector<std::string>& words) {
    try {
      selection.recording = tidy_ways(words);
    } catch (const BadInput& error) {
      throw CLI::ValidationError("--recording", error.what());
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--recording", store, "Record every frame in these ways: indexed16,secondary")
      ->type_name("WAYS")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_frame_options(CLI::App& command, Selection& selection) {
  add_text(command, "--frame", "FILE", selection.frame, "Judge one saved frame, and no other case");
  const auto store = [&selection](const std::string& word) {
    selection.path = named<Path>(word);
    if (selection.path) return;
    throw CLI::ValidationError(
        text("--path '{}' is not one of {}", word, joined(names_of(Path{}))));
  };
  command.add_option_function<std::string>("--path", store, "Try the frame on another path")
      ->type_name("PATH")
      ->needs("--frame");
}

void add_jobs(CLI::App& command, int& jobs) {
  command
      .add_option("--jobs", jobs,
                  text("Cases in flight at once (default: the cores, up to {})", kMostDefaultJobs))
      ->type_name("N")
      ->check(between(1, kMostJobs));
}

void add_explain_seconds(CLI::App& command, double& seconds) {
  const auto store = [&](double number) {
    if (command.parsed()) seconds = number;
  };
  command
      .add_option_function<double>(
          "--explain-seconds", store,
          text("How long failures are explained for (default {})", kDefaultExplainSeconds))
      ->type_name("SECONDS")
      ->envname("TILEPROOF_EXPLAIN_SECONDS")
      ->check(between(0, 1e6));
}

// What `run` and `explore` share.
void add_judging_options(CLI::App& command, RunOptions& options) {
  add_out(command, options.out, "The folder for results.json, the pictures and the frames");
  add_device(command, options.selection.device);
  command.add_flag("--validate", options.selection.validate,
                   "Fail a case on a validation layer error");
  command.add_flag("--fail-fast", options.fail_fast,
                   "Stop at the first failing case, and explain nothing");
  add_explain_seconds(command, options.explain_seconds);
  add_timeout(command, options.timeout);
  add_jobs(command, options.jobs);
  CLI::Option* resume = command.add_flag("--resume", options.resume, "Finish the run in DIR");
  command.add_flag("--overwrite", options.overwrite, "Replace the run in DIR")->excludes(resume);
}

void add_explain_options(CLI::App& command, RunOptions& options) {
  add_out(command, options.out, "The folder of a run, which gets causes.json");
  add_device(command, options.selection.device);
  add_layout(command, options.selection.layout);
  add_explain_seconds(command, options.explain_seconds);
  add_timeout(command, options.timeout);
  add_jobs(command, options.jobs);
}

void add_explore_options(CLI::App& command, RunOptions& options, ExploreOptions& exploring) {
  add_judging_options(command, options);
  add_number(command, "--seed", "N", exploring.seed, between(0, UINT32_MAX),
             "Which frames are drawn (default 0)");
  add_number(command, "--frames", "N", exploring.frames, between(1, 1e9),
             "How many, in all shards together (default 1000)");
  add_number(command, "--minutes", "N", exploring.minutes, between(0.001, 1e5),
             "Or else for how long");
  command.get_option("--minutes")->excludes("--frames");
  add_text(command, "--shard", "I/N", options.selection.shard, "Part I of N, counting from 1");
}

void add_export_options(CLI::App& command, ExportOptions& options) {
  command.add_option("FRAME", options.frame, "A frame file, such as results/causes/1.json")
      ->required();
  add_out(command, options.out, "The folder for repro.cpp, its shaders and README.md");
  add_device(command, options.device);
  add_timeout(command, options.timeout);
}

void add_run_options(CLI::App& command, RunOptions& options) {
  Selection& selection = options.selection;
  add_judging_options(command, options);
  add_case_options(command, selection);
  add_frame_options(command, selection);
  command.add_flag("--dry-run", selection.dry_run,
                   "Compile, record and submit each case, and judge no picture");
  add_number(command, "--repeat", "N", selection.repeat, between(1, 1e6), "Run each case N times");
}

void add_measure_options(CLI::App& command, MeasureOptions& options) {
  measure::Request& request = options.request;
  add_out(command, options.out, "The folder for measurements.json; it may hold a run too");
  command.add_option("--only", request.only, "The tile budget alone, or the costs alone")
      ->type_name("budget|cost")
      ->check(CLI::IsMember({"budget", "cost"}).description(""));
  add_device(command, request.device);
  add_layout(command, options.layout);
  add_size(command, "--size", request.size, between(64, 2560),
           "Of the timed frames (default 2400x1080, or 128x128 on a CPU)");
  add_number(command, "--rounds", "N", request.rounds, between(measure::kSittings, 6000),
             "Samples of each frame's time (default 30)");
  add_number(command, "--frames", "N", request.frames_per_sample, between(1, 32),
             "Frames in each sample (default 2, or 1 on a CPU)");
  add_number(command, "--frame-cap", "FPS", request.frame_cap, between(10, 1e4),
             "Rest between samples, to stay under this rate");
  measure::LedgerTerms& ledger = request.ledger;
  add_size(command, "--display", ledger.size, between(1, 16384),
           "For the ledger: the screen (default 1920x1080)");
  add_size(command, "--tile", ledger.tile, between(1, 16384),
           "For the ledger: a tile (default 16x16)");
  command
      .add_option("--frame-rate", ledger.frame_rate,
                  text("For the ledger: frames a second (default {})", ledger.frame_rate))
      ->type_name("FPS")
      ->check(between(1, 1e4));
  add_number(command, "--bandwidth", "GB/S", ledger.bandwidth, between(0.001, 1e6),
             "For the ledger: the memory bandwidth to set it against");
  command.add_flag("--validate", request.validate, "Fail on a validation layer error");
  add_timeout(command, options.timeout);
  command.add_flag("--overwrite", options.overwrite, "Replace the measurements in DIR");
}

// Results that were to be replaced must not pass for new ones after a mistyped option either.
void note_refusal(const CLI::App& command, const std::string& reason) {
  const std::vector<std::string>& folders = command.get_option("--out")->results();
  if (folders.size() != 1 || command.count("--overwrite") == 0) return;
  const bool measures = command.get_name() == "measure";
  if (!is_ours(folders[0], measures ? kMeasurementsFile : kResultsFile)) return;
  ResultFolder folder(folders[0], measures ? "measure" : "run");
  folder.notice().post_in_advance();
  folder.notice().record_failure(BadInput(reason));
}

Exit dispatch(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]).starts_with("--gtest_")) {
    return gtest_command(argc, argv);
  }
  CLI::App app("Tests whether a Vulkan driver keeps a packed G-buffer intact.", "tileproof");
  app.footer(kFooter);
  app.set_version_flag("--version", text("tileproof {} (build {})", kVersion, kBuildHash));
  app.require_subcommand(0, 1);

  std::optional<Exit> exit;
  const auto add_command = [&](const char* name, const char* help,
                               const std::function<Exit()>& action) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&exit, action] { exit = action(); });
  };
  RunOptions options{.program = argv[0], .jobs = default_jobs()};
  bool as_json = false;

  CLI::App& devices = add_command("devices", "List the Vulkan devices",
                                  [&] { return devices_command(as_json, options.timeout); });
  devices.add_flag("--json", as_json, "Everything about each device, as results.json has it");
  add_timeout(devices, options.timeout);

  CLI::App& list = add_command("list", "List the cases; needs no device",
                               [&] { return list_command(options.selection); });
  add_case_options(list, options.selection);

  CLI::App& run = add_command("run", "Test a device", [&] { return run_command(options); });
  add_run_options(run, options);

  // A variable sets its option in every command, so those that read one cannot share theirs.
  RunOptions explaining = options;
  CLI::App& explain = add_command("explain", "Find the causes of a run's failures by experiment",
                                  [&] { return explain_command(explaining); });
  add_explain_options(explain, explaining);

  ExportOptions exporting;
  CLI::App& exports = add_command("export", "Write a frame as a small program for a bug report",
                                  [&] { return export_command(exporting); });
  add_export_options(exports, exporting);

  RunOptions judging = options;
  ExploreOptions exploring;
  CLI::App& explore = add_command("explore", "Test a device with random frames",
                                  [&] { return explore_command(judging, exploring); });
  add_explore_options(explore, judging, exploring);

  MeasureOptions measuring;
  CLI::App& measure = add_command("measure", "Find a device's tile budget and what things cost",
                                  [&] { return measure_command(measuring); });
  add_measure_options(measure, measuring);

  CLI::App& frames = add_command("frames", "Save the frames of cases as files; needs no device",
                                 [&] { return frames_command(options.selection, options.out); });
  add_out(frames, options.out, "The folder for the frames and their schema");
  add_case_options(frames, options.selection);

  Selection counted;
  CLI::App& commands =
      add_command("commands", "Count the commands of core Vulkan that cases record on a device",
                  [&] { return commands_command(counted, options.timeout); });
  add_device(commands, counted.device);
  add_case_options(commands, counted);
  add_timeout(commands, options.timeout);

  CLI::App& golden = add_command("golden", "Draw the reference's pictures; needs no device",
                                 [&] { return golden_command(options.out); });
  add_out(golden, options.out, "The folder for the PNG files");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::nothing_failing;
  } catch (const CLI::ParseError& error) {
    const std::string reason = text("{} (see --help)", error.what());
    for (const CLI::App* command : {&run, &explore, &measure}) note_refusal(*command, reason);
    throw BadInput(reason);
  }
  if (!exit) std::fputs(app.help().c_str(), stdout);
  return exit.value_or(Exit::bad_input);
}

}  // namespace

int obey_command_line(int argc, char** argv) {
  // A reader that leaves, or a limit on file size, should fail one write and not end the work.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // The worker's socket would otherwise take the number of a stream that was closed.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  try {
    const Exit exit = dispatch(argc, argv);
    // A run's verdict is in its folder, but a list that was cut short must not look whole.
    if (exit == Exit::nothing_failing && (std::fflush(stdout) != 0 || std::ferror(stdout)) &&
        errno == ENOSPC) {
      throw_write_error("standard output");
    }
    return static_cast<int>(exit);
  } catch (const std::exception& error) {
    print_error_line(text("tileproof: {}", error.what()));
    const bool bad_input = dynamic_cast<const BadInput*>(&error) != nullptr;
    return static_cast<int>(bad_input ? Exit::bad_input : Exit::unfinished);
  }
}

}  // namespace tileproof
