#include "explain/causes.h"

#include "base/archive.h"
#include "base/text.h"

namespace tileproof {

static void transfer(Archive& archive, Proof& proof) {
  archive.object("proof", proof, [](Members<Proof> members) {
    members.required("text", &Proof::text);
    members.required("keeps_picture", &Proof::keeps_picture);
    members.optional("avoids", &Proof::avoids);
    members.required("failing_frames", &Proof::failing_frames);
    members.required("random_frames", &Proof::random_frames);
  });
}

static void transfer(Archive& archive, Rate& rate) {
  archive.object("rate", rate, [](Members<Rate> members) {
    members.required("failures", &Rate::failures);
    members.required("tries", &Rate::tries);
  });
}

static void transfer(Archive& archive, FoundCause& cause) {
  archive.object("cause", cause, [](Members<FoundCause> members) {
    members.required("title", &FoundCause::title);
    members.required("needs", &FoundCause::needs);
    members.optional("values", &FoundCause::values);
    members.optional("passing_values", &FoundCause::passing_values);
    members.required("remedies", &FoundCause::remedies);
    members.required("frame", &FoundCause::frame);
    members.required("symptom", &FoundCause::symptom);
    members.required("paths", &FoundCause::paths);
    members.required("proofs", &FoundCause::proofs);
    members.required("message", &FoundCause::message);
    members.required("rule_id", &FoundCause::rule_id);
    members.required("rule", &FoundCause::rule);
    members.optional("basis", &FoundCause::basis);
    members.optional("call", &FoundCause::call);
    members.optional("mode", &FoundCause::mode);
    members.optional("rate", &FoundCause::rate);
    members.optional("any_frame", &FoundCause::any_frame);
    members.optional("engine_shaders", &FoundCause::engine_shaders);
    members.required("seconds", &FoundCause::seconds);
    members.optional("untried", &FoundCause::untried);
    members.optional("shrunk", &FoundCause::shrunk);
    members.required("cases", &FoundCause::cases);
  });
}

static void transfer(Archive& archive, UnderWay& work) {
  archive.object("under_way", work, [](Members<UnderWay> members) {
    members.required("case", &UnderWay::name);
    members.required("frame", &UnderWay::frame);
  });
}

static void transfer(Archive& archive, Explanation& explanation) {
  archive.object("explanation", explanation, [](Members<Explanation> members) {
    constexpr int kFormat = 1;
    Archive& file = members.archive;
    file.member({"format", "", true}, [&] {
      int format = kFormat;
      transfer(file, format);
      if (format != kFormat) file.refuse(text("it has format {}, and not {}", format, kFormat));
    });
    members.required("run", &Explanation::run);
    members.required("finished", &Explanation::finished);
    members.required("seconds", &Explanation::seconds);
    members.required("experiments", &Explanation::experiments);
    members.required("causes", &Explanation::causes);
    members.required("unexplained", &Explanation::unexplained);
    members.optional("under_way", &Explanation::under_way);
  });
}

std::string explanation_to_json(const Explanation& explanation) {
  return to_json(explanation, 100) + '\n';
}

Explanation explanation_from_json(std::string_view json) {
  return from_json<Explanation>(json, {.refuses_unknown_members = false});
}

}  // namespace tileproof
