// The recording and the checks beside a plan.

#include <algorithm>
#include <set>

#include "base/visit.h"
#include "plan/repetition.h"
#include "plan/transient_twin.h"
#include "plan/validity/parts.h"

namespace tileproof {
namespace validity {
namespace {

class FrameRules {
 public:
  explicit FrameRules(const Frame& frame) : plan_(frame.plan), checks_(frame.checks) {
    for (const Step* step : plan_.steps()) {
      for (const Draw* draw : step->draws()) {
        const auto& packing = draw->program.meaning().packing;
        for (int slot = 0; packing && slot < std::ssize(step->outputs); ++slot) {
          packed_outputs_.emplace(&**packing, step->outputs[slot], slot);
        }
      }
    }
  }

  void check(const Recording& recording) const {
    for (const std::string& name : recording.unmerged_steps) require_step(name);
    for (const std::string& name : recording.steps_with_location_gaps) require_step(name);
  }

  void check_checks() const {
    require(checks_.against_reference || !checks_.claims.empty(), "it has nothing to be judged by");
    require(checks_.against_reference || !plan_.repetition,
            "a plan that repeats needs the comparison with the reference");
    const auto is_multiview = [](const Pass* pass) { return pass->view_mask != 0; };
    require(checks_.claims.empty() || std::ranges::none_of(plan_.passes(), is_multiview),
            "a plan with multiview can have no claims");
    require(checks_.claims.size() <= limits::kClaims, "it can have up to {} claims",
            limits::kClaims);
    require(checks_.lanes.size() <= limits::kLanes && checks_.likenesses.size() <= limits::kViews,
            "it has too many lanes or likenesses");
    for (const std::string& name : checks_.checkpoints) require_step(name);
    for (const FieldLane& lane : checks_.lanes) within("field", lane.field, [&] { check(lane); });
    for (const int view : checks_.packed_views) check_packed(view);
    for (const auto [view, original] : checks_.likenesses) {
      require_colour(view);
      require_colour(original);
      require(plan_.format_of(view) == plan_.format_of(original),
              "{} cannot be like a view of another format", plan_.views[view].name);
    }
    if (checks_.light != kUnused) require_colour(checks_.light);
    for (const int view : checks_.before_storage) check_before_storage(view);
    for (const Check& each : checks_.claims) {
      within("claim", std::to_string(&each - checks_.claims.data()), [&] {
        if (const Plan* other = other_plan_of(each.claim)) {
          const Purpose purpose = each.control ? Purpose::rendering : Purpose::judging;
          within("its", "plan", [&] { validate(*other, purpose); });
          require(other->repetition == plan_.repetition &&
                      (!plan_.repetition || cell_of(*other) == cell_of(plan_)),
                  "its plan must repeat as the frame's does");
        }
        std::visit([&](const auto& claim) { check(claim); }, each.claim);
      });
    }
  }

 private:
  void require_step(const std::string& name) const {
    require(std::ranges::count(plan_.step_names(), name) > 0, "there is no step {:.80}", name);
  }

  void require_colour(int view) const {
    require_view(plan_, view);
    require(is_color(plan_.format_of(view)) && !plan_.views[view].format,
            "{} is not colour in its image's format", plan_.views[view].name);
  }

  void require_picture(int view) const {
    require_colour(view);
    require(plan_.image_of(view).samples == 1 && !plan_.image_of(view).transient,
            "{} must have one sample, and not be transient", plan_.views[view].name);
  }

  Size require_light() const {
    require(checks_.light != kUnused, "no view is named as the light");
    require_picture(checks_.light);
    return plan_.size_of(checks_.light);
  }

  void require_reference() const {
    require(checks_.against_reference, "it needs the comparison with the reference");
  }

  void require_drawn(int view) const {
    const auto draws_to = [&](const Pass* pass) {
      return pass->attachment(view) && plan_.uses(*pass, view) && !pass->on_chip_samples;
    };
    require(std::ranges::any_of(plan_.passes(), draws_to), "no pass draws to {}",
            plan_.views[view].name);
  }

