#pragma once

#include <functional>

#include "export/observation.h"
#include "export/shader_files.h"
#include "plan/frame.h"

// The steps of `tileproof export`. Each of the last three loads a driver, so it is for a child.
namespace tileproof::exporting {

inline constexpr const char* kProgramFile = "repro.cpp";
inline constexpr const char* kReadmeFile = "README.md";

struct Findings {
  Choice choice;
  Observation observation;
  Verdict verdict;
  std::map<std::string, std::string> variables;  // That put the driver into the cause's mode.
};

void transfer(Archive& archive, Findings& findings);

// Throws BadInput for a frame that is too large to be a readable program, or does what Vulkan
// leaves undefined.
size_t count_renderings(const Frame& frame);
// Enough to make it all but certain that the failure shows.
int tries_for(const std::optional<Rate>& rate);

// `on_the_device` is called before each spell of work for the driver.
using Notice = std::function<void()>;

// Renders until it fails, or the tries are used up.
Observation observe(const Frame& frame, const Choice& choice, const std::string& device,
                    const Notice& on_the_device);
Verdict verdict_on(const Frame& frame, const std::string& device, const Notice& on_the_device);
Files files_of(const Frame& frame, const Findings& findings,
               const std::optional<Explained>& explained, const std::string& device,
               double timeout);

}  // namespace tileproof::exporting
