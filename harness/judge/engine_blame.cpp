#include "judge/engine_blame.h"

#include <set>

#include "base/errors.h"
#include "base/memo.h"
#include "base/text.h"
#include "deferred/value_sweep.h"
#include "plan/lack.h"
#include "plan/validate.h"

namespace tileproof {
namespace {

using Names = std::vector<std::string>;
// By function, the fields that it gets wrong.
using WrongFields = std::map<std::string, Names>;

// The one that shows what the engine's functions did, if the step has such a draw.
const Draw* packing_draw(const Plan& plan, const std::string& step_name) {
  for (const Step* step : plan.steps()) {
    for (const Draw* draw : step->draws()) {
      if (step->name == step_name && draw->program.meaning().packing) return draw;
    }
  }
  return nullptr;
}

// Those that the draw runs. Only unpacking can spoil what is no field.
Names functions_in(const Draw* draw, bool is_field) {
  const std::string name = draw ? draw->program.meaning().name : "";
  if (name == "geometry" || name == "decal") return {"pack"};
  if (name == "own_round_trip" && draw->constants.at("repacks")[0] != 0) return {"repack"};
  if (name == "decal_fetch" || name == "own_round_trip") return {"unpack", "pack"};
  if (name == "ambient" && is_field) return {"unpack", "repack"};
  return draw ? Names{"unpack"} : Names{"pack", "unpack", "repack"};
}

// Empty if the failure was seen in the light, or the like.
std::string field_behind(const Plan& plan, const Cause& cause) {
  const Draw* draw = packing_draw(plan, cause.step);
  if (!draw) return "";
  const std::vector<Field>& fields = (*draw->program.meaning().packing)->fields;
  const auto shown = draw->constants.find("field");
  if (shown != draw->constants.end()) return fields[static_cast<size_t>(shown->second[0])].name;
  return std::ranges::count(fields, cause.field, &Field::name) ? cause.field : "";
}

// A driver's rare fault can hit any one rendering, but not the same place of just the engine's. The
// order is uneven, since such a fault may have a period.
bool only_the_engines_fails(const Frame& theirs, const Frame* generated, const Cause& seen,
                            Bench& bench) {
  const auto goes_as_expected = [&](const Frame* frame) {
    if (!frame) return true;
    const Finding finding = judge(*frame, bench).finding;
    if (frame == generated) return !finding.failed();
    return finding.failed() && finding.cause.field == seen.field && finding.cause.step == seen.step;
  };
  try {
    return std::ranges::all_of(
        std::array{&theirs, &theirs, generated, &theirs, generated, generated}, goes_as_expected);
  } catch (const DriverError&) {
    return false;
  }
}

// A wrong function is wrong on each path and in each way of recording.
bool passes_when_put_plainly(Frame frame, Bench& bench) {
  frame.recording = {};
  for (const Path path : {Path::sampled, frame.path}) {
    frame.path = path;
    try {
      validate(frame);
      return !judge(frame, bench).finding.failed();
    } catch (const InvalidPlan&) {
      continue;
    } catch (const Unsupported&) {
      continue;
    } catch (const DriverError&) {
      break;
    }
  }
  return false;
}

class FieldSearch {
 public:
  FieldSearch(const Layout& layout, Bench& bench) : layout_(layout), bench_(bench) {}

  WrongFields run(Precision precision) {
    const auto frames_of = [&](const Layout& layout) {
      std::vector<Frame> frames = frames_after_storage(layout, precision);
      std::ranges::move(frames_before_storage(layout, precision), std::back_inserter(frames));
      return frames;
    };
    std::vector<Frame> theirs = frames_of(layout_);
    std::vector<Frame> generated = frames_of(*layout_.generated);
    for (size_t i = 0; i < theirs.size(); ++i) {
      theirs[i].path = generated[i].path = Path::sampled;
      try {
        search(theirs[i], generated[i]);
      } catch (const Unsupported&) {
        continue;
      } catch (const DriverError&) {
        break;
      }
    }
    return wrong_;
  }

