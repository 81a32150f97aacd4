#include "judge/mosaic.h"

#include <algorithm>

#include "base/bytes.h"

namespace tileproof {
namespace {

// A render area makes nine kinds of cell.
constexpr size_t kMostBasesToTry = 12;
constexpr size_t kPixelsForEachPatch = 4;

}  // namespace

Mosaic::Mosaic(Format format, Size size, int samples, Size cell)
    : blank_(format, cell, samples),
      size_(size),
      pixel_bytes_(static_cast<size_t>(info(format).bytes) * samples) {}

void Mosaic::add_rows(std::span<const uint8_t> bytes) {
  const Size cell = blank_.size;
  const auto rows = static_cast<int>(bytes.size() / pixel_bytes_ / size_.width);
  for (int y = 0; y < rows; y += cell.height) {
    const uint8_t* top = &bytes[static_cast<size_t>(y) * size_.width * pixel_bytes_];
    const int height = std::min(cell.height, rows - y);
    const std::vector<bool> is_new = unlike_the_last(top, height);
    for (int x = 0; x < size_.width; x += cell.width) {
      is_new[x / cell.width]
          ? add_cell(top + x * pixel_bytes_, {std::min(cell.width, size_.width - x), height})
          : cells_.push_back(Cell(cells_.back()));
    }
  }
}

// It goes along the rows, which is several times quicker than cell by cell for memory that a
// device has just written.
std::vector<bool> Mosaic::unlike_the_last(const uint8_t* top, int height) const {
  const size_t whole_cells = size_.width / blank_.size.width;
  const size_t step = blank_.size.width * pixel_bytes_;
  std::vector<bool> is_new(whole_cells + 1);
  is_new.front() = is_new.back() = true;
  for (int y = 0; y < height; ++y) {
    const uint8_t* row = top + static_cast<size_t>(y) * size_.width * pixel_bytes_;
    for (size_t i = 1; i < whole_cells; ++i)
      is_new[i] = std::memcmp(row + i * step, row + (i - 1) * step, step) != 0 || is_new[i];
  }
  return is_new;
}

// False once it would take too many patches.
bool Mosaic::patch_up(Cell& cell, const uint8_t* top_left, Size part) const {
  constexpr int kRun = 16;
  for (int y = 0; y < part.height; ++y) {
    const size_t first = static_cast<size_t>(y) * blank_.size.width;
    const uint8_t* own = top_left + static_cast<size_t>(y) * size_.width * pixel_bytes_;
    const uint8_t* base = &bases_[cell.base].bytes[first * pixel_bytes_];
    const auto differ = [&](int x, int count) {
      return std::memcmp(own + x * pixel_bytes_, base + x * pixel_bytes_, count * pixel_bytes_) !=
             0;
    };
    if (!differ(0, part.width)) continue;
    for (int start = 0; start < part.width; start += kRun) {
      const int end = std::min(start + kRun, part.width);
      if (!differ(start, end - start)) continue;
      for (int x = start; x < end; ++x) {
        if (!differ(x, 1)) continue;
        cell.patched.push_back(first + x);
        cell.patches.insert(cell.patches.end(), own + x * pixel_bytes_,
                            own + (x + 1) * pixel_bytes_);
      }
    }
    if (cell.patched.size() * kPixelsForEachPatch > blank_.size.pixels()) return false;
  }
  return true;
}

void Mosaic::add_cell(const uint8_t* top_left, Size part) {
  for (auto base = recent_.begin(); base != recent_.end(); ++base) {
    if (Cell cell{*base}; patch_up(cell, top_left, part)) {
      cells_.push_back(std::move(cell));
      std::rotate(recent_.begin(), base, base + 1);
      return;
    }
  }
  if (recent_.size() == kMostBasesToTry) recent_.pop_back();
  recent_.insert(recent_.begin(), cells_.emplace_back(Cell{bases_.size()}).base);
  Image& base = bases_.emplace_back(blank_);
  for (int y = 0; y < part.height; ++y) {
    std::memcpy(&base.bytes[base.index(0, y) / base.samples * pixel_bytes_],
                top_left + static_cast<size_t>(y) * size_.width * pixel_bytes_,
                part.width * pixel_bytes_);
  }
}

uint64_t Mosaic::digest() const {
  uint64_t sum = 0;
  for (const Image& base : bases_) sum = tileproof::digest(base.bytes, sum);
  for (const Cell& cell : cells_) {
    sum = tileproof::digest(bytes_of(cell.patched), sum + cell.base + 1);
    sum = tileproof::digest(cell.patches, sum);
  }
  return sum;
}

Image Mosaic::image_of(size_t cell) const {
  const Cell& own = cells_[cell];
  Image image = bases_[own.base];
  for (size_t i = 0; i < own.patched.size(); ++i)
    std::ranges::copy(patch(own, i), &image.bytes[own.patched[i] * pixel_bytes_]);
  return image;
}

void Mosaic::copy_pixel(size_t cell, size_t pixel, Image& into) const {
  const Cell& own = cells_[cell];
  const auto found = std::ranges::lower_bound(own.patched, pixel);
  const bool is_patched = found != own.patched.end() && *found == pixel;
  std::ranges::copy(
      is_patched ? patch(own, found - own.patched.begin()) : pixel_of_base(own.base, pixel),
      &into.bytes[pixel * pixel_bytes_]);
}

}  // namespace tileproof
