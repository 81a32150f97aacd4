#include "judge/finding.h"

#include "base/text.h"
#include "base/visit.h"

namespace tileproof {
namespace {

std::string words_for(Moment moment, const std::string& step) {
  switch (moment) {
    case Moment::after_step: return text("after the {} stage", step);
    case Moment::after_steps: return text("by the end of the {} stage", step);
    case Moment::after_resolve_in_pass:
      return text("after the resolve that ends the {} stage", step);
    case Moment::after_operation: return text("after the {}", step);
    case Moment::read_by_step: return text("as the {} stage reads it", step);
    case Moment::untouched: break;
  }
  return text("though nothing up to \"{}\" writes it,", step);
}

const char* words_for(Circumstance circumstance) {
  switch (circumstance) {
    case Circumstance::as_planned: return " when attachments are transient or not stored,";
    case Circumstance::on_chip: return " when multisampled on chip,";
    case Circumstance::stored: break;
  }
  return "";
}

std::string words_for(const Mismatch& seen, const Cause& cause) {
  const std::string extent =
      text("{}{} at {} of {} pixels; first at ({}, {}){}", words_for(seen.moment, cause.step),
           words_for(seen.circumstance), with_commas(seen.wrong_pixels), with_commas(seen.pixels),
           seen.x, seen.y, seen.sample ? text(" sample {}", *seen.sample) : "");
  std::string words = seen.was_to_be_kept ? text("{} changed {}: {}, now {}", seen.lane, extent,
                                                 seen.expected, seen.actual)
                                          : text("{} is wrong {}: expected {}, got {}", seen.lane,
                                                 extent, seen.expected, seen.actual);
  if (!seen.is_legal_rounding) return words;
  return words + "; the channel was rounded to a neighbouring code, which is legal";
}

std::string words_for(const WrongOperation& wrong) {
  const std::string place =
      text("in the {} shader{}", wrong.stage, wrong.topic.empty() ? "" : ", at " + wrong.topic);
  if (wrong.name.empty()) return place + ", with no one operation to blame";
  return text("{}, {} {}({}) must give {}, and {} {}", place, wrong.type, wrong.name,
              joined(wrong.operands), wrong.expected, wrong.is_traced ? "gave" : "led to",
              wrong.actual);
}

std::string words_for(const InLargeFrame& where, const Finding& finding) {
  const auto [width, height] = where.size;
  std::string words = text("in a {}x{} frame", width, height);
  if (where.wrong_pixels > 0) {
    words += text(" with {}{} wrong pixel{}", where.may_be_more ? "at least " : "",
                  with_commas(where.wrong_pixels), where.wrong_pixels > 1 ? "s" : "");
  }
  if (!where.cell) return words;
  if (where.wrong_pixels > 0) {
    words += text(", such as ({}, {})", where.cell->x + finding.first_pixel[0],
                  where.cell->y + finding.first_pixel[1]);
  }
  return words + text(", in the cell from ({}, {})", where.cell->x, where.cell->y);
}

}  // namespace

void Finding::cite(std::optional<Basis> basis, Rule rule) {
  cause.basis = basis;
  cause.rule_id = id_of(rule);
}

bool Finding::note(Finding other) {
  if (other.status > status) *this = std::move(other);
  return !failed();
}

Finding warning(Rule rule, std::string seen) {
  return {Status::warn, {.rule_id = std::string(id_of(rule))}, std::move(seen)};
}

Finding failure(Basis basis, Rule rule, std::string seen) {
  return {Status::fail, {Blame::driver, basis, std::string(id_of(rule))}, std::move(seen)};
}

Finding breakdown(Blame blame, Rule rule, std::string seen) {
  return {Status::fail, {blame, std::nullopt, std::string(id_of(rule))}, std::move(seen)};
}

std::string sentence(const Finding& finding) {
  const Cause& cause = finding.cause;
  std::string words = match(
      finding.seen, [](const std::string& own) { return own; },
      [&](const Mismatch& mismatch) { return words_for(mismatch, cause); });
  if (finding.operation) words = text("{}: {}", words_for(*finding.operation), words);
  if (finding.in_large_frame)
    words = text("{}: {}", words_for(*finding.in_large_frame, finding), words);
  if (!cause.on_path.empty()) words = text("on the {} path, {}", cause.on_path, words);
  return words;
}

}  // namespace tileproof
