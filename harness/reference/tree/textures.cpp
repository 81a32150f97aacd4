#include "reference/tree/textures.h"

#include <bit>
#include <numbers>

#include "reference/filter.h"

namespace tileproof::reference {
namespace {

class LookUp {
 public:
  LookUp(const Computation& work, const Texture& texture, std::span<const Contents> planes,
         const Textures::Differentiate& differentiate)
      : work_(work),
        op_(work.node.op),
        texture_(texture),
        planes_(planes),
        differentiate_(differentiate),
        sampler_{texture.filter, texture.repeats, work.circumstances.is_lenient,
                 texture.has_border} {
    const Cells offset = image_operand(tree::kConstantOffset);
    if (offset.size() == 2) sampler_.offset = {1.0 * whole(offset[0]), 1.0 * whole(offset[1])};
  }

  void run() {
    const auto is_known = [](Cells cells) { return std::ranges::all_of(cells, &Cell::is_known); };
    if (!std::ranges::all_of(work_.operands, is_known)) return;
    if (op_ == Op::ImageFetch) return fetch();
    if (op_ > Op::ImageFetch) return query();
    if (is_projected() && !project()) return;
    if (op_ == Op::ImageQueryLod) return give_level();
    if (op_ == Op::ImageGather || op_ == Op::ImageDrefGather) return gather();
    if (texture_.compare) return give({compared(place(0) * side(0), place(1) * side(1))});
    give(sampled());
  }

 private:
  using Op = tree::Op;

  static int whole(const Cell& cell) { return static_cast<int32_t>(cell.bits); }

  // A gradient's second half is the one `after` it.
  Cells image_operand(tree::ImageOperand which, int after = 0) const {
    const uint32_t mask = work_.node.literals[0];
    if (!(mask & which)) return {};
    const uint32_t before = mask & (which - 1);
    return work_.operands[signature_of(op_).operands + std::popcount(before) +
                          ((before & tree::kGradient) != 0) + after];
  }

  bool is_projected() const {
    return is_among(op_, Op::ImageSampleProjImplicitLod, Op::ImageSampleProjDrefExplicitLod);
  }

  // Vulkan gives the division no precision of its own, so it has the shader's.
  bool project() {
    const Floats floats(work_.node, 32, work_.circumstances);
    divisor_ = real_of(floats.divide(Cell::exactly(1), work_.lane(1, 2)));
    return divisor_.is_bounded();
  }

  Real projected(const Cell& cell) const {
    return is_projected() ? real_of(cell) * divisor_ : real_of(cell);
  }
  Real place(size_t axis) const { return projected(work_.lane(1, axis)); }
  const Image& base() const { return planes_[0].codes; }
  double side(int axis) const { return axis == 0 ? base().size.width : base().size.height; }
  bool has_levels() const { return texture_.kind == TextureKind::mipmapped; }

  void give(const Real4& texel) const {
    for (size_t c = 0; c < work_.result.size(); ++c)
      work_.result[c] = cell_of(work_.node.type, texel[c]);
  }

  void query() const {
    const size_t level = op_ == Op::ImageQuerySizeLod ? work_.lane(1, 0).bits : 0;
    if (level >= (has_levels() ? planes_.size() : 1)) return;
    const Size size = planes_[level].codes.size;
    const auto count = static_cast<double>(planes_.size());
    if (op_ == Op::ImageQueryLevels) return give({has_levels() ? count : 1});
    if (op_ == Op::ImageQuerySamples) return give({1.0 * base().samples});
    give({1.0 * size.width, 1.0 * size.height, count});
  }

  void fetch() const {
    const Cells lod = image_operand(tree::kLod);
    const Cells sample = image_operand(tree::kSampleIndex);
    const size_t level = lod.empty() ? 0 : lod[0].bits;
    const size_t plane = texture_.kind == TextureKind::array ? work_.lane(1, 2).bits : level;
    if (plane >= planes_.size() || (level > 0 && !has_levels())) return;
    const Image& image = planes_[plane].codes;
    const double x = whole(work_.lane(1, 0)) + sampler_.offset.x;
    const double y = whole(work_.lane(1, 1)) + sampler_.offset.y;
    const int index = sample.empty() ? 0 : whole(sample[0]);
    if (x < 0 || y < 0 || x >= image.size.width || y >= image.size.height || index < 0 ||
        index >= image.samples)
      return;
    const Codes codes = image.codes(image.index(static_cast<int>(x), static_cast<int>(y), index));
    const TexelRange texel{codes, codes, codes, {.is_lenient = sampler_.is_lenient}};
    Real4 values;
    for (int c = 0; c < 4; ++c) values[c] = read(info(image.format), texel, c);
    give(values);
  }

