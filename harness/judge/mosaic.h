#pragma once

#include <span>

#include "plan/image.h"

namespace tileproof {

// One plane of a large frame, kept as the few cells that differ much, and for each other cell the
// pixels in which it differs from one of those. Cells and their pixels count row by row.
class Mosaic {
 public:
  struct Cell {
    size_t base = 0;
    std::vector<uint32_t> patched;  // Its pixels that differ from the base's, in order.
    std::vector<uint8_t> patches;   // Their bytes.
  };

  Mosaic(Format format, Size size, int samples, Size cell);

  // Whole rows of cells, in order.
  void add_rows(std::span<const uint8_t> bytes);

  const std::vector<Cell>& cells() const { return cells_; }
  std::span<const uint8_t> pixel_of_base(size_t base, size_t pixel) const {
    return {&bases_[base].bytes[pixel * pixel_bytes_], pixel_bytes_};
  }
  std::span<const uint8_t> patch(const Cell& cell, size_t index) const {
    return {&cell.patches[index * pixel_bytes_], pixel_bytes_};
  }
  uint64_t digest() const;
  // Of a cell that the frame's edge cuts short, only the pixels within the frame mean anything.
  Image image_of(size_t cell) const;
  void copy_pixel(size_t cell, size_t pixel, Image& into) const;

 private:
  // For each cell of a row of them, whether it may differ from the one on its left.
  std::vector<bool> unlike_the_last(const uint8_t* top, int height) const;
  // `top_left` is within the frame's rows, and `part` how much of the cell they hold.
  void add_cell(const uint8_t* top_left, Size part);
  bool patch_up(Cell& cell, const uint8_t* top_left, Size part) const;

  Image blank_;
  Size size_;
  size_t pixel_bytes_;
  std::vector<Image> bases_;
  std::vector<size_t> recent_;  // Bases, the last used first.
  std::vector<Cell> cells_;
};

}  // namespace tileproof