 private:
  // A finding names one field, so those that are known are left out of the next comparison.
  void search(Frame& frame, const Frame& generated) {
    while (true) {
      const Finding finding = judge(frame, bench_).finding;
      const std::string field = field_behind(frame.plan, finding.cause);
      if (!finding.failed() || field.empty()) return;
      const Names suspects = functions_in(packing_draw(frame.plan, finding.cause.step), true);
      const auto is_known = [&](const std::string& name) {
        return std::ranges::any_of(suspects, [&](const std::string& each) {
          return std::ranges::count(wrong_[each], name) > 0;
        });
      };
      if (!is_known(field)) {
        if (!only_the_engines_fails(frame, &generated, finding.cause, bench_)) return;
        const bool has_last = layout_.functions.contains(suspects.back());
        wrong_[has_last ? suspects.back() : suspects.front()].push_back(field);
      }
      const auto is_done = [&](const FieldLane& lane) { return is_known(lane.field); };
      if (std::erase_if(frame.checks.lanes, is_done) == 0 || finding.cause.field != field) return;
    }
  }

  const Layout& layout_;
  Bench& bench_;
  WrongFields wrong_;
};

// A wrong function fails most cases, and a process has one device.
WrongFields wrong_fields_of(const Layout& layout, Precision precision, Bench& bench) {
  static Memo<std::pair<std::string, Precision>, WrongFields> memo(every<Precision>().size());
  return *memo.get({layout.hash, precision},
                   [&](const auto&) { return FieldSearch(layout, bench).run(precision); });
}

std::string accusation(const Layout& layout, const Names& suspects, const Names& fields) {
  Names named;
  for (const std::string& each : std::set(suspects.begin(), suspects.end())) {
    const auto own = layout.functions.find(each);
    const bool has_a_name = own != layout.functions.end() && own->second != each;
    named.push_back(has_a_name ? text("{} function {}", each, own->second) : each + " function");
  }
  std::string words = text("the engine's {} is wrong{}{}", joined(named, " or "),
                           fields.empty() ? "" : " for ", joined(fields));
  if (layout.generated) return words;
  return text("{}, or else the driver is, which only a run of {} can tell", words,
              layout.is_builtin ? "its bundle" : "a newly built bundle");
}

}  // namespace

void blame_engine(const Frame& frame, const Frame* twin, const Layout& layout, Bench& bench,
                  CaseResult& result) {
  Cause& cause = result.cause;
  if (!cause.basis) {  // The frame did not render.
    cause.blame = Blame::layout;
    return;
  }
  // Paths may legally differ where a function leaves its bits unrounded, so a contract is no proof.
  if (!twin && cause.basis == Basis::spec && passes_when_put_plainly(frame, bench)) return;
  const Draw* draw = packing_draw(frame.plan, cause.step);
  const std::string field = field_behind(frame.plan, cause);
  Names suspects = functions_in(draw, !field.empty());
  if (layout.generated) {
    std::erase_if(suspects,
                  [&](const std::string& each) { return !layout.functions.contains(each); });
    if (suspects.empty()) suspects = {layout.functions.begin()->first};
  }
  Names fields = field.empty() ? Names{} : Names{field};
  const bool is_own = draw && draw->program.meaning().name == "own_round_trip";
  bool is_confirmed = false;
  if (twin && !is_own) {
    const Precision precision = draw ? draw->program.meaning().precision : layout.precisions[0];
    WrongFields wrong = wrong_fields_of(layout, precision, bench);
    const auto is_wrong = [&](const std::string& each) { return !wrong[each].empty(); };
    const auto explains = [&](const std::string& each) {
      return field.empty() ? is_wrong(each) : std::ranges::count(wrong[each], field) > 0;
    };
    auto found = std::ranges::find_if(suspects, explains);
    is_confirmed = found != suspects.end();
    // At an edge, a wrong field can make a right one seem to be another triangle's.
    if (!is_confirmed) found = std::ranges::find_if(suspects, is_wrong);
    if (found != suspects.end()) {
      fields = wrong[*found];
      suspects = {*found};
    }
  }
  if (!is_confirmed && !only_the_engines_fails(frame, twin, cause, bench)) return;
  cause.blame = Blame::layout;
  cause.basis = Basis::contract;
  cause.rule_id = id_of(Rule::engine_functions);
  if (suspects.size() == 1) cause.function = suspects[0];
  if (!fields.empty()) {
    cause.field = std::ranges::count(fields, field) ? field : fields[0];
    result.metrics["wrong_fields"] = fields;
  }
  result.message = text("{}: {}", accusation(layout, suspects, fields), result.message);
}

}  // namespace tileproof
