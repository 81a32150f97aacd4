#include "plan/traits.h"

#include <algorithm>

#include "base/text.h"
#include "base/visit.h"
#include "plan/facets.h"
#include "plan/repetition.h"
#include "program/meanings.h"

namespace tileproof {
namespace {

class TraitFinder {
 public:
  TraitFinder(const Plan& plan, std::map<std::string, std::string>& traits)
      : plan_(plan), traits_(traits) {}

  void flag(const std::string& name, bool is_set) {
    if (is_set) traits_[name] = "yes";
  }

  void note_plan() {
    flag("large_target", large_size_in(plan_).has_value());
    for (const ImageSpec& image : plan_.images) {
      const std::string_view format = info(image.format).name;
      if (is_depth(image.format)) traits_["depth_format"] = format;
      flag(text("format.{}", format), is_color(image.format));
      flag("stencil", has_stencil(image.format));
      flag("transient", image.transient);
      flag("mip_levels", image.levels > 1);
      flag("array_layers", image.layers > 1);
      flag("cube", image.is_cube);
      note_samples(image.samples);
    }
    for (const View& view : plan_.views) flag("other_format_view", view.format.has_value());
    for (const Invocation* each : plan_.invocations()) {
      for (const Texture& texture : each->textures) {
        flag("texture", true);
        flag("mipmapped_texture", texture.kind == TextureKind::mipmapped);
        flag("shadow_compare", texture.compare.has_value());
      }
    }
    flag("occlusion_query", !plan_.queries.empty());
    for (const Operation& operation : plan_.operations) {
      match(
          operation, [&](const Pass& pass) { note(pass); },
          [&](const Copy&) { flag("copy", true); },
          [&](const Blit& blit) {
            flag("blit", !blit.by_dispatch);
            flag("storage_image", blit.by_dispatch);
          },
          [&](const Resolve& resolve) { note_resolve("resolve_command", resolve.from); },
          [&](const Dispatch& dispatch) {
            flag("dispatch", true);
            flag("storage_image", dispatch.target != kUnused);
          });
    }
  }

 private:
  void note_samples(int samples) {
    flag("msaa", samples > 1);
    traits_["samples"] = std::max(traits_["samples"], text("{}x", samples));
  }

  void note_resolve(const char* how, int source) {
    flag(how, true);
    flag("depth_resolve", is_depth(plan_.format_of(source)));
    flag("integer_resolve", info(plan_.format_of(source)).is_integer());
  }

  void note(const Pass& pass) {
    flag("render_area", plan_.area_of(pass) != whole(plan_.size_of(pass)));
    flag("render_to_single_sampled", pass.on_chip_samples.has_value());
    note_samples(pass.on_chip_samples.value_or(1));
    flag("many_draws", pass.draw_count() >= kManyDraws);
    flag("depth_direction_change", pass.changes_depth_direction());
    flag("multiview", pass.view_mask != 0);
    flag("stencil_only", plan_.stencil_of(pass) != kUnused && plan_.depth_of(pass) == kUnused);
    flag("empty_pass", pass.draw_count() == 0);
    for (const auto& [view, load, store, clear] : pass.attachments) {
      if (!plan_.uses(pass, view)) continue;
      flag("preserved_attachments", is_preserved(plan_, pass, view));
      flag("load_contents", load == Load::load);
      flag("load_dont_care", load == Load::dont_care);
      flag("store_dont_care", store == Store::dont_care);
      flag("load_store_none", load == Load::none || store == Store::none);
    }
    for (const Step& step : pass.steps) {
      flag("self_read", step.reads_own_target());
      flag("depth_read", step.reads_depth);
      flag("attachment_remapping", pass.reorders(step.outputs) || pass.reorders(step.inputs));
      flag("subpass_after_resolve",
           std::ranges::any_of(step.inputs, [&](int view) { return pass.resolves_into(view); }));
      for (const StepResolve& resolve : step.resolves)
        note_resolve("resolve_in_pass", resolve.from);
      for (const Command& command : step.commands) {
        match(
            command,
            [&](const Draw& draw) {
              note(draw);
              flag("overlapping_self_read", is_overlapping_self_read(plan_, pass, step, command));
            },
            [&](const ClearRect&) { flag("clear_attachments", true); });
      }
    }
  }

