#include "run/reproduce.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "run/result_folder.h"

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

std::string driver_variables() {
  std::set<std::string> assignments;
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view variable = *entry;
    const std::string_view name = variable.substr(0, variable.find('='));
    if ((name.starts_with("VK_") || name.starts_with("TILEPROOF_FAULT")) && name != variable &&
        is_made_of(name, "_")) {
      assignments.insert(text("{}={} ", name, shell_word(variable.substr(name.size() + 1))));
    }
  }
  return joined(assignments, "");
}

std::string choice_of_case(const Selection& selection, const CaseRecord& record) {
  if (!selection.frame) return "--filter " + shell_word(record.name);
  const std::string frame = "--frame " + shell_word(*selection.frame);
  return selection.path ? text("{} --path {}", frame, name_of(*selection.path)) : frame;
}

// A run refuses to overwrite the folder that its frame lies in.
std::string folder_for_rerun(const Selection& selection) {
  const std::string usual = "results-repro";
  return selection.frame && lies_within(*selection.frame, usual) ? usual + "-frame" : usual;
}

}  // namespace

std::string reproduce_command(const RunOptions& options, const CaseRecord& record) {
  const Selection& selection = options.selection;
  std::string command = text("{}{} run {}", driver_variables(), shell_word(options.program),
                             choice_of_case(selection, record));
  if (selection.device) command += " --device " + shell_word(*selection.device);
  if (selection.layout) command += " --layout " + shell_word(*selection.layout);
  if (selection.validate) command += " --validate";
  if (options.timeout != kDefaultTimeout) command += text(" --timeout {}", options.timeout);
  if (record.status == Status::flake) {
    command += text(" --repeat {}", std::max(record.attempts, kRepeatsForFlake));
  }
  return text("{} --out {} --overwrite", command, folder_for_rerun(selection));
}

}  // namespace tileproof