  Size require_drawn_light() const {
    const Size size = require_light();
    require_drawn(checks_.light);
    return size;
  }

  std::vector<const FieldLane*> require_field(const std::string& field) const {
    std::vector<const FieldLane*> lanes;
    for (const FieldLane& lane : checks_.lanes) {
      if (lane.field == field) lanes.push_back(&lane);
    }
    require(!lanes.empty() && lanes.size() <= 4, "there is no field {:.80} of 1 to 4 lanes", field);
    return lanes;
  }

  // What the reference can draw with no help from a device.
  void require_one_drawing() const {
    const auto is_plain = [&](const Step* step) {
      const auto has_texture = [](const Draw* draw) { return !draw->textures.empty(); };
      return plan_.samples_of(*plan_.passes()[0], *step) == 1 &&
             std::ranges::none_of(step->draws(), has_texture);
    };
    require(plan_.operations.size() == 1 && std::ranges::all_of(plan_.steps(), is_plain),
            "the plan must be one pass with one sample and no textures");
  }

  void require_twin(const Plan& other) const {
    const auto shapes = [](const Plan& plan) {
      std::vector<std::tuple<Format, Size, int>> all;
      for (const Plane& each : plan.planes())
        all.emplace_back(each.format, each.size, each.samples);
      return all;
    };
    require(shapes(other) == shapes(plan_) && other.buffers.size() == plan_.buffers.size(),
            "its plan must have images and buffers like the frame's");
  }

  void require_panels(const std::vector<double>& roughness, const Picture& golden) const {
    const Size size = require_drawn_light();
    require_reference();
    require(Size{golden.width, golden.height} == size &&
                static_cast<size_t>(size.width) == size.height * roughness.size(),
            "the light and the golden must be a row of squares, one for each roughness");
  }

  // The reference bounds each field of a packed channel, and no other run of its bits.
  void require_packed_alike(const FieldLane::Part& part) const {
    for (const auto& [packing, view, slot] : packed_outputs_) {
      if (view != part.view || slot == packing->lighting_location) continue;
      const int attachment = slot - (slot > packing->lighting_location);
      bool is_a_slice = false;
      for (const Field& field : packing->fields) {
        for (const Component& component : field.components) {
          is_a_slice |= std::ranges::count(component.slices, Slice{attachment, part.channel,
                                                                   part.shift, part.bits}) > 0;
        }
      }
      require(is_a_slice, "no field lies there in the packing of the programs that write it");
    }
  }

  void check_parts(const std::vector<FieldLane::Part>& parts) const {
    require(!parts.empty() && parts.size() <= 32, "it needs 1 to 32 parts");
    int bits = 0;
    for (const FieldLane::Part& part : parts) {
      require_view(plan_, part.view);
      const FormatInfo& format = info(plan_.format_of(part.view));
      require(is_index(part.channel, format.channel_count) && part.shift >= 0 && part.bits > 0 &&
                  part.bits <= format.channels[part.channel].bits - part.shift,
              "a part lies outside its view's channels");
      bits += part.bits;
    }
    require(bits <= 32, "it can have up to 32 bits");
  }

  void check(const FieldLane& lane) const {
    require(!lane.field.empty() && lane.field.size() + lane.component.size() <= limits::kNameLength,
            "it needs a name of 1 to {} bytes", limits::kNameLength);
    check_parts(lane.parts);
    for (const FieldLane::Condition& condition : lane.when) check_parts(condition.parts);
    for (const FieldLane::Part& part : lane.parts) {
      require_colour(part.view);
      const FormatInfo& format = info(plan_.format_of(part.view));
      require(lane.kind != LaneKind::channel ||
                  (lane.parts.size() == 1 && part.bits == format.channels[part.channel].bits),
              "it must be one whole channel");
      const int first = lane.parts[0].view;
      require(plan_.size_of(part.view) == plan_.size_of(first) &&
                  plan_.image_of(part.view).samples == plan_.image_of(first).samples,
              "its parts must lie in views of one size");
      require_packed_alike(part);
    }
    if (!lane.from.empty()) require_step(lane.from);
    if (!lane.until.empty()) require_step(lane.until);
  }

