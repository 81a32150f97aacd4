#include "run/reproduce.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "run/result_folder.h"
#include "run/selection.h"

namespace tileproof {
namespace {

constexpr int kRepeatsForFlake = 20;

bool is_made_of(std::string_view word, std::string_view punctuation) {
  return !word.empty() && std::all_of(word.begin(), word.end(), [&](unsigned char letter) {
    return std::isalnum(letter) || punctuation.find(letter) != std::string_view::npos;
  });
}

std::string shell_word(std::string_view word) {
  if (is_made_of(word, "_-+./:,@")) return std::string(word);
  std::string result = "'";
  for (const char letter : word) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + '\'';
}

// The loader's, the fault layer's, and those with which a shim stands in for a GPU.
bool chooses_the_driver(std::string_view name) {
  constexpr std::array kBeginnings{"VK_",       "TILEPROOF_FAULT", "LD_PRELOAD", "LD_LIBRARY_PATH",
                                   "FD_GPU_ID", "PAN_GPU_ID",      "V3D_GPU_ID", "PVR_"};
  return std::ranges::any_of(kBeginnings, [&](const char* each) { return name.starts_with(each); });
}

std::string driver_variables(const std::optional<Rendering>& rendering, std::optional<Mode> mode) {
  Variables variables = mode ? variables_for(*mode) : Variables();
  if (rendering) variables.insert(rendering->user_settings.begin(), rendering->user_settings.end());
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('='));
    if (chooses_the_driver(name) && name != variable && is_made_of(name, "_")) {
      variables.emplace(name, variable.substr(name.size() + 1));
    }
  }
  std::string assignments;
  for (const auto& [name, value] : variables)
    assignments += text("{}={} ", name, shell_word(value));
  return assignments;
}

std::string choice_of_case(const Selection& selection, const CaseRecord& record) {
  if (!selection.frame) return "--filter " + shell_word(record.name);
  const std::string frame = "--frame " + shell_word(*selection.frame);
  return selection.path ? text("{} --path {}", frame, name_of(*selection.path)) : frame;
}

std::string exploration_so_far(const Results& results) {
  const std::string shard = results.selection.shard.value_or("1/1");
  const uint64_t own = results.explored->unlisted() + results.selected.size();
  return text("explore --seed {} --frames {} --shard {}", results.explored->seed,
              own * shard_numbers(shard).parts, shard);
}

// A run refuses to overwrite the folder that its frame lies in.
std::string folder_for_rerun(const Selection& selection) {
  const std::string usual = "results-repro";
  return selection.frame && lies_within(*selection.frame, usual) ? usual + "-frame" : usual;
}

}  // namespace

std::string reproduce_command(const RunOptions& options, const Results& results,
                              const CaseRecord& record) {
  Selection selection = options.selection;
  // A random frame is no case of the suite. If it was not kept, only its exploration makes it
  // again.
  if (results.explored && !record.frame.empty())
    selection.frame = text("{}/{}", options.out, record.frame);
  const bool explores = results.explored && record.frame.empty();
  std::string command =
      text("{}{} {}", driver_variables(results.rendering, record.mode), shell_word(options.program),
           explores ? exploration_so_far(results) : "run " + choice_of_case(selection, record));
  if (selection.device) command += " --device " + shell_word(*selection.device);
  if (selection.layout) command += " --layout " + shell_word(*selection.layout);
  if (!selection.recording.empty()) command += " --recording " + joined(selection.recording, ",");
  if (selection.validate) command += " --validate";
  if (selection.dry_run) command += " --dry-run";
  if (options.timeout != kDefaultTimeout) command += text(" --timeout {}", options.timeout);
  if (record.status == Status::flake && !explores) {
    command += text(" --repeat {}", std::max(record.attempts, kRepeatsForFlake));
  }
  return text("{} --out {} --overwrite", command, folder_for_rerun(selection));
}

}  // namespace tileproof
