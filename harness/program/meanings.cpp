#include "program/meanings.h"

#include <map>

namespace tileproof {
namespace {

std::map<std::string_view, MeaningDefinition>& defined_meanings() {
  static std::map<std::string_view, MeaningDefinition> all;
  return all;
}

}  // namespace

bool define_meaning(std::string_view name, MeaningDefinition definition) {
  MeaningDefinition& own = defined_meanings()[name];
  if (definition.for_draw) own.for_draw = definition.for_draw;
  if (definition.for_dispatch) own.for_dispatch = definition.for_dispatch;
  return true;
}

MeaningDefinition meaning_named(std::string_view name) {
  const auto found = defined_meanings().find(name);
  return found == defined_meanings().end() ? MeaningDefinition{} : found->second;
}

}  // namespace tileproof
