#include "plan/frame_text.h"

#include <algorithm>
#include <set>

#include "base/pieces.h"
#include "base/text.h"
#include "base/visit.h"
#include "plan/draw_text.h"
#include "plan/path_traits.h"
#include "plan/traits.h"
#include "program/text/assembly.h"
#include "program/text/source.h"

namespace tileproof {
namespace {

constexpr size_t kMostTextLines = 400;
constexpr size_t kMostOutlineLines = 200;
constexpr size_t kMostCommandsShown = 12;
constexpr size_t kLeastProgramLines = 20;

std::string first_lines(const std::string& all, size_t most) {
  const std::vector<std::string_view> lines = pieces_of(all, '\n');
  if (lines.size() <= most) return all;
  return text("{}\n... {} more lines are left out\n", joined(std::span(lines).first(most), "\n"),
              with_commas(lines.size() - most));
}

bool is_engine_shader(const Program& program) {
  const auto& packing = program.meaning().packing;
  return packing && (*packing)->engine_functions;
}

class Outline {
 public:
  explicit Outline(const Frame& frame)
      : frame_(frame), plan_(frame.plan), programs_(programs_of(plan_)) {}

  std::string run(bool with_programs) {
    out_ = text("Path: {}\nRecording: {}\n", name_of(frame_.path), recording_text());
    if (const auto& repetition = plan_.repetition)
      out_ += text("This is one cell, which is repeated over {}\n", text_of(repetition->over));
    out_ += "\n";
    for (const ImageSpec& image : plan_.images) add_image(image);
    for (const View& view : plan_.views) add_view(view);
    for (const Buffer& buffer : plan_.buffers)
      out_ += text("Buffer {}: {} entries of 16 bytes\n", buffer.name, buffer.entries->size());
    for (const Operation& operation : plan_.operations) add_operation(operation);
    out_ = first_lines(out_, kMostOutlineLines);
    if (with_programs) add_programs();
    return std::move(out_);
  }

 private:
  std::string recording_text() const {
    const Recording& recording = frame_.recording;
    std::vector<std::string> all = recording.ways.words();
    if (recording.split != Split::pass)
      all.push_back(text("a {} for each pass", name_of(recording.split)));
    if (recording.disallow_merging) all.emplace_back("merging disallowed");
    for (const std::string& step : recording.unmerged_steps) all.push_back(step + " not merged");
    for (const std::string& step : recording.steps_with_location_gaps)
      all.push_back("gaps in the locations of " + step);
    if (recording.dispatches_in_parts) all.emplace_back("dispatches in parts");
    if (recording.named_aspects)
      all.push_back(text("aspects named: {}", name_of(*recording.named_aspects)));
    return all.empty() ? "the usual" : joined(all);
  }

  const std::string& view_name(int view) const { return plan_.views[view].name; }

  std::string views_text(const std::vector<int>& views) const {
    std::vector<std::string> names;
    for (const int view : views) names.push_back(view == kUnused ? "(none)" : view_name(view));
    return joined(names);
  }

  std::string label_of(const Program& program) const {
    return text("#{} {}", std::ranges::find(programs_, program) - programs_.begin() + 1,
                program.name());
  }

  void add_image(const ImageSpec& image) {
    out_ += text("Image {}: {}, {}", image.name, info(image.format).name, text_of(image.size));
    if (image.samples > 1) out_ += text(", {} samples", image.samples);
    if (image.levels > 1) out_ += text(", {} levels", image.levels);
    if (image.layers > 1) out_ += text(", {} layers", image.layers);
    out_ += text("{}{}\n", image.is_cube ? ", cube" : "", image.transient ? ", transient" : "");
  }

  void add_view(const View& view) {
    const std::string& image = plan_.images[view.image].name;
    if (view.level == 0 && view.layer == 0 && !view.format &&
        (view.name == image || view.is_stencil))
      return;
    out_ += text("View {}: level {} and layer {} of {}{}\n", view.name, view.level, view.layer,
                 image, view.format ? text(", as {}", info(*view.format).name) : "");
  }

  void add_constants(const Invocation& invocation) {
    std::vector<std::string> all;
    for (const auto& [name, numbers] : invocation.constants)
      all.push_back(text("{} = {}", name, numbers_text(numbers)));
    if (!all.empty()) out_ += text("      constants: {}\n", joined(all));
  }

  std::string value_text(int view, const Vec4& value) const {
    return numbers_text(std::span(value).first(info(plan_.format_of(view)).channel_count));
  }

  void add_command(const Command& command) {
    match(
        command,
        [&](const Draw& draw) {
          out_ += text("    draw {}, with {} and {}\n", mesh_text(*draw.mesh),
                       label_of(draw.program), label_of(draw.vertex_program));
          const std::vector<std::string> state = unusual_state_text(plan_, draw);
          if (!state.empty()) out_ += text("      {}\n", joined(state, "; "));
          add_constants(draw);
        },
        [&](const ClearRect& clear) {
          out_ += text("    vkCmdClearAttachments: {}, {}, to {}\n", view_name(clear.view),
                       text_of(clear.area), value_text(clear.view, clear.value));
        });
  }

