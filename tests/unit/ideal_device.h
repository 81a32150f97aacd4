// A device made of the reference, and a fault that a test adds to it.
#pragma once

#include "judge/ideal.h"
#include "plan/validate.h"

namespace tileproof {

class IdealDevice : public IdealBench {
 public:
  using Fault = std::function<void(const Plan&, Capture&)>;

  explicit IdealDevice(Fault its_fault = {}) : fault(std::move(its_fault)) {}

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

// The reference would take seconds to draw a whole screen.
inline Frame on_a_few_cells(Frame frame) {
  if (!frame.plan.repetition) return frame;
  const auto [width, height] = frame.plan.images[0].size;
  frame.plan.repetition = {.over = {2 * width - 3, height + 5}, .patches = {2, 1}};
  return frame;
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

// A driver that takes each pass for another.
inline IdealDevice::Fault mistaking_passes(const std::function<void(Pass&)>& change) {
  return [=](Plan plan, Capture& capture) {
    for (Pass* pass : plan.passes()) change(*pass);
    capture = ideal_capture(plan);
  };
}

inline IdealDevice::Fault mistaking_draws(const std::function<void(Draw&)>& change) {
  return mistaking_passes([=](Pass& pass) {
    for (Step& step : pass.steps) {
      for (Draw* draw : step.draws()) change(*draw);
    }
  });
}

}  // namespace tileproof