  void note(const Draw& draw) {
    const Effect effect = draw.program.meaning().effect;
    flag("discard", effect == Effect::discard || effect == Effect::early_discard ||
                        effect == Effect::alpha_test);
    flag("early_tests", effect == Effect::early_discard);
    flag("depth_output", effect == Effect::depth_output);
    flag("centroid", effect == Effect::centroid);
    for (const Program* program : {&draw.vertex_program, &draw.program}) {
      const Precision precision = program->meaning().precision;
      if (precision != Precision::highp) traits_["precision"] = name_of(precision);
    }
    for (const Target& target : draw.targets) {
      flag("blending", target.op != BlendOp::off);
      flag("write_mask", target.mask != 0 && target.mask != kAllChannels);
    }
    flag("alpha_to_coverage", draw.alpha_to_coverage);
    flag("depth_bias", draw.depth.is_biased());
    flag("reversed_depth", draw.depth.write && direction_of(draw.depth) > 0);
    flag("culling", draw.cull != Cull::none);
    flag("unorm16_positions", draw.mesh->unorm16_positions);
    flag("depth_clamp", draw.depth.clamp);
    flag("depth_bounds", draw.depth.bounds.has_value());
    flag("scissor", draw.scissor.has_value());
    flag("sample_mask", draw.sample_mask != kAllSamples);
    flag("rasterizer_discard", draw.rasterizer_discard);
    flag("invariant_position", draw.vertex_program.meaning().style == kInvariantStyle);
    if (draw.viewport) {
      flag("viewport", true);
      flag("flipped_viewport", draw.viewport->flipped);
      flag("reversed_viewport", draw.viewport->min_depth > draw.viewport->max_depth);
    }
    note(*draw.mesh);
  }

  void note(const Mesh& mesh) {
    flag("strips", !mesh.is_list());
    flag("primitive_restart", !mesh.restarts.empty());
    flag("lines", mesh.corner_count() == 2);
    flag("points", mesh.corner_count() == 1);
  }

  const Plan& plan_;
  std::map<std::string, std::string>& traits_;
};

}  // namespace

bool is_preserved(const Plan& plan, const Pass& pass, int view) {
  const auto uses = [&](const Step& step) { return plan.uses(step, view); };
  const auto end = pass.steps.end();
  const auto pause = std::find_if_not(std::ranges::find_if(pass.steps, uses), end, uses);
  return std::any_of(pause, end, uses);
}

bool is_overlapping_self_read(const Plan& plan, const Pass& pass, const Step& step,
                              const Command& command) {
  if (!step.reads_own_target(command)) return false;
  const Draw& draw = std::get<Draw>(command);
  return overlaps_itself(*draw.mesh, draw.viewport_in(plan.size_of(pass)));
}

std::vector<const Plan*> plans_of(const Frame& frame) {
  std::vector<const Plan*> plans{&frame.plan};
  for (const Check& check : frame.checks.claims) {
    if (const Plan* other = other_plan_of(check.claim)) plans.push_back(other);
  }
  return plans;
}

std::optional<Size> large_size_in(const Plan& plan) {
  constexpr size_t kLargePixels = size_t{1} << 20;
  for (const ImageSpec& image : plan.images) {
    if (image.size.pixels() >= kLargePixels) return image.size;
  }
  return std::nullopt;
}

void add_traits(const Frame& frame, std::map<std::string, std::string>& traits, Twins twins) {
  for (const char* always :
       {"msaa", "self_read", "blending", "discard", "transient", "depth_read", "stencil"}) {
    traits.emplace(always, "no");
  }
  for (const Plan* plan : plans_of(frame)) TraitFinder(repeated(*plan), traits).note_plan();
  std::vector<const Recording*> recordings{&frame.recording};
  for (const Check& check : frame.checks.claims) {
    const auto* same = std::get_if<SamePicture>(&check.claim);
    if (same && same->recording) recordings.push_back(&*same->recording);
  }
  TraitFinder finder(frame.plan, traits);
  finder.flag("transient", twins == Twins::counted && frame.checks.has<KeepsBitsOnChip>());
  finder.flag("before_storage", !frame.checks.before_storage.empty());
  for (const Recording* each : recordings) {
    finder.flag("split_recording", each->split != Split::pass);
    finder.flag("merging_disallowed", each->disallow_merging || !each->unmerged_steps.empty());
    finder.flag("location_map_gaps", !each->steps_with_location_gaps.empty());
    for (const std::string& word : each->ways.words()) finder.flag("recorded." + word, true);
  }
}

}  // namespace tileproof
