#include "plan/additions.h"

#include <algorithm>

#include "plan/link.h"
#include "plan/shapes.h"
#include "plan/validate.h"
#include "program/meanings.h"

namespace tileproof {
namespace {

// Its poison is a pattern of its own where it can be, so that texels of its source show in it.
int add_result(Plan& plan, int source, const std::string& kind, int scale = 1, int samples = 1) {
  const Size size = plan.size_of(source);
  return plan.add_image({.name = kind + " " + plan.views[source].name,
                         .format = plan.format_of(source),
                         .size = {size.width * scale, size.height * scale},
                         .samples = samples});
}

ViewTransfer transfer_to(const Plan& plan, const std::string& kind, int from, int to) {
  return {plan.unused_name(kind + " of " + plan.views[from].name), from, to};
}

Draw covering(Program program, Size size) {
  return draw_of(std::move(program), FlatMesh(size).quad(whole(size), 0.5));
}

int add_sampling_pass(Plan& plan, const std::string& meaning, Texture texture, int scale) {
  const int result =
      add_result(plan, texture.view, meaning == "sample" ? "sampled" : "outline of", scale);
  const Size size = plan.size_of(result);
  Draw draw = covering(Program::wanted({meaning}), size);
  draw.textures = {texture};
  draw.constants["target_size"] = {static_cast<double>(size.width),
                                   static_cast<double>(size.height)};
  plan.operations.emplace_back(Pass{
      .attachments = {{result, Load::dont_care}},
      .steps = {
          {.name = plan.unused_name("post-process"), .outputs = {result}, .commands = {draw}}}});
  link(plan, common_programs());
  return result;
}

int like(Frame& frame, int view, int original) {
  frame.checks.likenesses.push_back({view, original});
  return view;
}

}  // namespace

Draw draw_of(Program program, Shared<Mesh> mesh) {
  static const Program usual = mesh_program();
  const bool is_points = mesh->topology == Topology::points;
  Draw draw{.vertex_program = is_points ? mesh_program(kPointsStyle) : usual,
            .mesh = std::move(mesh)};
  draw.program = std::move(program);
  return draw;
}

int add_resolve(Plan& plan, int view, ResolveBy how, std::optional<ResolveMode> mode) {
  if (how == ResolveBy::none) return view;
  const int resolved = add_result(plan, view, "resolved");
  if (how == ResolveBy::command) {
    plan.operations.emplace_back(Resolve{transfer_to(plan, "vkCmdResolveImage", view, resolved)});
    return resolved;
  }
  std::vector<Step>& steps = plan.passes().back()->steps;
  const auto last = std::find_if(steps.rbegin(), steps.rend(),
                                 [&](const Step& step) { return plan.attaches(step, view); });
  if (last == steps.rend()) throw InvalidPlan("no step of the last pass draws to what is resolved");
  last->resolves.push_back(
      {view, resolved, mode.value_or(usual_resolve_mode(plan.format_of(view)))});
  return resolved;
}

int add_copy(Frame& frame, int view) {
  const int copied = add_result(frame.plan, view, "copied", 1, frame.plan.image_of(view).samples);
  frame.plan.operations.emplace_back(Copy{transfer_to(frame.plan, "copy", view, copied)});
  return like(frame, copied, view);
}

int add_blit(Frame& frame, int view, bool mirrored) {
  const int enlarged = add_result(frame.plan, view, "enlarged", 2);
  const std::string kind = mirrored ? "mirrored blit" : "blit";
  frame.plan.operations.emplace_back(Blit{transfer_to(frame.plan, kind, view, enlarged), mirrored});
  return like(frame, enlarged, view);
}

int add_enlarging_pass(Frame& frame, int view, Filter filter) {
  const int enlarged = add_sampling_pass(frame.plan, "sample", {view, filter}, 2);
  return filter == Filter::nearest ? like(frame, enlarged, view) : enlarged;
}

int add_post_process(Frame& frame, int view) {
  return like(frame, add_sampling_pass(frame.plan, "sample", {view}, 1), view);
}

int add_outline(Frame& frame, int view, bool gathers) {
  const int result = add_sampling_pass(frame.plan, "outline", {view}, 1);
  frame.plan.passes().back()->steps[0].draws()[0]->constants["gathers"] = {gathers ? 1.0 : 0.0};
  return result;
}

int add_step_after_resolve(Plan& plan, int resolved) {
  const int result = add_result(plan, resolved, "mapped");
  const Step step{.name = plan.unused_name("tone mapping"),
                  .outputs = {result},
                  .inputs = {kUnused, resolved},
                  .commands = {covering(Program::wanted_reader({"copy"}), plan.size_of(result))}};
  Pass& pass = *plan.passes().back();
  pass.attachments.push_back({resolved, Load::dont_care});
  pass.attachments.push_back({result, Load::dont_care});
  pass.steps.push_back(step);
  link(plan, common_programs());
  return result;
}

int add_dispatch(Plan& plan, int view) {
  constexpr Codes kPoisonEntry{0x42280000, 0x42280000, 0x42280000, 0x42280000};
  plan.buffers.push_back(
      {"samples of " + plan.views[view].name, std::vector<Codes>(1, kPoisonEntry)});
  const int buffer = static_cast<int>(plan.buffers.size()) - 1;
  Dispatch dispatch{
      {.program = Program::wanted({"read_samples"}), .textures = {{view}}, .buffer = buffer},
      plan.unused_name("dispatch over " + plan.views[view].name)};
  fit_sample_reader(plan, dispatch);
  plan.operations.emplace_back(std::move(dispatch));
  link(plan, common_programs());
  return buffer;
}

void fit_sample_reader(Plan& plan, Dispatch& dispatch) {
  constexpr uint32_t kGroupSide = 8;
  const int view = dispatch.textures[0].view;
  const Size size = plan.size_of(view);
  const auto samples = static_cast<uint32_t>(plan.image_of(view).samples);
  dispatch.groups = {(size.width + kGroupSide - 1) / kGroupSide,
                     (size.height + kGroupSide - 1) / kGroupSide, samples};
  Buffer& buffer = plan.buffers[dispatch.buffer];
  buffer.entries = std::vector(size.pixels() * samples, buffer.entries->front());
  buffer.format = info(plan.format_of(view)).is_integer() ? Format::R32G32B32A32_UINT
                                                          : Format::R32G32B32A32_SFLOAT;
  dispatch.program = Program::wanted(dispatch.program.meaning());
}

}  // namespace tileproof
