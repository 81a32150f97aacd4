#include "plan/link.h"

#include <algorithm>

#include "base/visit.h"
#include "program/probes.h"
#include "program/tree/tree.h"

namespace tileproof {
namespace {

Scalar type_of_view(const Plan& plan, int view) {
  if (view == kUnused) return Scalar::unused;
  return info(plan.format_of(view)).is_integer() ? Scalar::integer : Scalar::real;
}

template <class Views, class ViewOf = std::identity>
bool have_types(const Plan& plan, const Views& views, const std::vector<Scalar>& types,
                ViewOf view_of = {}) {
  const auto has_type = [&](int view, Scalar type) { return type == type_of_view(plan, view); };
  return std::ranges::equal(views, types, has_type, view_of);
}

Sampling sampling_of(const Texture& texture) {
  if (texture.compare) return Sampling::shadow;
  if (texture.kind == TextureKind::array) return Sampling::array;
  return texture.kind == TextureKind::cube ? Sampling::cube : Sampling::plain;
}

bool fits_textures(const Interface& interface, const Plan& plan, const Invocation& invocation) {
  return have_types(plan, invocation.textures, interface.textures, &Texture::view) &&
         std::ranges::all_of(invocation.textures, [&](const Texture& texture) {
           return (plan.image_of(texture.view).samples > 1) ==
                      (interface.multisampled && !texture.compare) &&
                  sampling_of(texture) == interface.sampling;
         });
}

template <class Fits>
void supply(Program& program, const Library& library, Fits fits_here) {
  if (!program.is_built()) program = library.find(program.meaning(), fits_here).value_or(program);
}

}  // namespace

bool fits(const Interface& interface, const Plan& plan, const Pass& pass, const Step& step,
          const Draw& draw) {
  if (!have_types(plan, step.outputs, interface.outputs) || !fits_textures(interface, plan, draw)) {
    return false;
  }
  if (!interface.reads_attachments()) return !interface.reads_depth;
  return have_types(plan, step.inputs, interface.inputs) &&
         interface.reads_depth == step.reads_depth &&
         interface.multisampled == (plan.samples_of(pass, step) > 1);
}

bool fits(const Interface& interface, const Plan& plan, const Dispatch& dispatch) {
  const bool has_target = dispatch.target != kUnused;
  return interface.first_texture() == 0 && (interface.buffer == BufferUse::written || has_target) &&
         interface.storage_image ==
             (has_target ? std::optional(plan.format_of(dispatch.target)) : std::nullopt) &&
         fits_textures(interface, plan, dispatch);
}

Interface interface_in(const Plan& plan, const Pass& pass, const Step& step,
                       const std::vector<Texture>& textures, bool reads_attachments) {
  Interface interface;
  for (const int view : step.outputs) interface.outputs.push_back(type_of_view(plan, view));
  for (const Texture& texture : textures) {
    interface.textures.push_back(type_of_view(plan, texture.view));
    interface.sampling = sampling_of(texture);
    interface.multisampled = plan.image_of(texture.view).samples > 1;
  }
  if (!reads_attachments) return interface;
  for (const int view : step.inputs) interface.inputs.push_back(type_of_view(plan, view));
  interface.reads_depth = step.reads_depth;
  interface.multisampled = plan.samples_of(pass, step) > 1;
  return interface;
}

bool reads_own_sample(const Program& program) {
  const SharedTree& own = program.meaning().tree;
  return own ? own->has(tree::Op::read_attachment) : program.interface().reads_attachments();
}

bool reads_any_sample(const Step& step) {
  return std::ranges::any_of(step.draws(), [](const Draw* draw) {
    const SharedTree& own = draw->program.meaning().tree;
    return own && own->has(tree::Op::read_sample);
  });
}

bool has_generated_programs(const Plan& plan) {
  return std::ranges::any_of(plan.invocations(), [](const Invocation* each) {
    return bool{each->program.meaning().tree};
  });
}

void link(Plan& plan, const Library& library) {
  const auto link_pass = [&](Pass& pass) {
    for (Step& step : pass.steps) {
      for (Draw* draw : step.draws()) {
        if (const Program wanted = draw->program;
            !wanted.is_built() && is_probe(wanted.meaning())) {
          draw->program =
              probe_program(wanted.meaning(), interface_in(plan, pass, step, draw->textures,
                                                           wanted.interface().reads_attachments()));
        }
        supply(draw->program, library,
               [&](const Interface& each) { return fits(each, plan, pass, step, *draw); });
      }
    }
  };
  for (Operation& operation : plan.operations) {
    match(
        operation, link_pass, [](ViewTransfer&) {},
        [&](Dispatch& dispatch) {
          supply(dispatch.program, library,
                 [&](const Interface& each) { return fits(each, plan, dispatch); });
        });
  }
}

}  // namespace tileproof
