#include "plan/plan.h"

#include <algorithm>

namespace tileproof {

bool Step::writes(int attachment) const { return std::ranges::count(outputs, attachment) > 0; }

bool Step::reads(int attachment) const { return std::ranges::count(inputs, attachment) > 0; }

bool Step::reads_own_target() const {
  return std::ranges::any_of(commands, [&](const Command& each) { return reads_own_target(each); });
}

bool Step::reads_own_target(const Command& command) const {
  const auto* draw = std::get_if<Draw>(&command);
  return draw && reads_inputs(draw->program) &&
         std::ranges::any_of(inputs, [&](int input) { return input != kUnused && writes(input); });
}

int Plan::color_count() const {
  return static_cast<int>(std::ranges::count_if(attachments, is_color, &Attachment::format));
}

int Plan::depth() const { return color_count() < attachment_count() ? color_count() : kUnused; }

int Plan::stencil() const {
  return attachments.back().format == Format::S8_UINT ? attachment_count() - 1 : kUnused;
}

bool Plan::uses(const Step& step, int attachment) const {
  return is_color(attachments[attachment].format)
             ? step.writes(attachment) || step.reads(attachment)
             : step.has_depth || step.reads_depth;
}

bool Plan::uses(const Pass& pass, int attachment) const {
  return std::ranges::any_of(pass.steps, [&](const Step& step) { return uses(step, attachment); });
}

bool Plan::keeps(int attachment) const {
  bool kept = true;
  for (const Pass& pass : passes) {
    if (uses(pass, attachment)) kept = pass.ops[attachment].store != Store::dont_care;
  }
  return kept && !attachments[attachment].transient && !render_to_single_sampled;
}

int Plan::read_by_post_subpass() const {
  const auto post = std::ranges::find(posts, PostKind::subpass, &Post::kind);
  return post == posts.end() ? kUnused : post->attachment;
}

std::vector<const Step*> Plan::steps() const {
  std::vector<const Step*> all;
  for (const Pass& pass : passes) {
    for (const Step& step : pass.steps) all.push_back(&step);
  }
  return all;
}

void Plan::add_depth(Format format) {
  attachments.push_back({"depth", format});
  if (has_stencil(format)) attachments.push_back({"stencil", Format::S8_UINT});
}

Plan truncated_after(Plan plan, size_t step) {
  if (step + 1 == plan.steps().size()) return plan;
  size_t seen = 0;
  size_t passes = 0;
  while (seen <= step) {
    for (Step& each : plan.passes[passes++].steps) {
      if (seen++ > step) each.commands.clear();
    }
  }
  if (passes < plan.passes.size()) {
    for (Attachment& attachment : plan.attachments) attachment.resolve = Resolve::none;
  }
  plan.passes.resize(passes);
  plan.posts.clear();
  return plan;
}

Plan with_everything_stored(Plan plan) {
  plan.render_to_single_sampled = false;
  for (Attachment& attachment : plan.attachments) attachment.transient = false;
  for (Pass& pass : plan.passes) {
    for (Ops& ops : pass.ops) {
      if (ops.store == Store::dont_care) ops.store = Store::store;
    }
  }
  return plan;
}

}  // namespace tileproof
