#include "base/activity.h"

#include <cstring>

namespace tileproof {
namespace {

thread_local Activity private_activity;
thread_local Activity* kept_activity = nullptr;

}  // namespace

std::string Activity::call() const {
  return {call_name.data(), strnlen(call_name.data(), call_name.size())};
}

Activity& activity() { return kept_activity ? *kept_activity : private_activity; }

void keep_activity_in(Activity& place) { kept_activity = &place; }

InCall::InCall(const char* name) {
  auto& call = activity().call_name;
  std::strncpy(call.data(), name, call.size() - 1);
}

InCall::~InCall() { activity().call_name[0] = '\0'; }

}  // namespace tileproof
