// What an operation may rely on earlier ones to have left.

#include <algorithm>
#include <set>

#include "base/visit.h"
#include "plan/validity/parts.h"

namespace tileproof::validity {
namespace {

class Lifetimes {
 public:
  explicit Lifetimes(const Plan& plan) : plan_(plan), planes_(plan.planes().size()) {}

  void follow(const Pass& pass) {
    for (const int index : pass.view_indices()) {
      view_index_ = index;
      follow_one_view(pass);
    }
    view_index_ = 0;
  }

  void follow_one_view(const Pass& pass) {
    const Rect area = plan_.area_of(pass);
    for (const Attachment& attachment : pass.attachments) {
      if (!plan_.uses(pass, attachment.view)) continue;
      within("attachment", plan_.views[attachment.view].name, [&] { load(pass, attachment); });
    }
    for (const Step& step : pass.steps) within("step", step.name, [&] { follow(pass, step); });
    for (const Attachment& attachment : pass.attachments) {
      if (!plan_.uses(pass, attachment.view) || attachment.store != Store::dont_care) continue;
      state_of(attachment.view).undefined.push_back(area);
    }
  }

  void follow(const ViewTransfer& transfer, bool is_whole) {
    for (int layer = 0; layer < transfer.layers; ++layer) {
      State& target = planes_[plan_.plane_of(transfer.to, layer)];
      const State& source = planes_[plan_.plane_of(transfer.from, layer)];
      require_known(transfer.from, layer);
      target.is_touched |= is_whole;
      if (!source.undefined.empty()) target.undefined.push_back(whole(plan_.size_of(transfer.to)));
    }
  }

  void follow(const Copy& copy) {
    follow(copy, !copy.region || is_color(plan_.format_of(copy.to)));
  }
  void follow(const ViewTransfer& transfer) { follow(transfer, true); }

  void follow(const Dispatch& dispatch) {
    for (const Texture& texture : dispatch.textures) require_known(texture.view, 0);
    if (dispatch.target == kUnused) written_buffers_.insert(dispatch.buffer);
    if (dispatch.target != kUnused) state_of(dispatch.target).is_touched = true;
  }

  void check_buffers() const {
    for (const Invocation* invocation : plan_.invocations()) {
      require(invocation->program.interface().buffer == BufferUse::written ||
                  !written_buffers_.contains(invocation->buffer),
              "the reference lets no program read a buffer that a dispatch writes");
    }
  }

 private:
  struct State {
    bool is_touched = false;
    std::optional<Rect> first_area;
    std::vector<Rect> undefined;
  };

  State& state_of(int view) { return planes_[plan_.plane_of(view, view_index_)]; }

  // The clear that poisons depth may round either way, and no stage has shown which.
  void require_known(int view, int layer) const {
    require(planes_[plan_.plane_of(view, layer)].is_touched || !is_depth(plan_.format_of(view)),
            "it reads {}, a depth that no pass has used", plan_.views[view].name);
  }

  void clear(int view, Rect area) {
    std::erase_if(state_of(view).undefined, [&](Rect each) { return area.contains(each); });
  }

  // A transient image need not keep its poison, so nothing may see what it held at first.
  void touch(int view, Rect area, bool keeps_contents) {
    State& state = state_of(view);
    if (plan_.image_of(view).transient) {
      require(state.is_touched ? area == state.first_area : !keeps_contents,
              "a transient image has nothing to load at first, and one render area for good");
    }
    if (!state.is_touched) state.first_area = area;
    state.is_touched = true;
  }

  void load(const Pass& pass, const Attachment& attachment) {
    const int view = attachment.view;
    const Rect area = plan_.area_of(pass);
    // The judge sees the samples in a twin of the image, which a clear poisons.
    require(!pass.on_chip_samples || attachment.load != Load::load ||
                (!state_of(view).is_touched && plan_.image_of(view).poison == Poison::flat),
            "a pass that multisamples on chip can only load flat poison");
    touch(view, area, attachment.load == Load::load || attachment.load == Load::none);
    if (attachment.load == Load::clear) clear(view, area);
    if (attachment.load == Load::dont_care ||
        (attachment.load == Load::none && attachment.store != Store::none)) {
      state_of(view).undefined.push_back(area);
    }
  }

  void require_defined(const Pass& pass, int view) {
    require(state_of(view).undefined.empty() && pass.attachment(view)->load != Load::none,
            "a draw tests against {}, which was discarded and not cleared since",
            plan_.views[view].name);
  }

  void follow(const Pass& pass, const Draw& draw) {
    for (const Texture& texture : draw.textures) require_known(texture.view, 0);
    if (draw.depth.test.value_or(Compare::always) != Compare::always || draw.depth.bounds) {
      require_defined(pass, plan_.depth_of(pass));
    }
    for (const auto& face : {draw.stencil, draw.back_stencil}) {
      if (face && face->test != Compare::always) require_defined(pass, plan_.stencil_of(pass));
    }
  }

  void follow(const Pass& pass, const Step& step) {
    for (const Command& command : step.commands) {
      match(
          command, [&](const Draw& draw) { follow(pass, draw); },
          [&](const ClearRect& rect) { clear(rect.view, rect.area); });
    }
    for (const StepResolve& resolve : step.resolves) {
      touch(resolve.to, plan_.area_of(pass), false);
      for (int aspect = 0; aspect <= has_stencil(plan_.format_of(resolve.to)); ++aspect) {
        const State& source = planes_[plan_.plane_of(resolve.from, view_index_) + aspect];
        State& target = planes_[plan_.plane_of(resolve.to, view_index_) + aspect];
        target.is_touched = true;
        std::ranges::copy(source.undefined, std::back_inserter(target.undefined));
      }
    }
  }

  const Plan& plan_;
  std::vector<State> planes_;
  std::set<int> written_buffers_;
  int view_index_ = 0;
};

}  // namespace

void check_lifetimes(const Plan& plan) {
  Lifetimes lifetimes(plan);
  for (const Operation& operation : plan.operations) {
    std::visit([&](const auto& each) { lifetimes.follow(each); }, operation);
  }
  lifetimes.check_buffers();
}

}  // namespace tileproof::validity
