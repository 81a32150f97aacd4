#pragma once

#include <functional>

#include "judge/mosaic.h"
#include "plan/repetition.h"

namespace tileproof {

// A cell's worth of a large frame's pixels, each in its own place within the cell.
struct Assortment {
  struct Pixel {
    uint32_t place;
    uint32_t cell;  // That it is taken from.
  };

  Zone zone = Zone::drawn;
  // Every other place holds what the zone's first whole cell does, or outside the area its poison.
  std::vector<Pixel> pixels;
};

// The number of the cell that has this corner.
size_t number_of_cell(const Plan& plan, Rect cell);

// Pixels of one zone at one place in their cells, which hold the same bytes in every plane of every
// rendering, get the same verdict. This finds one of each kind, and deals them out into few
// assortments.
class Sorting {
 public:
  // Of a plan that repeats. The mosaics must outlive it.
  Sorting(const Plan& plan, std::vector<const Mosaic*> mosaics);

  // The first is the first whole cell itself.
  const std::vector<Assortment>& assortments() const { return assortments_; }

  struct Member {
    int x;  // In the large frame.
    int y;
    size_t cell;
    size_t place;
    size_t assortment;  // That has a pixel of its kind.
  };
  void for_each_pixel(const std::function<void(const Member&)>& visit);

  // Those of a cell's pixels that lie in a zone.
  Assortment pixels_of(size_t cell, Zone zone) const;
  Rect rect_of(size_t cell) const;

 private:
  // A kind is a hash of how a pixel differs from the bases of the first whole cell.
  using Kind = uint64_t;

  // What the cells with one choice of bases share.
  struct Family {
    std::vector<Kind> kinds;  // Of their pixels that have no patch.
    // By zone: the places where no such pixel has been noted yet.
    std::map<Zone, std::vector<uint32_t>> unseen;
  };

  struct Seen {
    std::vector<std::vector<Kind>> kinds;  // By place.
    std::vector<size_t> assortments;       // By position in those lists.
  };

  Family& family_of(size_t cell);
  // Fills patches_ for a cell, and returns the places that have any.
  std::vector<uint32_t> load_patches(size_t cell);
  void clear_patches(const std::vector<uint32_t>& places);
  // Nothing for a pixel beyond the frame's edge.
  std::optional<Zone> zone_of(const Rect& cell, uint32_t place) const;
  Zone inner_zone_of(const Rect& cell) const;
  void add_cell(size_t cell);
  size_t note(Zone zone, Assortment::Pixel pixel, Kind kind);

  std::vector<const Mosaic*> mosaics_;
  Size over_;
  Rect area_;
  Rect drawn_;
  Size cell_;
  int columns_;
  size_t cells_;
  size_t home_;
  std::map<std::vector<size_t>, Family> families_;
  std::vector<Kind> patches_;  // By place, for one cell: what its patches add to the kind.
  std::map<Zone, Seen> seen_;
  std::vector<Assortment> assortments_;
};

}  // namespace tileproof
