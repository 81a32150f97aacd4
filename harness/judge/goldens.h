#pragma once

#include <functional>

#include "plan/frame.h"

namespace tileproof {

// Declares a fixed scene, of which golden/<name>.png holds the reference's picture.
struct Golden {
  Golden(std::string name, std::function<Frame()> frame);
};

Shared<Picture> stored_golden(const std::string& name);

// A view after a plan of one pass, on the reference alone, with each value at its nearest code.
Image ideal_light(const Plan& plan, int view);

}  // namespace tileproof