  void add_step(const Step& step) {
    std::vector<std::string> uses;
    if (!step.outputs.empty()) uses.push_back("writes " + views_text(step.outputs));
    if (!step.inputs.empty()) uses.push_back("reads " + views_text(step.inputs));
    if (step.has_depth) uses.emplace_back("has the depth-stencil attachment");
    if (step.reads_depth) uses.emplace_back("reads depth");
    out_ += text("  step {}: {}\n", step.name, joined(uses, "; "));
    const size_t count = step.commands.size();
    const size_t shown = count > kMostCommandsShown ? kMostCommandsShown / 2 : count;
    for (size_t i = 0; i < shown; ++i) add_command(step.commands[i]);
    if (shown < count) {
      out_ += text("    ... {} more draws or clears, and then\n", with_commas(count - shown - 1));
      add_command(step.commands.back());
    }
    for (const StepResolve& resolve : step.resolves) {
      out_ += text("    resolve {} into {}, by {}\n", view_name(resolve.from),
                   view_name(resolve.to), name_of(resolve.mode));
    }
  }

  void add_pass(const Pass& pass) {
    out_ += text("\nPass {}", ++passes_);
    if (pass.area) out_ += ", render area " + text_of(*pass.area);
    if (pass.on_chip_samples) out_ += text(", {} samples on chip", *pass.on_chip_samples);
    if (pass.view_mask) out_ += text(", view mask {:#x}", pass.view_mask);
    out_ += "\n";
    for (const Attachment& each : pass.attachments) {
      out_ += text("  attaches {}: load op {}{}, store op {}\n", view_name(each.view),
                   name_of(each.load),
                   each.load == Load::clear ? " to " + value_text(each.view, each.clear) : "",
                   name_of(each.store));
    }
    for (const Step& step : pass.steps) add_step(step);
  }

  void add_transfer(std::string_view kind, const ViewTransfer& transfer,
                    const std::optional<Region>& region, std::string_view how = "") {
    out_ += text("\n{} {}: {} to {}", kind, transfer.name, view_name(transfer.from),
                 view_name(transfer.to));
    if (region) out_ += text(", {} to {}", text_of(region->from), text_of(region->to));
    if (transfer.layers > 1) out_ += text(", {} layers", transfer.layers);
    out_ += text("{}\n", how);
  }

  void add_operation(const Operation& operation) {
    match(
        operation, [&](const Pass& pass) { add_pass(pass); },
        [&](const Copy& copy) { add_transfer("Copy", copy, copy.region); },
        [&](const Resolve& resolve) { add_transfer("Resolve", resolve, resolve.region); },
        [&](const Blit& blit) {
          add_transfer("Blit", blit, blit.region,
                       text(", {}{}{}", name_of(blit.filter), blit.mirrored ? ", mirrored" : "",
                            blit.by_dispatch ? ", by a dispatch" : ""));
        },
        [&](const Dispatch& dispatch) {
          std::vector<std::string> uses = resources_text(plan_, dispatch);
          if (dispatch.target != kUnused) uses.push_back("writes " + view_name(dispatch.target));
          const auto [x, y, z] = dispatch.groups;
          out_ += text("\nDispatch {}: {}x{}x{} groups of {}\n      {}\n", dispatch.name, x, y, z,
                       label_of(dispatch.program), joined(uses, "; "));
          add_constants(dispatch);
        });
  }

  // The programs share the lines that are left, and the short ones leave theirs to the long.
  void add_programs() {
    size_t left = kMostTextLines - std::ranges::count(out_, '\n');
    const size_t shown = std::min(programs_.size(), left / kLeastProgramLines);
    std::vector<std::string> texts;
    std::vector<size_t> lengths;
    for (const Program& program : std::span(programs_).first(shown)) {
      std::string& own = texts.emplace_back(
          is_engine_shader(program) ? "Its text is withheld: it holds an engine's own code.\n"
                                    : source_of(program));
      if (own.empty() && program.is_built()) own = assembly_of(module_of(program).words);
      lengths.push_back(std::ranges::count(own, '\n'));
    }
    std::ranges::sort(lengths);
    size_t share = left -= 3 * shown;
    for (size_t i = 0; i < shown; ++i) {
      share = left / (shown - i);
      if (lengths[i] > share) break;
      left -= lengths[i];
    }
    for (size_t i = 0; i < shown; ++i) {
      out_ += text("\nProgram {}, a {} shader\n{}", label_of(programs_[i]),
                   name_of(programs_[i].interface().stage), first_lines(texts[i], share));
    }
    if (shown < programs_.size())
      out_ += text("\n... {} more programs are left out\n", programs_.size() - shown);
  }

  const Module& module_of(const Program& program) const {
    const auto found = std::ranges::find(program.modules(), read_on(frame_.path), &Module::read);
    return found == program.modules().end() ? program.modules()[0] : *found;
  }

  const Frame& frame_;
  const Plan& plan_;
  const std::vector<Program> programs_;
  int passes_ = 0;
  std::string out_;
};

}  // namespace

std::string frame_text(const Frame& frame) { return Outline(frame).run(true); }

std::string outline_of(const Frame& frame) { return Outline(frame).run(false); }

bool holds_engine_shaders(const Frame& frame) {
  return std::ranges::any_of(plans_of(frame), [](const Plan* plan) {
    return std::ranges::any_of(programs_of(*plan), is_engine_shader);
  });
}

std::vector<Program> programs_of(const Plan& plan) {
  std::vector<Program> all;
  std::set<uint64_t> seen;
  const auto add = [&](const Program& program) {
    if (seen.insert(program.hash()).second) all.push_back(program);
  };
  for (const Invocation* invocation : plan.invocations()) add(invocation->program);
  for (const Step* step : plan.steps()) {
    for (const Draw* draw : step->draws()) add(draw->vertex_program);
  }
  return all;
}

}  // namespace tileproof
