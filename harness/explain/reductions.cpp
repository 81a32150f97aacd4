#include <algorithm>

#include "explain/needs.h"
#include "explain/plain.h"
#include "explain/shrink.h"
#include "plan/transient_twin.h"
#include "program/library.h"
#include "program/probes.h"

namespace tileproof::explain {
namespace {

constexpr size_t kMostPrimitivesOneByOne = 64;
constexpr size_t kEntriesOfAShortBuffer = 64;
constexpr int kLeastSide = 4;

using Edits = std::vector<Edit>;

// `offer` gives each step its edits, by way of `add`.
using StepChange = std::function<void(Plan&, Step&)>;
Reduction for_steps(
    const std::function<void(const Step&, const std::function<void(StepChange)>&)>& offer) {
  return [=](const Frame& frame) {
    Edits edits;
    const std::vector<Operation>& operations = frame.plan.operations;
    for (size_t index = 0; index < operations.size(); ++index) {
      const auto* pass = std::get_if<Pass>(&operations[index]);
      for (size_t step = 0; pass && step < pass->steps.size(); ++step) {
        offer(pass->steps[step], [&](const StepChange& change) {
          edits.emplace_back([=](Frame& own) {
            change(own.plan, std::get<Pass>(own.plan.operations[index]).steps[step]);
          });
        });
      }
    }
    return edits;
  };
}

// An edit for each draw that `change` makes a difference to.
Reduction for_draws(const std::function<void(const Plan&, Draw&)>& change) {
  return [=](const Frame& frame) {
    return for_steps([&](const Step& step, const auto& add) {
      for (size_t i = 0; i < step.commands.size(); ++i) {
        const auto* draw = std::get_if<Draw>(&step.commands[i]);
        if (!draw) continue;
        Draw changed = *draw;
        change(frame.plan, changed);
        if (changed != *draw) add([=](Plan&, Step& own) { own.commands[i] = changed; });
      }
    })(frame);
  };
}

Reduction cuts_of_needs(size_t alternative) {
  return [=](const Frame& frame) {
    Edits edits;
    for (const Need& each : all_needs()) {
      if (each.name == kShaderCode || !each.is_in(frame, {})) continue;
      const Edits cuts = each.cuts.value_or(each.removals({}));
      if (alternative < cuts.size()) edits.push_back(cuts[alternative]);
    }
    return edits;
  };
}

Reduction plain_programs(Plainness how) {
  return [=](const Frame& frame) {
    if (!need_named(kShaderCode)->is_in(frame, {})) return Edits{};
    return Edits{[=](Frame& own) { make_plain(own, how); }};
  };
}

// The other paths cut a pass in several, so there a frame can load what it seems not to.
Reduction on_subpass(bool splits, bool reads_elsewhere) {
  return [=](const Frame& frame) {
    const Edit moved = [=](Frame& own) {
      own.path = Path::subpass;
      if (reads_elsewhere) need_named("self_read")->removals({})[0](own);
      if (splits) split_passes(own.plan);
    };
    return frame.path == Path::subpass ? Edits{} : Edits{moved};
  };
}

Edits dropped_operations(const Frame& frame) {
  Edits edits;
  for (size_t i = frame.plan.operations.size(); i-- > 0;)
    edits.emplace_back([i](Frame& own) { drop(own.plan.operations[i]); });
  return edits;
}

Edits dropped_images(const Frame& frame) {
  Edits edits;
  for (size_t i = frame.plan.images.size(); i-- > 0;)
    edits.emplace_back([i](Frame& own) { drop(own.plan.images[i]); });
  return edits;
}

Edits usual_formats(const Frame& frame) {
  Edits edits;
  for (int i = 0; i < std::ssize(frame.plan.images); ++i) {
    const Format format = frame.plan.images[i].format;
    if (is_color(format) && format != Format::R8G8B8A8_UNORM)
      edits.emplace_back([i](Frame& own) { set_format(own.plan, i, Format::R8G8B8A8_UNORM); });
  }
  return edits;
}

// The reference refuses a frame that then reads past the end.
Edits shorter_buffers(const Frame& frame) {
  Edits edits;
  for (size_t i = 0; i < frame.plan.buffers.size(); ++i) {
    const std::vector<Codes>& entries = *frame.plan.buffers[i].entries;
    if (entries.size() <= kEntriesOfAShortBuffer) continue;
    const Shared<std::vector<Codes>> start =
        std::vector(entries.begin(), entries.begin() + entries.size() / 4);
    edits.emplace_back([=](Frame& own) { own.plan.buffers[i].entries = start; });
  }
  return edits;
}

Edits emptier_buffers(const Frame& frame) {
  constexpr size_t kRuns = 16;
  Edits edits;
  for (size_t i = 0; i < frame.plan.buffers.size(); ++i) {
    const size_t count = frame.plan.buffers[i].entries->size();
    for (size_t run = 0; count > 4 * kEntriesOfAShortBuffer && run < kRuns; ++run) {
      edits.emplace_back([=](Frame& own) {
        std::vector<Codes> entries = *own.plan.buffers[i].entries;
        std::fill(entries.begin() + count * run / kRuns,
                  entries.begin() + count * (run + 1) / kRuns, Codes{});
        own.plan.buffers[i].entries = std::move(entries);
      });
    }
  }
  return edits;
}

// A view of a level or layer that has become an image of its own still goes by its old place.
Edits truer_names(const Frame& frame) {
  Edits edits;
  for (int view = 0; view < std::ssize(frame.plan.views); ++view) {
    const ImageSpec& image = frame.plan.image_of(view);
    const std::string& name = frame.plan.views[view].name;
    const size_t place = name.find(" level ");
    if (image.levels * image.layers > 1 || place == name.npos) continue;
    edits.emplace_back([view, plain = name.substr(0, place)](Frame& own) {
      own.plan.views[view].name = own.plan.unused_name(plain);
    });
  }
  return edits;
}

Edits fewer_checks(const Frame& frame) {
  Edits edits;
  if (!frame.checks.before_storage.empty())
    edits.emplace_back([](Frame& own) { own.checks.before_storage.clear(); });
  // The fields of a packed channel are known only from a checkpoint.
  if (!frame.checks.checkpoints.empty() && frame.checks.lanes.empty())
    edits.emplace_back([](Frame& own) { own.checks.checkpoints.clear(); });
  return edits;
}

Edits joined_passes(const Frame& frame) {
  Edits edits;
  for (size_t i = frame.plan.operations.size(); i-- > 1;)
    edits.emplace_back([i](Frame& own) { join_passes(own.plan, i - 1, i); });
  return frame.plan.passes().size() > 1 ? edits : Edits{};
}

void offer_joining(const Step& step, const std::function<void(StepChange)>& add) {
  add([name = step.name](Plan& plan, Step& own) {
    for (Pass* pass : plan.passes()) {
      const auto place = std::ranges::find(pass->steps, name, &Step::name);
      if (place == pass->steps.end() || place + 1 == pass->steps.end()) continue;
      Step& next = place[1];
      if (next.outputs != own.outputs || !own.resolves.empty() ||
          own.reads_depth != next.reads_depth)
        return;
      next.commands.insert(next.commands.begin(), own.commands.begin(), own.commands.end());
      next.has_depth |= own.has_depth;
      if (next.inputs.empty()) next.inputs = own.inputs;
      drop(own);
    }
  });
}

void offer_less_wiring(const Step& step, const std::function<void(StepChange)>& add) {
  for (size_t i = 0; i < step.inputs.size(); ++i) {
    if (step.inputs[i] != kUnused) add([i](Plan&, Step& own) { own.inputs[i] = kUnused; });
  }
  if (step.reads_depth) add([](Plan&, Step& own) { own.reads_depth = false; });
  if (step.has_depth) add([](Plan&, Step& own) { own.has_depth = false; });
  for (const StepResolve& each : step.resolves)
    add([each](Plan&, Step& own) { std::erase(own.resolves, each); });
}

// A long list is cut in runs, and its primitives one by one once it is short.
void offer_fewer_primitives(const Step& step, const std::function<void(StepChange)>& add) {
  for (size_t i = 0; i < step.commands.size(); ++i) {
    const auto* draw = std::get_if<Draw>(&step.commands[i]);
    if (!draw || !draw->mesh->is_list()) continue;
    const size_t corners = draw->mesh->corner_count();
    const size_t count = draw->mesh->vertices.size() / corners;
    const size_t runs = count > 1 ? std::min(count, kMostPrimitivesOneByOne) : 0;
    for (size_t run = runs; run-- > 0;) {
      add([=](Plan&, Step& own) {
        Shared<Mesh>& shared = std::get<Draw>(own.commands[i]).mesh;
        Mesh mesh = *shared;
        const auto at = [&](size_t number) {
          return mesh.vertices.begin() + count * number / runs * corners;
        };
        mesh.vertices.erase(at(run), at(run + 1));
        shared = std::move(mesh);
      });
    }
  }
}

Reduction plain_meshes(Cover cover) {
  return for_draws([=](const Plan&, Draw& draw) {
    const Mesh& mesh = *draw.mesh;
    if (!is_plain(draw) || !draw.textures.empty() || mesh.vertices.size() <= 3) return;
    const Vec4 first = mesh.clip_position(0);
    draw.mesh = plain_mesh(cover, static_cast<float>(std::clamp(first[2] / first[3], 0.0, 1.0)));
  });
}

// State that only keeps a draw from covering the damage is no need.
void make_bare(const Plan& /*plan*/, Draw& draw) {
  const Draw bare = plain_draw(Cover::first_corner);
  const auto state_of = [](const Draw& each) {
    return std::tie(each.depth, each.stencil, each.cull, each.scissor, each.viewport,
                    each.sample_mask, each.program.meaning().effect);
  };
  const auto is_usual = [](const Target& each) { return each == Target{}; };
  if (is_plain(draw) &&
      (state_of(draw) != state_of(bare) || !std::ranges::all_of(draw.targets, is_usual)))
    draw = bare;
}

void make_interpreted(const Plan& /*plan*/, Draw& draw) {
  if (!is_plain(draw.program) && is_probe(draw.program.meaning()))
    draw.program = interpreted_probe(draw.program);
}

Edits smallest(const Frame& frame) {
  const Size size = size_of(frame.plan);
  const Size least{std::min(size.width, kLeastSide), std::min(size.height, kLeastSide)};
  return least == size ? Edits{} : Edits{[=](Frame& own) { resize(own.plan, least, true); }};
}

Reduction smaller(bool scales, bool is_across, bool is_down) {
  return [=](const Frame& frame) {
    const auto halved = [=](int side, bool is_halved) {
      return is_halved && side > kLeastSide ? std::max(side / 2, kLeastSide) : side;
    };
    const Size size = size_of(frame.plan);
    const Size less{halved(size.width, is_across), halved(size.height, is_down)};
    return less == size ? Edits{} : Edits{[=](Frame& own) { resize(own.plan, less, scales); }};
  };
}

Edit keeping_only(const std::optional<Check>& check) {
  return [=](Frame& frame) {
    frame.checks.claims.clear();
    if (check) frame.checks.claims.push_back(*check);
  };
}

Edit becoming(const Plan& plan) {
  return [=](Frame& frame) {
    frame.plan = plan;
    frame.checks.claims.clear();
    frame.checks.against_reference = true;
  };
}

}  // namespace

const std::vector<Reduction>& coarse_reductions() {
  static const std::vector<Reduction> all{
      plain_programs(Plainness::levels),
      plain_programs(Plainness::all_bits),
      dropped_operations,
      for_steps([](const Step&, const auto& add) { add([](Plan&, Step& own) { drop(own); }); }),
      for_steps([](const Step& step, const auto& add) {
        for (size_t i = 0; i < step.commands.size(); ++i)
          add([i](Plan&, Step& own) { drop(own.commands[i]); });
      }),
      for_draws(make_interpreted)};
  return all;
}

const std::vector<Reduction>& last_reductions() {
  static const std::vector<Reduction> all{shorter_buffers, emptier_buffers, truer_names};
  return all;
}

const std::vector<Reduction>& fine_reductions() {
  static const std::vector<Reduction> all{cuts_of_needs(0),
                                          dropped_images,
                                          plain_programs(Plainness::untextured),
                                          for_draws([](const Plan& plan, Draw& draw) {
                                            if (!is_plain(draw) && !draw.program.meaning().packing)
                                              make_plain(plan, draw, Plainness::levels);
                                          }),
                                          for_draws([](const Plan&, Draw& draw) {
                                            if (draw.vertex_program.meaning().tree)
                                              draw.vertex_program = mesh_program();
                                          }),
                                          cuts_of_needs(1),
                                          cuts_of_needs(2),
                                          cuts_of_needs(3),
                                          for_draws(make_bare),
                                          plain_meshes(Cover::all),
                                          plain_meshes(Cover::half),
                                          for_steps(offer_fewer_primitives),
                                          for_steps(offer_less_wiring),
                                          usual_formats,
                                          fewer_checks,
                                          on_subpass(false, false),
                                          on_subpass(true, false),
                                          on_subpass(true, true),
                                          joined_passes,
                                          for_steps(offer_joining),
                                          smallest,
                                          smaller(true, true, true),
                                          smaller(false, true, true),
                                          smaller(true, true, false),
                                          smaller(true, false, true),
                                          smaller(false, true, false),
                                          smaller(false, false, true)};
  return all;
}

std::vector<Edit> ways_to_drop_claims(const Frame& frame) {
  if (frame.checks.claims.empty()) return {};
  Edits edits{keeping_only({})};
  for (const Check& check : frame.checks.claims) {
    if (const Plan* other = other_plan_of(check.claim)) edits.push_back(becoming(*other));
    if (const auto* same = std::get_if<SamePicture>(&check.claim)) {
      edits.emplace_back([claim = *same](Frame& own) {
        own.path = claim.path.value_or(own.path);
        own.recording = claim.recording.value_or(own.recording);
        own.checks.claims.clear();
      });
    }
    const auto* on_chip = std::get_if<KeepsBitsOnChip>(&check.claim);
    if (!on_chip) continue;
    for (const TransientTwin& twin : transient_twins(frame.plan, *on_chip))
      edits.push_back(becoming(twin.plan));
  }
  // No edit may touch a frame with a control, whose mistake would then do other damage or none.
  for (const Check& check : frame.checks.claims) {
    if (!check.control) edits.push_back(keeping_only(check));
  }
  return edits;
}

}  // namespace tileproof::explain
