#include "judge/trial.h"

#include <stdexcept>
#include <utility>

#include "base/errors.h"
#include "base/heap.h"
#include "base/phase_clock.h"
#include "base/text.h"
#include "gpu/renderer.h"
#include "judge/goldens.h"
#include "judge/pictures.h"
#include "judge/rules.h"
#include "reference/render.h"

namespace tileproof {
namespace {

constexpr double kMostUnchecked = 0.02;
constexpr int kLargeFramePixels = 1 << 20;
constexpr rules::Rule kValidUse =
    "The suite and every layer above the driver must use Vulkan validly.";

// Ends a case whose result already says why.
struct Failed {};

bool has_undefined(const ExpectedImage& image) {
  return std::ranges::any_of(image.states, [](const TexelState& each) { return each.undefined; });
}

}  // namespace

CaseResult Trial::run(void (*body)(Trial&)) {
  try {
    body(*this);
  } catch (const Failed&) {
  } catch (const Unsupported& missing) {
    result_ = {.status = Status::skip, .message = missing.what()};
  } catch (const DriverError& error) {
    record(failure(Basis::contract, error.what(), "A valid frame must render."));
  } catch (const std::logic_error& error) {
    record(failure(Basis::contract, text("a fault in tileproof, not the driver: {}", error.what()),
                   kValidUse));
  }
  if (const auto messages = gpu::take_validation_messages(); !messages.empty()) {
    result_.status = Status::pass;  // It outranks any other finding, which it may have caused.
    record(failure(Basis::contract, "validation: " + messages[0], kValidUse));
    metric("validation_messages", static_cast<double>(messages.size()));
  }
  if (samples_ > 0 && result_.status != Status::skip) {
    metric("checked_samples", static_cast<double>(samples_ - unchecked_));
    metric("unchecked_samples", static_cast<double>(unchecked_));
    metric("digest", text("{:016x}", digest_));
  }
  return std::move(result_);
}

const std::string& Trial::label(const std::string& axis) const {
  for (const auto& [name, value] : variant_.labels) {
    if (name == axis) return value;
  }
  throw std::logic_error("the case has no axis " + axis);
}

Plan Trial::plan(Frame frame) const {
  if (!frame.layout) frame.layout = &layout_;
  return plan_of(frame);
}

Format Trial::depth_stencil_format() const {
  return renderer_.can_attach(Format::D24_UNORM_S8_UINT) ? Format::D24_UNORM_S8_UINT
                                                         : Format::D32_SFLOAT_S8_UINT;
}

// A 1080p frame and its reference take 200 MB, which a phone cannot spare for each of its cores,
// nor on top of what smaller frames have left in the caches.
void Trial::wait_for_room(const Plan& plan) {
  static std::mutex large_frame;
  static Size last_size;
  if (room_ || plan.size.width * plan.size.height < kLargeFramePixels) return;
  room_ = std::unique_lock(large_frame);
  if (std::exchange(last_size, plan.size) != plan.size) {
    renderer_.forget_pipelines();
    reference::forget_cached();
  }
  return_free_memory();
}

Capture Trial::render(const Plan& plan, Path on_path) {
  wait_for_room(plan);
  note_traits(plan);
  return renderer_.render(plan, on_path, id_);
}

MergeFeedback Trial::merge_feedback(const Plan& plan) {
  note_traits(plan);
  return renderer_.merge_feedback(plan, path());
}

Judged Trial::verify(const Plan& plan, Path on_path) {
  renderer_.require_support(plan, on_path);
  Judged judged = judge(plan, plan, [&](const Plan& each) { return render(each, on_path); });
  note_coverage(judged);
  Finding& finding = judged.finding;
  if (on_path != path() && finding.failed()) {
    finding.message = text("on the {} path, {}", name_of(on_path), finding.message);
  }
  if (finding.status != Status::pass && plan.layout && plan.layout->engine_functions) {
    if (finding.failed()) {
      finding.basis = Basis::contract;
      finding.rule = rules::kEngineFunctions;
    } else {
      finding.message += "; if RoundTrip.before_storage fails, the engine's function did it";
    }
  }
  expect(std::move(finding));
  return judged;
}

Finding Trial::mistake(const Plan& intended, const Plan& rendered) {
  return judge(intended, rendered, [&](const Plan& each) { return render(each); }).finding;
}

// What reports group failures by, beyond the variant's own labels.
void Trial::note_traits(const Plan& plan) {
  const auto flag = [&](const char* name, bool is_set) {
    std::string& value = result_.traits[name];
    value = is_set || value == "yes" ? "yes" : "no";
  };
  bool self_read = false;
  bool blends = false;
  bool discards = false;
  for (const Step* step : plan.steps()) {
    self_read |= step->reads_own_target();
    for (const Command& command : step->commands) {
      const auto* draw = std::get_if<Draw>(&command);
      if (!draw) continue;
      discards |= draw->effect == Effect::discard || draw->effect == Effect::early_discard;
      blends |= std::ranges::any_of(draw->targets, [](Target t) { return t.op != BlendOp::off; });
    }
  }
  flag("msaa", plan.samples > 1);
  flag("self_read", self_read);
  flag("blending", blends);
  flag("discard", discards);
  flag("transient", std::ranges::any_of(plan.attachments, &Attachment::transient));
  flag("depth_read", std::ranges::any_of(plan.steps(), &Step::reads_depth));
  flag("stencil", plan.stencil() != kUnused);
  if (plan.depth() != kUnused) {
    result_.traits["depth_format"] = info(plan.attachments[plan.depth()].format).name;
  }
}

void Trial::note_coverage(const Judged& judged) {
  const PhaseTimer timer(Phase::comparison);
  const size_t samples = judged.expected->images[0].states.size();
  samples_ += samples;
  unchecked_ += judged.unchecked;
  if (static_cast<double>(judged.unchecked) > kMostUnchecked * static_cast<double>(samples)) {
    throw std::logic_error(text("the frame leaves {} of {} samples unchecked, which is too many",
                                judged.unchecked, samples));
  }
  const Capture& capture = judged.last();
  for (size_t i = 0; i < capture.images.size(); ++i) {
    if (has_undefined(judged.expected->images[i])) continue;
    digest_ = digest(capture.resolved[i], digest(capture.images[i], digest_));
  }
}

void Trial::record(Finding finding) {
  if (finding.status <= result_.status) return;
  result_.status = finding.status;
  result_.basis = finding.basis;
  result_.message = std::move(finding.message);
  result_.rule = std::move(finding.rule);
  result_.pictures.merge(finding.pictures);
  result_.values = std::move(finding.values);
  if (finding.bad_pixels > 0) {
    metric("bad_pixels", static_cast<double>(finding.bad_pixels));
    metric("worst_error", finding.worst_error);
  }
}

void Trial::expect(Finding finding) {
  record(std::move(finding));
  if (result_.status == Status::fail) throw Failed{};
}

void Trial::expect_damage(const Finding& finding, const std::string& mistake,
                          std::string_view lane) {
  if (finding.failed() && finding.lane.starts_with(lane)) return metric("damage", finding.message);
  expect(failure(Basis::spec,
                 finding.failed()
                     ? text("{} did other damage than it must: {}", mistake, finding.message)
                     : text("{} did no damage, so the driver did not do as it was told", mistake),
                 rules::kOutput));
}

void Trial::expect_golden(const Judged& judged, const std::string& name) {
  const auto ideal = ideal_rendering(judged.plan);
  const Image& light = ideal->images[kLighting].ideal;
  const Picture golden = is_builtin(layout_) ? stored_golden(name) : display(light);
  const Picture got = display(judged.lit().image);
  metric("golden_difference",
         static_cast<double>(worst_difference(golden, got, whole(judged.plan.size))));
  expect(matches_golden(judged.lit(), golden, light));
}

}  // namespace tileproof
