#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/picture.h"
#include "plan/plan.h"
#include "reference/expected.h"

namespace tileproof {

// Declares a fixed scene, of which golden/<name>.png holds the reference's picture.
struct Golden {
  Golden(std::string name, std::function<Plan()> plan);
};

const Picture& stored_golden(const std::string& name);
// The whole plan on the reference alone, with every value rounded to its nearest code.
std::shared_ptr<const Expected> ideal_rendering(const Plan& plan);

// Goldens are kept for the built-in layouts; a user's layout is compared with the reference.
bool is_builtin(const Layout& layout);

}  // namespace tileproof