  void check_packed(int view) const {
    require_colour(view);
    require(!checks_.lanes.empty(),
            "{} is packed and has no lane, so nothing of it would be compared",
            plan_.views[view].name);
  }

  // The judge gives such an image another format, which only passes can do with.
  void check_before_storage(int view) const {
    require_colour(view);
    require(!info(plan_.format_of(view)).is_integer() && plan_.image_of(view).samples == 1 &&
                plan_.image_of(view).poison == Poison::flat,
            "to be seen before storage, {} needs flat poison, one sample and no integers",
            plan_.views[view].name);
    const auto resolves = [](const Step* step) { return !step->resolves.empty(); };
    const auto is_on_chip = [](const Pass* pass) { return pass->on_chip_samples.has_value(); };
    const auto has_format = [](const View& each) { return each.format.has_value(); };
    require(plan_.passes().size() == plan_.operations.size() && checks_.claims.empty() &&
                std::ranges::none_of(plan_.steps(), resolves) &&
                std::ranges::none_of(plan_.passes(), is_on_chip) &&
                std::ranges::none_of(plan_.views, has_format),
            "a frame that is seen before storage has only plain passes, and no claims");
    for (const Step* step : plan_.steps()) {
      const size_t location = std::ranges::find(step->outputs, view) - step->outputs.begin();
      for (const Draw* draw : step->draws()) {
        require(!step->writes(view) || draw->target(location).op == BlendOp::off,
                "a view that is seen before storage cannot blend");
      }
    }
  }

  void check(const MatchesGolden& claim) const {
    const Size size = require_drawn_light();
    require_reference();
    require_one_drawing();
    require(!claim.golden || Size{(*claim.golden)->width, (*claim.golden)->height} == size,
            "the golden image has another size than the light");
  }

  void check(const SamePicture& claim) const {
    require_drawn_light();
    require_reference();
    if (claim.recording) check(*claim.recording);
  }

  void check(const SameBits& claim) const {
    require_reference();
    require_twin(claim.plan);
    for (const int view : claim.views) require_view(plan_, view);
  }

  void check(const JudgedAlike& claim) const {
    require_twin(claim.plan);
    const auto on_chip = [](const Plan& plan) {
      return std::ranges::any_of(plan.passes(), [](auto* pass) { return !!pass->on_chip_samples; });
    };
    require(claim.plan.step_names() == plan_.step_names() &&
                claim.plan.operations.size() == plan_.operations.size() && !on_chip(plan_) &&
                !on_chip(claim.plan),
            "its plan must have the frame's steps, and neither may multisample on chip");
  }

  void check(const OneColour& claim) const {
    require_reference();
    require_picture(claim.view);
  }

  void check(const BandsWithin& claim) const {
    require_panels(claim.roughness, *claim.golden);
    const std::vector<const Step*> steps = plan_.steps();
    require_one_drawing();
    require(steps.size() > 1 &&
                std::ranges::count(checks_.checkpoints, steps[steps.size() - 2]->name) > 0,
            "it needs a checkpoint before its last step");
    for (const FieldLane* lane : require_field(claim.normal)) {
      for (const FieldLane::Part& part : lane->parts) {
        require_drawn(part.view);
      }
    }
  }

  void check(const BandsLike& claim) const {
    require_panels(claim.roughness, *claim.golden);
    const int light = checks_.light;
    require(is_index(light, claim.plan.views.size()) &&
                claim.plan.size_of(light) == plan_.size_of(light) &&
                claim.plan.image_of(light).samples == 1 && !claim.plan.image_of(light).transient,
            "its plan must keep light of the same size, in the view of the same number");
  }

  void check(const KeepsDirections& claim) const {
    require_reference();
    require_picture(claim.view);
    require(claim.directions->size() == plan_.size_of(claim.view).pixels(),
            "it needs a direction for each pixel");
    if (claim.plan) require_twin(*claim.plan);
  }

