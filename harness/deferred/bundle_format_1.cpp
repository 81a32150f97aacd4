#include "deferred/bundle_format_1.h"

#include "base/archive.h"
#include "base/text.h"

namespace tileproof {
namespace {

using ShaderPlaces = std::map<std::string, std::array<size_t, 2>>;

// The type of each slot that has a bit among these channels.
std::vector<Scalar> slot_types(const Packing& packing, uint32_t channels) {
  std::vector<Scalar> types;
  for (size_t slot = 0; slot <= packing.attachments.size(); ++slot) {
    if (!channels_in_slot(channels, slot)) continue;
    const bool is_integer = slot > 0 && info(packing.attachments[slot - 1].format).is_integer();
    types.resize(slot, Scalar::unused);
    types.push_back(is_integer ? Scalar::integer : Scalar::real);
  }
  return types;
}

// What each name stood for. All of them shared one block of push constants.
std::map<std::string, ProgramEntry> programs_by_old_name(const Packing& packing) {
  constexpr uint32_t kLightingSlot = 15;
  const auto holding = [&](auto is_chosen) {
    return packing.channels_holding(
        [&](const Field& field, const Component&) { return is_chosen(field); });
  };
  const auto all = slot_types(packing, ~0U);
  const auto gbuffer = slot_types(packing, ~kLightingSlot);
  const auto lighting = slot_types(packing, kLightingSlot);
  const auto decals = slot_types(packing, holding([](const Field& field) { return field.decals; }));
  const auto shadow = slot_types(packing, kLightingSlot | holding([](const Field& field) {
                                            return field.written == Stage::ambient;
                                          }));
  const Constant opacity{"opacity", Scalar::real, 1, 76};
  const Constant intensity{"intensity", Scalar::real, 1, 76};
  const Constant channels{"channels", Scalar::integer, 1, 116};
  const Interface geometry{.outputs = all, .buffer = BufferUse::read};
  const Interface decal{
      .outputs = decals, .buffer = BufferUse::read, .constants = {opacity, channels}};
  Interface decal_fetch = decal;
  decal_fetch.inputs = gbuffer;
  const Interface ambient{.inputs = gbuffer,
                          .outputs = shadow,
                          .constants = {intensity, channels, {"shadow", Scalar::integer, 1, 120}}};
  const Interface light{.inputs = gbuffer,
                        .outputs = lighting,
                        .constants = {{"to_light", Scalar::real, 3, 64},
                                      intensity,
                                      {"view", Scalar::real, 3, 80},
                                      {"spread", Scalar::real, 1, 92},
                                      {"centre", Scalar::real, 2, 96},
                                      {"depth_to_distance", Scalar::real, 2, 104}}};
  Interface light_depth = light;
  light_depth.reads_depth = true;
  const Interface decode{
      .inputs = gbuffer, .outputs = lighting, .constants = {{"field", Scalar::integer, 1, 112}}};
  return {{"geometry", {{"geometry"}, geometry}},
          {"geometry_discard", {{"geometry", Effect::discard}, geometry}},
          {"geometry_depth", {{"geometry", Effect::depth_output}, geometry}},
          {"decal", {{"decal"}, decal}},
          {"decal_fetch", {{"decal_fetch"}, decal_fetch}},
          {"ambient", {{"ambient"}, ambient}},
          {"light", {{"light"}, light}},
          {"light_depth", {{"light"}, light_depth}},
          {"decode", {{"decode"}, decode}}};
}

// A shader's name is the stem, then how it reads if it does, then "ms" if it is multisampled.
void add_if_present(ProgramEntry entry, const std::string& stem, const ShaderPlaces& places,
                    std::vector<ProgramEntry>& entries) {
  const auto add_module = [&](std::optional<Read> read, const std::string& name) {
    const auto found = places.find(name);
    if (found != places.end()) entry.modules.push_back({read, found->second[0], found->second[1]});
  };
  if (!entry.interface.reads_attachments()) add_module({}, stem);
  for (const Read read : every<Read>()) {
    add_module(read,
               text("{}.{}{}", stem, name_of(read), entry.interface.multisampled ? ".ms" : ""));
  }
  if (!entry.modules.empty()) entries.push_back(std::move(entry));
}

}  // namespace

std::vector<ProgramEntry> read_programs_of_format_1(Archive& archive, const Packing& packing) {
  ShaderPlaces places;
  archive.member({"shaders", "", true}, [&] { transfer(archive, places); });
  std::vector<ProgramEntry> entries;
  for (auto& [name, entry] : programs_by_old_name(packing)) {
    for (const Precision precision : every<Precision>()) {
      for (int samples = 0; samples <= entry.interface.reads_attachments(); ++samples) {
        entry.meaning.precision = precision;
        entry.interface.multisampled = samples > 0;
        add_if_present(entry, text("{}.{}", name, name_of(precision)), places, entries);
      }
    }
  }
  return entries;
}

}  // namespace tileproof
