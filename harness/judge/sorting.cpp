#include "judge/sorting.h"

#include <algorithm>
#include <numeric>

#include "base/phase_clock.h"

namespace tileproof {
namespace {

// SplitMix64's finaliser.
constexpr uint64_t mixed(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

uint64_t hash_in(size_t mosaic, std::span<const uint8_t> bytes) {
  uint64_t hash = mixed(mosaic + 1);
  for (size_t at = 0; at < bytes.size(); at += sizeof hash) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    hash = mixed(hash ^ word);
  }
  return hash;
}

}  // namespace

size_t number_of_cell(const Plan& plan, Rect cell) {
  const size_t columns = cells_in(plan.repetition->over, cell_of(plan)).width;
  return cell.y / cell.height * columns + cell.x / cell.width;
}

Sorting::Sorting(const Plan& plan, std::vector<const Mosaic*> mosaics)
    : mosaics_(std::move(mosaics)),
      over_(plan.repetition->over),
      area_(repeated_area(*plan.repetition)),
      drawn_(drawn_cells(plan)),
      cell_(cell_of(plan)),
      columns_(cells_in(over_, cell_).width),
      cells_(cells_in(over_, cell_).pixels()),
      home_(number_of_cell(plan, first_whole_cell(plan, Zone::drawn).value())),
      patches_(cell_.pixels()) {
  const PhaseTimer timer(Phase::comparison);
  add_cell(home_);
  assortments_[0].pixels.clear();
  for (size_t cell = 0; cell < cells_; ++cell) add_cell(cell);
}

Rect Sorting::rect_of(size_t cell) const {
  const auto index = static_cast<int>(cell);
  return {index % columns_ * cell_.width, index / columns_ * cell_.height, cell_.width,
          cell_.height};
}

Zone Sorting::inner_zone_of(const Rect& cell) const {
  return drawn_.contains(cell.x / cell.width, cell.y / cell.height) ? Zone::drawn : Zone::bare;
}

std::optional<Zone> Sorting::zone_of(const Rect& cell, uint32_t place) const {
  const int x = cell.x + static_cast<int>(place) % cell_.width;
  const int y = cell.y + static_cast<int>(place) / cell_.width;
  if (x >= over_.width || y >= over_.height) return std::nullopt;
  return area_.contains(x, y) ? inner_zone_of(cell) : Zone::outside;
}

Sorting::Family& Sorting::family_of(size_t cell) {
  std::vector<size_t> bases;
  bases.reserve(mosaics_.size());
  for (const Mosaic* mosaic : mosaics_) bases.push_back(mosaic->cells()[cell].base);
  const auto [found, is_new] = families_.try_emplace(bases);
  Family& family = found->second;
  if (!is_new) return family;
  family.kinds.resize(cell_.pixels());
  for (size_t m = 0; m < mosaics_.size(); ++m) {
    const size_t home = mosaics_[m]->cells()[home_].base;
    for (size_t place = 0; bases[m] != home && place < cell_.pixels(); ++place) {
      family.kinds[place] ^= hash_in(m, mosaics_[m]->pixel_of_base(bases[m], place)) ^
                             hash_in(m, mosaics_[m]->pixel_of_base(home, place));
    }
  }
  return family;
}

std::vector<uint32_t> Sorting::load_patches(size_t cell) {
  std::vector<uint32_t> places;
  for (size_t m = 0; m < mosaics_.size(); ++m) {
    const Mosaic::Cell& own = mosaics_[m]->cells()[cell];
    for (size_t i = 0; i < own.patched.size(); ++i) {
      const uint32_t place = own.patched[i];
      if (patches_[place] == 0) places.push_back(place);
      patches_[place] ^= hash_in(m, mosaics_[m]->patch(own, i)) ^
                         hash_in(m, mosaics_[m]->pixel_of_base(own.base, place));
    }
  }
  return places;
}

void Sorting::clear_patches(const std::vector<uint32_t>& places) {
  for (const uint32_t place : places) patches_[place] = 0;
}

size_t Sorting::note(Zone zone, Assortment::Pixel pixel, Kind kind) {
  Seen& seen = seen_[zone];
  seen.kinds.resize(cell_.pixels());
  std::vector<Kind>& kinds = seen.kinds[pixel.place];
  const auto position = static_cast<size_t>(std::ranges::find(kinds, kind) - kinds.begin());
  if (position < kinds.size()) return seen.assortments[position];
  kinds.push_back(kind);
  if (position == seen.assortments.size()) {
    seen.assortments.push_back(assortments_.size());
    assortments_.push_back({zone});
  }
  assortments_[seen.assortments[position]].pixels.push_back(pixel);
  return seen.assortments[position];
}

void Sorting::add_cell(size_t cell) {
  Family& family = family_of(cell);
  const Rect rect = rect_of(cell);
  const auto own = static_cast<uint32_t>(cell);
  const std::vector<uint32_t> patched = load_patches(cell);
  for (const uint32_t place : patched)
    note(zone_of(rect, place).value(), {place, own}, family.kinds[place] ^ patches_[place]);

  const Rect inside = overlap_of(rect, area_);
  for (const Zone zone : {inner_zone_of(rect), Zone::outside}) {
    if (zone == Zone::outside ? inside == overlap_of(rect, whole(over_)) : inside.width == 0)
      continue;
    const auto [entry, is_new] = family.unseen.try_emplace(zone, cell_.pixels());
    std::vector<uint32_t>& unseen = entry->second;
    if (is_new) std::iota(unseen.begin(), unseen.end(), 0);
    std::erase_if(unseen, [&](uint32_t place) {
      if (patches_[place] != 0 || zone_of(rect, place) != zone) return false;
      note(zone, {place, own}, family.kinds[place]);
      return true;
    });
  }
  clear_patches(patched);
}

void Sorting::for_each_pixel(const std::function<void(const Member&)>& visit) {
  for (size_t cell = 0; cell < cells_; ++cell) {
    const Family& family = family_of(cell);
    const Rect rect = rect_of(cell);
    const std::vector<uint32_t> patched = load_patches(cell);
    for (uint32_t place = 0; place < cell_.pixels(); ++place) {
      const std::optional<Zone> zone = zone_of(rect, place);
      if (!zone) continue;
      visit({rect.x + static_cast<int>(place) % cell_.width,
             rect.y + static_cast<int>(place) / cell_.width, cell, place,
             note(*zone, {place, static_cast<uint32_t>(cell)},
                  family.kinds[place] ^ patches_[place])});
    }
    clear_patches(patched);
  }
}

Assortment Sorting::pixels_of(size_t cell, Zone zone) const {
  Assortment own{zone};
  for (uint32_t place = 0; place < cell_.pixels(); ++place) {
    if (zone_of(rect_of(cell), place) == zone)
      own.pixels.push_back({place, static_cast<uint32_t>(cell)});
  }
  return own;
}

}  // namespace tileproof
