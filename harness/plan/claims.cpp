#include "plan/claims.h"

namespace tileproof {
namespace {

const Plan* address_of(const Plan& plan) { return &plan; }
const Plan* address_of(const std::optional<Plan>& plan) { return plan ? &*plan : nullptr; }

}  // namespace

const Plan* other_plan_of(const Claim& claim) {
  return std::visit(
      [](const auto& each) -> const Plan* {
        if constexpr (requires { each.plan; }) return address_of(each.plan);
        return nullptr;
      },
      claim);
}

}  // namespace tileproof