  void check(const ShowsHighlight& /*claim*/) const {
    require_drawn_light();
    require_one_drawing();
  }

  void check(const Differs& claim) const {
    const Rect all = whole(require_light());
    require_reference();
    require(all.contains(claim.pixel[0], claim.pixel[1]) &&
                all.contains(claim.other_pixel[0], claim.other_pixel[1]),
            "its pixels must lie within the light");
  }

  void check(const ResolveKeeps& claim) const {
    require_reference();
    require_picture(claim.resolved);
    const int source = require_field(claim.field)[0]->parts[0].view;
    require(plan_.format_of(source) == plan_.format_of(claim.resolved) &&
                plan_.size_of(source) == plan_.size_of(claim.resolved),
            "the resolved view must have the format and size of the field's");
  }

  void check(const Outlives& claim) const {
    require_reference();
    for (const FieldLane* lane : require_field(claim.field)) {
      for (const FieldLane::Part& part : lane->parts) require_drawn(part.view);
    }
  }

  void check(const MergesAsTold& /*claim*/) const {
    require(!plan_.passes().empty(), "it needs a pass");
  }

  // They are compared with what the frame holds at its end.
  void require_inputs_kept(const Step& step) const {
    std::vector<int> planes;
    const auto require_kept = [&](int view) {
      require(view == kUnused || std::ranges::count(planes, plan_.plane_of(view)) == 0,
              "what its step reads must stay as it is to the end");
    };
    const auto follow = [&](const Pass& pass) {
      require(!pass.on_chip_samples, "no pass may multisample on chip");
      for (const Attachment& each : pass.attachments) require_kept(each.view);
      for (const Step& each : pass.steps) {
        for (const int view : &each == &step ? plan_.views_read(pass, step) : std::vector<int>{}) {
          if (view != kUnused) planes.push_back(plan_.plane_of(view));
        }
        std::ranges::for_each(each.outputs, require_kept);
        std::ranges::for_each(each.resolves, require_kept, &StepResolve::to);
        for (const Command& command : each.commands) {
          require_kept(match(
              command,
              [&](const Draw& draw) { return draw.depth.write ? plan_.depth_of(pass) : kUnused; },
              [](const ClearRect& clear) { return clear.view; }));
        }
      }
    };
    for (const Operation& operation : plan_.operations) {
      match(
          operation, follow,
          [&](const ViewTransfer& transfer) {
            require(transfer.layers == 1, "no transfer may have several layers");
            require_kept(transfer.to);
          },
          [&](const Dispatch& dispatch) { require_kept(dispatch.target); });
    }
  }

  void check(const KeepsBitsOnChip& claim) const {
    require_reference();
    const std::vector<const Step*> steps = plan_.steps();
    const auto found = std::ranges::find(steps, claim.step, &Step::name);
    require(found != steps.end(), "there is no step {:.80} in a pass", claim.step);
    const Step& step = **found;
    require(step.only_output() != kUnused &&
                pieces_in(plan_.format_of(step.only_output())).channels > 0,
            "its step needs one output, of floats or of at least 8 bits of UNORM or sRGB");
    require(std::ranges::any_of(step.inputs, [](int view) { return view != kUnused; }),
            "its step needs an input");
    require_inputs_kept(step);
    require(claim.program.meaning().name == "show_bits", "its program must be show_bits");
    for (const TransientTwin& twin : transient_twins(plan_, claim))
      within("its", "transient twin", [&] { validate(twin.plan); });
  }

  const Plan& plan_;
  const Checks& checks_;
  std::set<std::tuple<const Packing*, int, int>> packed_outputs_;  // With the view and the slot.
};

}  // namespace
}  // namespace validity

void validate(const Frame& frame) {
  validate(frame.plan);
  const validity::FrameRules rules(frame);
  validity::within("the", "recording", [&] { rules.check(frame.recording); });
  validity::within("the", "checks", [&] { rules.check_checks(); });
}

}  // namespace tileproof
