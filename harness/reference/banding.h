#pragma once

#include <memory>

#include "deferred/frame.h"
#include "reference/expected.h"

// The two ends that a device's banding lies between.
namespace tileproof::reference {

// Whether the layout has a normal, and room for one more attachment to hold it unquantised.
bool can_unquantise(const Layout& layout);
// For the reference alone: it has no shaders.
Layout with_float_normals(Layout layout);
Image unquantised_lighting(Frame frame);

// The last step's lighting for each combination of the lowest and highest legal codes of the
// normal's components. All else is as the device held it before that step.
std::vector<std::shared_ptr<const Expected>> lighting_of_legal_normals(
    const Plan& plan, const Expected& geometry, const std::vector<Image>& before_lighting);

}  // namespace tileproof::reference
