#include "explore/recipe.h"

#include <algorithm>
#include <array>

#include "explore/dice.h"

namespace tileproof::explore {
namespace {

struct Odds {
  Feature feature;
  int percent;  // Of the frames that have all that it needs.
  std::vector<Feature> needs;
};

constexpr int kUsualPercent = 14;

const std::vector<Odds>& unusual_odds() {
  using enum Feature;
  static const std::vector<Odds> all{{tiny, 3},
                                     {long_sides, 4},
                                     {odd_size, 60},
                                     {msaa, 40},
                                     {rare_samples, 30, {msaa}},
                                     {on_chip, 8, {msaa}},
                                     {multiview, 9},
                                     {attachments, 65},
                                     {many_attachments, 22, {attachments}},
                                     {formats, 50},
                                     {rare_formats, 35, {formats}},
                                     {cube, 5},
                                     {other_format_view, 4},
                                     {depth, 60},
                                     {stencil, 55, {depth}},
                                     {one_aspect, 18, {stencil}},
                                     {rare_depth_format, 25, {depth}},
                                     {depth_only, 20, {depth}},
                                     {passes, 35},
                                     {side_pass, 10},
                                     {subpasses, 55},
                                     {remapping, 25, {attachments}},
                                     {self_read, 25},
                                     {depth_read, 25, {depth}},
                                     {relay, 6, {attachments}},
                                     {overdrawn, 8},
                                     {render_area, 22},
                                     {clears, 25},
                                     {load_contents, 25},
                                     {load_dont_care, 20},
                                     {store_dont_care, 20},
                                     {transient, 25},
                                     {resolve_in_pass, 55, {msaa}},
                                     {depth_resolve, 50, {resolve_in_pass, depth}},
                                     {after_resolve, 20, {resolve_in_pass}},
                                     {resolve_command, 30, {msaa}},
                                     {regions, 40},
                                     {textures, 18},
                                     {shadow_map, 6},
                                     {many_draws, 4},
                                     {many_primitives, 4},
                                     {lines, 8},
                                     {points, 8},
                                     {wide_strokes, 50},
                                     {unorm16, 6},
                                     {scissor, 20},
                                     {reversed_depth, 25, {depth}},
                                     {depth_tests, 30, {depth}},
                                     {bias, 18, {depth}},
                                     {clamp, 18, {depth}},
                                     {bounds, 14, {depth}},
                                     {stencil_masks, 40, {stencil}},
                                     {two_sided, 30, {stencil}},
                                     {invariant, 12, {depth}},
                                     {sample_mask, 20, {msaa}},
                                     {alpha_to_coverage, 20, {msaa}},
                                     {rasterizer_discard, 5},
                                     {blending, 30},
                                     {write_masks, 30},
                                     {discard, 22},
                                     {early_tests, 35, {discard}},
                                     {depth_output, 15, {depth}},
                                     {centroid, 15, {msaa}},
                                     {programs, 16},
                                     {other_samples, 60, {msaa, passes, programs}},
                                     {mediump, 35},
                                     {unmerged, 5, {subpasses}},
                                     {location_gaps, 20},
                                     {dispatch_parts, 35, {dispatches}},
                                     {named_aspects, 8}};
  return all;
}

// Features that renderers use together, and that their own odds would seldom bring together.
const std::vector<std::vector<Feature>>& themes() {
  using enum Feature;
  static const std::vector<std::vector<Feature>> all{
      {attachments, formats, subpasses, relay, noise},
      {attachments, subpasses, transient, relay, noise},
      {attachments, depth, subpasses, depth_read, relay, slopes},
      {msaa, on_chip, load_contents},
      {msaa, alpha_to_coverage, write_masks, sample_mask},
      {msaa, resolve_command, regions, layers},
      {msaa, attachments, formats, depth, resolve_in_pass, depth_resolve, subpasses, empty_steps},
      {msaa, perspective, textures, centroid},
      {msaa, attachments, passes, programs, other_samples},
      {multiview, msaa, resolve_in_pass, depth, passes, subpasses},
      {dispatches, blits, overdrawn},
      {levels, layers, copies, blits, regions},
      {depth, depth_only, passes, bias, invariant, slopes},
      {depth, stencil, one_aspect, passes, load_store_none, store_dont_care},
      {depth, many_draws, store_dont_care, blending},
      {depth, queries, write_masks, subpasses},
      {depth, lines, points, wide_strokes, strips},
      {viewport, scissor, culling, strips},
      {shadow_map, textures},
      {formats, blending, write_masks, attachments}};
  return all;
}

bool is_one_of(Feature feature, std::initializer_list<Feature> features) {
  return std::ranges::count(features, feature) > 0;
}

bool is_optional(Feature feature) {
  using enum Feature;
  return is_one_of(feature, {rare_samples, on_chip, many_attachments, rare_formats,
                             rare_depth_format, load_store_none, depth_resolve, wide_strokes, clamp,
                             bounds, unmerged, named_aspects});
}

// See plan/validity/repetition.cpp.
bool can_repeat(Feature feature) {
  using enum Feature;
  return !is_one_of(
      feature,
      {tiny,     long_sides,  rare_samples, on_chip,       multiview, many_attachments, levels,
       layers,   cube,        side_pass,    render_area,   blits,     dispatches,       regions,
       textures, shadow_map,  queries,      many_draws,    strips,    many_primitives,  lines,
       points,   perspective, slopes,       unorm16,       viewport,  scissor,          bias,
       clamp,    centroid,    programs,     after_resolve, relay,     overdrawn});
}

// Such a pass has one step, which reads nothing and leaves no depth.
bool suits_on_chip(Feature feature) {
  using enum Feature;
  return !is_one_of(feature, {one_aspect, depth_only, passes, subpasses, self_read, depth_read,
                              relay, store_dont_care, load_store_none, transient, resolve_in_pass,
                              resolve_command, shadow_map, invariant});
}

bool suits_genre(Feature feature, Genre genre) {
  using enum Feature;
  switch (genre) {
    case Genre::composed: return true;
    case Genre::deferred:
      return is_one_of(
          feature,
          {odd_size,        msaa,          rare_samples, multiview,    formats,   depth,
           stencil,         passes,        self_read,    depth_read,   transient, resolve_in_pass,
           resolve_command, copies,        blits,        dispatches,   textures,  perspective,
           blending,        write_masks,   discard,      depth_output, mediump,   split,
           location_gaps,   dispatch_parts});
    case Genre::in_place: return is_one_of(feature, {msaa, discard});
    case Genre::varyings: return feature == msaa;
    case Genre::walk:
      return is_one_of(feature, {attachments,
                                 depth,
                                 stencil,
                                 depth_only,
                                 passes,
                                 side_pass,
                                 clears,
                                 strips,
                                 viewport,
                                 scissor,
                                 culling,
                                 reversed_depth,
                                 depth_tests,
                                 bias,
                                 stencil_masks,
                                 two_sided,
                                 rasterizer_discard,
                                 blending,
                                 write_masks,
                                 discard,
                                 split});
    case Genre::specimens: return false;
    case Genre::table: break;
  }
  return feature == mediump;
}

bool suits(Feature feature, const Recipe& recipe) {
  using enum Feature;
  if (!suits_genre(feature, recipe.genre) || (recipe.is_portable && is_optional(feature)) ||
      (recipe.has(phone_sized) && !can_repeat(feature)) ||
      (recipe.has(on_chip) && !suits_on_chip(feature))) {
    return false;
  }
  switch (feature) {
    case depth_only: return recipe.genre != Genre::walk || !recipe.has(phone_sized);
    case cube: return !recipe.has(long_sides);
    case remapping: return recipe.path != Path::tile_image;
    case after_resolve: return recipe.path != Path::tile_image && !recipe.has(multiview);
    case unmerged: return recipe.path == Path::subpass || recipe.path == Path::raster_order;
    case other_samples:
      return recipe.path != Path::tile_image && !recipe.has(multiview) && !recipe.has(on_chip);
    case location_gaps: return recipe.path == Path::local_read;
    case wide_strokes: return recipe.has(lines) || recipe.has(points);
    // With 8 samples, some lie so near a pixel's edges that those must not snap.
    case many_draws:
    case many_primitives:
      return !recipe.has(tiny) && !(recipe.has(rare_samples) && recipe.has(odd_size));
    case long_sides:
    case centroid: return !recipe.has(tiny);
    default: return true;
  }
}

// A walk has depth, and much else to change.
int percent_in_walk(Feature feature) {
  using enum Feature;
  if (feature == depth) return 100;
  if (feature == stencil) return 80;
  return is_one_of(feature, {depth_only, rasterizer_discard, strips, split}) ? 33 : 62;
}

void add_features(Recipe& recipe, Dice& dice, int density) {
  std::vector<Feature> theme;
  if (recipe.genre == Genre::composed && dice.percent(40)) theme = dice.pick(themes());
  for (const Feature feature : every<Feature>()) {
    if (feature == Feature::phone_sized || !suits(feature, recipe)) continue;
    const auto listed = std::ranges::find(unusual_odds(), feature, &Odds::feature);
    const Odds odds = listed == unusual_odds().end() ? Odds{feature, kUsualPercent} : *listed;
    int percent = std::min(odds.percent * density / 100, 85);
    // It is what these paths are for.
    if (feature == Feature::self_read &&
        (recipe.path == Path::raster_order || recipe.path == Path::tile_image))
      percent = 70;
    if (recipe.genre == Genre::walk) percent = percent_in_walk(feature);
    if (std::ranges::count(theme, feature)) percent = 95;
    recipe.features[static_cast<size_t>(feature)] =
        std::ranges::all_of(odds.needs, [&](Feature each) { return recipe.has(each); }) &&
        dice.percent(percent);
  }
}

bool needs_an_extension(const Ways& ways) {
  return ways.is_counted() || ways.state >= way::State::extended_state ||
         ways.constants >= way::Constants::push_descriptor || ways.has_sync2() ||
         ways.layouts == way::Layouts::generic || ways.has_commands2() ||
         ways.framebuffers == way::Framebuffers::imageless;
}

void add_ways(Recipe& recipe, Dice& dice) {
  // Those that need an extension come together, so that an older device skips few frames for them.
  const bool is_modern = !recipe.is_portable && dice.percent(40);
  const int chance = is_modern ? dice.pick({35, 70}) : dice.pick({0, 0, 15, 35, 70});
  Ways::for_each_kind([&]<class Kind>(std::string_view, Kind Ways::* member) {
    if (!dice.percent(chance)) return;
    Ways ways = recipe.ways;
    ways.*member = dice.any<Kind>();
    if (is_modern || !needs_an_extension(ways)) recipe.ways = ways;
  });
  // Only then does a driver have to remember anything.
  if (recipe.genre == Genre::walk) {
    using enum way::State;
    if (!dice.one_in(4)) recipe.ways.binds = way::Binds::bound_once;
    if (dice.one_in(4)) recipe.ways.buffers = way::Buffers::secondary;
    recipe.ways.state = is_modern ? dice.pick({mixed_state, extended_state, extended_state3})
                                  : dice.pick({dynamic_state, dynamic_state, mixed_state});
  }
  // Only that generation has the mask.
  if (recipe.has(Feature::named_aspects)) recipe.ways.commands = way::Commands::commands2;
}

template <class Enum, size_t kCount>
Enum by_shares(Dice& dice, const std::array<std::pair<Enum, int>, kCount>& percents) {
  int left = dice.below(100);
  return std::ranges::find_if(percents, [&](auto each) { return (left -= each.second) < 0; })
      ->first;
}

constexpr std::array<std::pair<Genre, int>, 7> kGenrePercents{{{Genre::composed, 58},
                                                               {Genre::deferred, 5},
                                                               {Genre::table, 18},
                                                               {Genre::in_place, 2},
                                                               {Genre::specimens, 8},
                                                               {Genre::varyings, 2},
                                                               {Genre::walk, 7}}};
constexpr std::array<std::pair<Path, int>, 6> kPathPercents{{{Path::subpass, 47},
                                                             {Path::sampled, 18},
                                                             {Path::dynamic, 12},
                                                             {Path::local_read, 12},
                                                             {Path::raster_order, 6},
                                                             {Path::tile_image, 5}}};

}  // namespace

std::vector<int> Recipe::choices() const {
  std::vector<int> all;
  int first = 0;
  const auto add = [&]<class Enum>(Enum value) { all.push_back(first + static_cast<int>(value)); };
  const auto go_past = [&]<class Enum>(Enum) {
    first += static_cast<int>(names_of(Enum{}).size());
  };
  add(genre), go_past(genre);
  add(path), go_past(path);
  Ways::for_each_kind([&]<class Kind>(std::string_view, Kind Ways::* member) {
    if (ways.*member != Kind{}) add(ways.*member);
    go_past(Kind{});
  });
  for (const Feature feature : every<Feature>()) {
    if (has(feature)) add(feature);
  }
  return all;
}

Recipe recipe_of(uint32_t seed) {
  Dice family(seed % kSiblingStep);
  Recipe recipe{by_shares(family, kGenrePercents), by_shares(family, kPathPercents)};
  recipe.is_portable =
      (recipe.path == Path::subpass || recipe.path == Path::sampled) && family.percent(65);
  recipe.features[static_cast<size_t>(Feature::phone_sized)] =
      (recipe.genre == Genre::composed && family.one_in(50)) ||
      (recipe.genre == Genre::walk && family.one_in(5));
  Dice own(scramble(seed));
  add_features(recipe, own, family.pick({60, 100, 100, 150}));
  add_ways(recipe, own);
  return recipe;
}

}  // namespace tileproof::explore
