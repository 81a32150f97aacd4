// A device made of the reference, and a fault that a test adds to it.
#pragma once

#include "judge/expectations.h"
#include "judge/judge.h"
#include "judge/twins.h"
#include "plan/validate.h"

namespace tileproof {

inline Capture ideal_capture(const Plan& given) {
  const Plan plan = with_samples_in_memory(given);
  std::vector<reference::Contents> held(plan.planes().size());
  for (const PartsOfStage& stage : stages_of(plan, {})) {
    for (const Part& part : stage) {
      const Expectation expectation = expectation_of(plan, part, held, {.is_stored = true});
      for (size_t i = 0; i < part.planes.size(); ++i) {
        held[part.planes[i]].codes = expectation.legal->images[i].ideal;
      }
    }
  }
  Capture capture;
  for (const Plane& plane : given.planes()) {
    const int index = plane.buffer == kUnused ? static_cast<int>(capture.planes.size())
                                              : plan.plane_of_buffer(plane.buffer);
    const bool is_kept =
        plane.buffer == kUnused ? !given.images[plane.image].transient : !held[index].codes.empty();
    capture.planes.push_back(is_kept ? with_codes(held[index], plan, index).codes : Image());
  }
  return capture;
}

class IdealDevice : public Bench {
 public:
  using Fault = std::function<void(const Plan&, Capture&)>;

  explicit IdealDevice(Fault its_fault = {}) : fault(std::move(its_fault)) {}

  void require_support(const Plan& /*plan*/, Path /*path*/,
                       const Recording& /*recording*/) override {}

  Capture render(const Plan& plan, Path path, const Recording& /*recording*/) override {
    validate(plan, Purpose::rendering);
    ++renderings;
    Capture capture = ideal_capture(plan);
    if (fault && faulty_path.value_or(path) == path) fault(plan, capture);
    return capture;
  }

  MergeFeedback merge_feedback(const Plan& /*plan*/, Path /*path*/,
                               const Recording& /*recording*/) override {
    return feedback;
  }

  Fault fault;
  std::optional<Path> faulty_path;
  MergeFeedback feedback;
  int renderings = 0;
};

inline Finding judged_with(const Frame& frame, IdealDevice::Fault fault = {}) {
  validate(frame);
  IdealDevice device(std::move(fault));
  return judge(frame, device).finding;
}

inline void add(Image& image, size_t texel, int channel, int amount) {
  Codes codes = image.codes(texel);
  codes[channel] += amount;
  image.set_codes(texel, codes);
}

// The name of the last step that draws anything, or of the last operation.
inline std::string last_to_work(const Plan& plan) {
  std::vector<std::string> names = plan.step_names();
  for (const Step* step : plan.steps()) {
    if (step->commands.empty()) std::erase(names, step->name);
  }
  return names.empty() ? "" : names.back();
}

// Moves one code in the renderings that end with that step.
inline IdealDevice::Fault after(const std::string& step, int plane, size_t texel, int channel,
                                int amount) {
  return [=](const Plan& plan, Capture& capture) {
    if (last_to_work(plan) == step) add(capture.planes[plane], texel, channel, amount);
  };
}

}  // namespace tileproof
