#include <algorithm>

#include "base/embedded.h"
#include "deferred/bundle.h"
#include "explain/plain.h"
#include "explain/repair.h"
#include "explain/trees.h"
#include "plan/additions.h"
#include "plan/link.h"
#include "plan/probe.h"
#include "program/meanings.h"
#include "program/probes.h"

namespace tileproof::explain {
namespace {

using Fit = std::function<bool(const Interface&)>;

Program from_a_library(const Meaning& meaning, const Layout* users_layout, const Fit& fit) {
  const auto from = [&](const Layout& layout) {
    const bool is_its =
        !meaning.packing || **meaning.packing == static_cast<const Packing&>(layout);
    return is_its ? layout.programs.find(meaning, fit) : std::nullopt;
  };
  std::optional<Program> found = common_programs().find(meaning, fit);
  if (!found && users_layout) found = from(*users_layout);
  if (!found && users_layout && users_layout->generated) found = from(*users_layout->generated);
  constexpr std::string_view kEnding = ".bundle";
  for (const EmbeddedFile& file : embedded_files()) {
    if (found || !file.name.ends_with(kEnding) || file.name.starts_with("common")) continue;
    found =
        from(builtin_layout(std::string(file.name.substr(0, file.name.size() - kEnding.size()))));
  }
  return found.value_or(Program::wanted(meaning));
}

// The plain program that is nearest to this one, and can do with what its step has left.
Program plain_program_for(const Plan& plan, const Pass& pass, const Step& step, Draw& draw) {
  Meaning meaning = draw.program.meaning();
  const std::string& name = meaning.name;
  const auto is_unused = [](int view) { return view == kUnused; };
  const bool reads =
      draw.program.interface().reads_attachments() && !step.inputs.empty() && !step.outputs.empty();
  const bool has_second_input = step.inputs.size() == 2 && step.inputs[1] != kUnused;
  const bool has_one_output = step.outputs.size() == 1;
  bool suits = name == "paint";
  if (name == "fold")
    suits = reads && std::ranges::equal(step.inputs, step.outputs, {}, is_unused, is_unused);
  if (name == "copy") suits = reads && (step.reads_depth || has_second_input);
  if (name == "shadowed")
    suits = reads && has_second_input && !draw.textures.empty() && draw.textures[0].compare;
  if (name == "sample" || name == "textured") suits = !draw.textures.empty();
  if (!suits) {
    draw.textures.clear();
    if (reads && (!has_one_output || is_inspector(draw.program)))
      return inspector(plan, pass, step);
    meaning = {reads ? "gather" : "paint"};
  }
  return probe_program(meaning, interface_in(plan, pass, step, draw.textures, reads));
}

Program program_for(const Plan& plan, const Pass& pass, const Step& step, Draw& draw,
                    const Layout* users_layout) {
  const Program& program = draw.program;
  if (is_plain(program)) return plain_program_for(plan, pass, step, draw);
  const Fit fit = [&](const Interface& each) { return fits(each, plan, pass, step, draw); };
  if (program.is_built() && fit(program.interface())) return program;
  const Meaning& meaning = program.meaning();
  if (!meaning.tree && !is_probe(meaning)) return from_a_library(meaning, users_layout, fit);
  const bool reads = program.interface().reads_attachments() && !step.inputs.empty();
  const Interface wanted = interface_in(plan, pass, step, draw.textures, reads);
  return meaning.tree ? retargeted(program, wanted) : probe_program(meaning, wanted);
}

void fit_constants(Draw& draw, Size target, double seed) {
  const Interface& interface = draw.program.interface();
  std::erase_if(draw.constants, [&](const auto& each) { return !interface.constant(each.first); });
  for (const Constant& constant : interface.constants) {
    std::vector<double>& value = draw.constants[constant.name];
    value.resize(constant.count, constant.name == "seed" ? seed : 0);
    if (constant.name == "target_size") value = {1.0 * target.width, 1.0 * target.height};
  }
}

void fit_vertex_program(Draw& draw) {
  const Meaning& meaning = draw.vertex_program.meaning();
  const bool is_points = draw.mesh->topology == Topology::points;
  if (!meaning.tree && is_points != (meaning.style == kPointsStyle))
    draw.vertex_program = mesh_program(is_points ? kPointsStyle : "");
  if (draw.program.interface().buffer == BufferUse::none &&
      draw.vertex_program.interface().buffer == BufferUse::none) {
    draw.buffer = kUnused;
  }
}

// Some frames make a channel narrow on purpose, as for alpha to coverage.
void describe_formats_anew(Plan& plan) {
  std::map<Draw*, uint32_t> before;
  for_each_draw(plan, [&](Draw& draw) {
    auto old = draw.constants.extract("narrow_channels");
    if (old) before[&draw] = static_cast<uint32_t>(old.mapped()[0]);
  });
  finish_probe_draws(plan);
  for (const auto& [draw, channels] : before) {
    std::vector<double>& value = draw->constants["narrow_channels"];
    value.resize(1);
    value[0] = static_cast<uint32_t>(value[0]) | channels;
  }
}

}  // namespace

void relink(Frame& frame, const Layout* users_layout) {
  constexpr double kSeedsPerDraw = 1 << 18;
  Plan& plan = frame.plan;
  std::vector<std::string>& checkpoints = frame.checks.checkpoints;
  double seed = 0;
  const Step* last = nullptr;
  for_each_step(plan, [&](Pass& pass, Step& step) {
    for (Draw* draw : step.draws()) {
      draw->program = program_for(plan, pass, step, *draw, users_layout);
      fit_constants(*draw, plan.size_of(pass), seed += kSeedsPerDraw);
      fit_vertex_program(*draw);
      if (last && is_inspector(draw->program) && !std::ranges::count(checkpoints, last->name))
        checkpoints.push_back(last->name);
    }
    for (Check& check : frame.checks.claims) {
      auto* claim = std::get_if<KeepsBitsOnChip>(&check.claim);
      const Fit fit = [&](const Interface& each) { return fits(each, plan, pass, step, Draw{}); };
      if (claim && claim->step == step.name && !fit(claim->program.interface()))
        claim->program = from_a_library(claim->program.meaning(), users_layout, fit);
    }
    last = &step;
  });
  for (Operation& operation : plan.operations) {
    auto* dispatch = std::get_if<Dispatch>(&operation);
    if (!dispatch) continue;
    if (dispatch->textures.empty() && !dispatch->program.interface().textures.empty()) continue;
    if (is_plain(dispatch->program)) fit_sample_reader(plan, *dispatch);
    if (dispatch->program.is_built() && dispatch->program.interface().buffer == BufferUse::none)
      dispatch->buffer = kUnused;
  }
  describe_formats_anew(plan);
}

}  // namespace tileproof::explain
