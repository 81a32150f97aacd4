#pragma once

#include "plan/checks.h"

namespace tileproof {

// All that it takes to judge a device by one plan. A frame file holds exactly this.
struct Frame {
  Plan plan;
  Path path = Path::subpass;
  Recording recording;
  Checks checks;

  Frame& expect(Claim claim) {
    checks.claims.push_back({std::move(claim)});
    return *this;
  }

  // For a control: the claim must fail, in that field if one is named.
  Frame& expect_damage(Claim claim, std::string mistake, std::string field = "") {
    checks.claims.push_back({std::move(claim), Control{std::move(mistake), std::move(field)}});
    return *this;
  }

  bool operator==(const Frame&) const = default;
};

}  // namespace tileproof
