// What causes.json holds; docs/causes.md explains each member.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/case_result.h"

namespace tileproof {

inline constexpr const char* kCausesFile = "causes.json";
inline constexpr const char* kCausesFolder = "causes";
inline constexpr size_t kCausesLimitMib = 64;

TILEPROOF_ENUM(Symptom, wrong_values, error, crash, hang)

struct Proof {
  std::string text;
  bool keeps_picture = false;
  std::string avoids;
  int failing_frames = 0;
  int random_frames = 0;
};

struct Rate {
  int failures = 0;
  int tries = 0;
  bool operator==(const Rate&) const = default;
};

struct FoundCause {
  std::vector<std::string> needs;
  std::map<std::string, std::vector<std::string>> values;
  // A value that is in neither could not be judged, and may fail too.
  std::map<std::string, std::vector<std::string>> passing_values;
  std::vector<std::string> remedies;
  std::string frame;
  std::vector<std::string> cases;
  std::string title;
  Symptom symptom = Symptom::wrong_values;
  std::map<std::string, Status> paths;
  std::map<std::string, Proof> proofs;
  std::string message;
  std::string rule_id;
  std::string rule;
  std::optional<Basis> basis;
  std::string call;
  std::string mode;
  std::optional<Rate> rate;
  bool any_frame = false;
  bool engine_shaders = false;
  double seconds = 0;
  // The remedies that have yet to be proved, and how many of its cases have passed with each.
  std::map<std::string, int> untried;
  std::vector<std::string> shrunk;  // The cases that were shrunk to it.
};

// A frame that is half shrunk.
struct UnderWay {
  std::string name;  // Of its case.
  std::string frame;
  bool operator==(const UnderWay&) const = default;
};

struct Explanation {
  std::string run;
  bool finished = false;
  double seconds = 0;
  int experiments = 0;
  std::vector<FoundCause> causes;
  std::vector<std::string> unexplained;
  std::optional<UnderWay> under_way;
};

std::string explanation_to_json(const Explanation& explanation);
// Throws BadInput.
Explanation explanation_from_json(std::string_view json);

}  // namespace tileproof