  Real level() const {
    if (const Cells lod = image_operand(tree::kLod); !lod.empty()) return real_of(lod[0]);
    std::array<Cell, 4> slopes;
    if (const Cells across = image_operand(tree::kGradient); across.size() == 2) {
      const Cells down = image_operand(tree::kGradient, 1);
      slopes = {across[0], across[1], down.front(), down.back()};
    } else if (differentiate_) {
      slopes = differentiate_({cell_of(tree::real(), place(0)), cell_of(tree::real(), place(1))});
    }
    Real scale(0);
    for (size_t axis = 0; axis < 4; axis += 2) {
      if (!slopes[axis].is_known || !slopes[axis + 1].is_known) return Real::unbounded(0, 0);
      scale = max(scale, scale_factor(real_of(slopes[axis]) * side(0),
                                      real_of(slopes[axis + 1]) * side(1)));
    }
    const Cells bias = image_operand(tree::kBias);
    return level_of_detail(scale, sampler_.is_lenient) + (bias.empty() ? 0 : real_of(bias[0]));
  }

  // Its first lane depends on how the sampler rounds, and is left open.
  void give_level() const {
    if (work_.result.size() == 2)
      work_.result[1] = cell_of(work_.node.type, level().widened(kSubtexel));
  }

  Real compared(const Real& x, const Real& y) const {
    Real depth = projected(work_.lane(2, 0));
    if (!info(base().format).channels[0].is_float()) depth = saturate(depth);
    return sample_comparing(base(), x, y, *texture_.compare, depth, sampler_);
  }

  // With the planes that an array's layer leaves, or none if that is open.
  std::span<const Contents> levels() const {
    if (texture_.kind != TextureKind::array) return planes_;
    const std::optional<size_t> layer = layer_at(place(2), planes_.size());
    return layer ? planes_.subspan(*layer, 1) : std::span<const Contents>{};
  }

  void gather() {
    if (levels().empty() || texture_.kind == TextureKind::cube) return;
    sampler_.filter = Filter::nearest;
    Real4 corners;
    for (int i = 0; i < 4; ++i) {
      const Real x = place(0) * side(0) + (i == 1 || i == 2 ? 0.5 : -0.5);
      const Real y = place(1) * side(1) + (i < 2 ? 0.5 : -0.5);
      corners[i] = texture_.compare
                       ? compared(x, y)
                       : sample(levels()[0].codes, x, y, sampler_)[work_.lane(2, 0).bits % 4];
    }
    give(corners);
  }

  Real4 sampled() const {
    const Real any = Real::unbounded(0, 0);
    if (texture_.kind == TextureKind::cube)
      return sample_cube(planes_, {place(0), place(1), place(2)});
    const Real lod = has_levels() ? level() : 0;
    if (levels().empty() || !(lod.high < kUnbounded)) return {any, any, any, any};
    return sample_levels(levels(), place(0), place(1), lod, texture_.between_levels, sampler_);
  }

  const Computation& work_;
  Op op_;
  const Texture& texture_;
  std::span<const Contents> planes_;
  const Textures::Differentiate& differentiate_;
  Sampler sampler_;
  Real divisor_;
};

}  // namespace

Real real_of(const Cell& given) {
  const Cell x = settled(given);
  return x.is_finite() ? Real::between(x.value, x.low, x.high, kSingleUlp)
                       : Real::unbounded(0, kSingleUlp);
}

Cell cell_of(const tree::Type& type, const Real& x) {
  if (type.kind == tree::Kind::real) return Cell::between(x.value, x.low, x.high);
  return x.is_exact() ? Cell::of_bits(static_cast<uint32_t>(static_cast<int64_t>(x.value)))
                      : Cell{};
}

Textures::Textures(const Use& use, const tree::Tree& tree) {
  size_t plane = 0;
  for (const Texture& texture : use.invocation.textures) {
    use.require(texture.kind != TextureKind::cube || texture.filter == Filter::nearest,
                "the nearest texel of a cube");
    plane +=
        entries_.emplace_back(Entry{texture, plane, use.plan.planes_of(texture).size()}).planes;
  }
  for (const tree::Id id : tree.globals) {
    if (tree[id].type.kind == tree::Kind::texture) use.texture(tree[id].literals.at(0));
  }
}

void Textures::compute(const Computation& work, std::span<const Contents> planes,
                       const Differentiate& differentiate) const {
  if (work.operands[0][0].bits >= entries_.size()) return;
  const auto& [texture, first, count] = entries_[work.operands[0][0].bits];
  LookUp(work, texture, planes.subspan(first, count), differentiate).run();
}

}  // namespace tileproof::reference
