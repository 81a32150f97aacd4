#include "measure/ledger.h"

#include <algorithm>

#include "gpu/scope.h"

namespace tileproof::measure {
namespace {

int64_t bytes_of(const Plan& plan, int attachment, int samples) {
  return int64_t{plan.size.width} * plan.size.height *
         bits_of(plan.attachments[attachment].format, samples) / 8;
}

void add_pass(const gpu::Scope& scope, bool reads_textures, Traffic& traffic) {
  const Plan& plan = *scope.plan;
  int colour_bits = 0;
  int bits = 0;
  for (int i = 0; i < plan.attachment_count(); ++i) {
    const int64_t bytes = bytes_of(plan, i, plan.samples);
    if (reads_textures && scope.reads(i)) traffic.texture_bytes += bytes;
    if (scope.is_copied(i)) traffic.copy_bytes += 2 * bytes;
    if (!scope.is_attached(i)) continue;
    const Format format = plan.attachments[i].format;
    bits += bits_of(format, plan.samples);
    if (is_color(format)) colour_bits = bits;
    if (scope.ops[i]->load == Load::load) traffic.load_bytes += bytes;
    if (scope.ops[i]->store == Store::store) traffic.store_bytes += bytes;
    if (scope.is_resolving(i)) traffic.resolve_bytes += bytes_of(plan, i, 1);
  }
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
  for (const gpu::Scope& scope : gpu::scopes_on(path, plan)) {
    add_pass(scope, gpu::reads_textures(path), traffic);
  }
  for (int i = 0; i < plan.attachment_count(); ++i) {
    // The command reads back every sample that the pass stored.
    if (plan.attachments[i].resolve != Resolve::command) continue;
    traffic.resolve_bytes += bytes_of(plan, i, plan.samples + 1);
  }
  return traffic;
}

}  // namespace tileproof::measure
