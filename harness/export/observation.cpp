#include "export/observation.h"

#include "base/archive.h"

namespace tileproof::exporting {

static void transfer(Archive& archive, WrongResult& result) {
  archive.object("wrong_result", result, [](Members<WrongResult> members) {
    members.required("name", &WrongResult::name);
    members.required("place", &WrongResult::place);
    members.required("expected", &WrongResult::expected);
    members.required("actual", &WrongResult::actual);
    members.required("plane", &WrongResult::plane);
    members.required("channel", &WrongResult::channel);
    members.required("texel", &WrongResult::texel);
  });
}

void transfer(Archive& archive, Choice& choice) {
  archive.object("choice", choice, [](Members<Choice> members) {
    members.required("rendering", &Choice::rendering);
    members.required("is_simplified", &Choice::is_simplified);
    members.required("only_plane", &Choice::only_plane);
    members.required("by_contract", &Choice::by_contract);
    members.required("tries", &Choice::tries);
  });
}

void transfer(Archive& archive, Observation& observation) {
  archive.object("observation", observation, [](Members<Observation> members) {
    members.required("symptom", &Observation::symptom);
    members.required("breakdown", &Observation::breakdown);
    members.required("wrong_count", &Observation::wrong_count);
    members.required("wrong", &Observation::wrong);
  });
}

void transfer(Archive& archive, Verdict& verdict) {
  archive.object("verdict", verdict, [](Members<Verdict> members) {
    members.required("fails", &Verdict::fails);
    members.required("blame", &Verdict::blame);
    members.required("basis", &Verdict::basis);
    members.required("rule_id", &Verdict::rule_id);
    members.required("message", &Verdict::message);
  });
}

}  // namespace tileproof::exporting
