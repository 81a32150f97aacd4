#pragma once

#include <array>

#include "judge/case_result.h"
#include "judge/rules.h"
#include "plan/geometry.h"

namespace tileproof {

// Where in a frame values were compared. The cause names the step.
enum class Moment {
  after_step,
  after_steps,
  after_resolve_in_pass,
  after_operation,
  read_by_step,
  untouched
};

// How the frame was rendered then, beyond that everything was stored.
enum class Circumstance { stored, as_planned, on_chip };

enum class Mark : uint8_t { right, open, wrong };

// One lane's values outside their ranges.
struct Mismatch {
  std::string lane;
  Moment moment = Moment::after_step;
  Circumstance circumstance = Circumstance::stored;
  size_t wrong_pixels = 0;
  size_t pixels = 0;
  // The first wrong sample.
  size_t x = 0;
  size_t y = 0;
  std::optional<size_t> sample;
  int image = 0;  // Among those that were compared.
  int channel = 0;
  std::string expected;
  std::string actual;
  bool was_to_be_kept = false;
  bool is_legal_rounding = false;
};

// Where a generated program went wrong.
struct WrongOperation {
  std::string stage;
  std::string topic;  // What that part of the program is there to test. It may be empty.
  std::string name;   // As SPIR-V has it, or `branch`, `choice`, `loop` or `output`.
  std::string type;
  std::vector<std::string> operands;
  std::string expected;
  std::string actual;
  // It is the first that a trace of the device shows to be wrong. Otherwise it is the one that the
  // program tests there, and `actual` is what was stored.
  bool is_traced = false;
};

// Where a finding about one cell lies in a frame that repeats.
struct InLargeFrame {
  Size size;
  std::optional<Rect> cell;  // None if its pixels come from several.
  size_t wrong_pixels = 0;   // Of the whole frame, if they can be counted.
  bool may_be_more = false;
};

// What one check made of what it saw.
struct Finding {
  Status status = Status::pass;  // pass, warn or fail
  Cause cause;
  std::variant<std::string, Mismatch> seen;  // A claim puts what it saw in its own words.
  size_t bad_pixels = 0;
  std::array<size_t, 2> first_pixel{};
  double worst_error = 0;  // In codes or display levels, beyond what is allowed.
  std::map<std::string, Picture> pictures;
  std::optional<ValueWindow> values;
  std::vector<Mark> marks;  // For each pixel, if it has pictures.
  std::optional<InLargeFrame> in_large_frame;
  std::optional<WrongOperation> operation;

  bool failed() const { return status == Status::fail; }
  void cite(std::optional<Basis> basis, Rule rule);
  // Takes the other's place if that is graver. False once something has failed.
  bool note(Finding other);
};

Finding warning(Rule rule, std::string seen);
// The driver's.
Finding failure(Basis basis, Rule rule, std::string seen);
// One in which no value was judged.
Finding breakdown(Blame blame, Rule rule, std::string seen);

std::string sentence(const Finding& finding);

}  // namespace tileproof
