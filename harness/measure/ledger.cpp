#include "measure/ledger.h"

#include <algorithm>

#include "base/visit.h"
#include "gpu/scope.h"

namespace tileproof::measure {
namespace {

int64_t bytes_in(const Plan& plan, int view) {
  return static_cast<int64_t>(plan.size_of(view).pixels()) *
         bits_of(plan.format_of(view), plan.image_of(view).samples) / 8;
}

void add_pass(const gpu::Scope& scope, bool reads_textures, Traffic& traffic) {
  const Plan& plan = *scope.plan;
  for (const Attachment& each : scope.pass->attachments) {
    if (reads_textures && scope.reads(each.view))
      traffic.texture_bytes += bytes_in(plan, each.view);
    if (scope.is_copied(each.view)) traffic.copy_bytes += 2 * bytes_in(plan, each.view);
  }
  int colour_bits = 0;
  int bits = 0;
  for (const auto& [view, load, store, clear] : scope.attached) {
    const int own_bits = bits_of(plan.format_of(view), plan.image_of(view).samples);
    bits += own_bits;
    if (is_color(plan.format_of(view))) colour_bits += own_bits;
    if (load == Load::load) traffic.load_bytes += bytes_in(plan, view);
    if (store == Store::store) traffic.store_bytes += bytes_in(plan, view);
  }
  for (const StepResolve& resolve : scope.resolves())
    traffic.resolve_bytes += bytes_in(plan, resolve.to);
  ++traffic.render_passes;
  traffic.colour_bits_per_pixel = std::max(traffic.colour_bits_per_pixel, colour_bits);
  traffic.bits_per_pixel = std::max(traffic.bits_per_pixel, bits);
}

}  // namespace

int bits_of(Format format, int samples) {
  int bits = 0;
  for (int c = 0; c < info(format).channel_count; ++c) bits += info(format).channels[c].bits;
  return bits * samples;
}

int tile_count(Size size, Size tile) {
  return ((size.width - 1) / tile.width + 1) * ((size.height - 1) / tile.height + 1);
}

Traffic traffic_of(const Plan& plan, Path path) {
  Traffic traffic;
  const Recording usual;
  const auto both_ends = [&](const ViewTransfer& each) {
    return bytes_in(plan, each.from) + bytes_in(plan, each.to);
  };
  for (const Operation& operation : plan.operations) {
    match(
        operation,
        [&](const Pass& pass) {
          for (const gpu::Scope& scope : gpu::scopes_on(path, plan, pass, usual))
            add_pass(scope, gpu::reads_textures(path), traffic);
        },
        [&](const Copy& copy) { traffic.copy_bytes += both_ends(copy); },
        [&](const Blit& blit) { traffic.copy_bytes += both_ends(blit); },
        // The command reads back every sample that the pass stored.
        [&](const Resolve& resolve) { traffic.resolve_bytes += both_ends(resolve); },
        [](const Dispatch&) {});
  }
  for (const Invocation* each : plan.invocations()) {
    for (const Texture& texture : each->textures)
      traffic.texture_bytes += bytes_in(plan, texture.view);
  }
  return traffic;
}

}  // namespace tileproof::measure
