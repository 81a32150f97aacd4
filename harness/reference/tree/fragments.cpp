#include "reference/tree/fragments.h"

namespace tileproof::reference {

FragmentSurroundings::FragmentSurroundings(const DrawSetting& setting, const Fragment& fragment,
                                           Workplace& workplace, int right, int down)
    : setting_(setting),
      fragment_(fragment),
      workplace_(workplace),
      x_(fragment.x + right),
      y_(fragment.y + down) {
  may_be_helper = right != 0 || down != 0;
  is_lenient = !fragment.texels.empty() && fragment.is_lenient();
  if (!may_be_helper) choices = &fragment.choices;
}

FragmentSurroundings::Spot FragmentSurroundings::spot_of_sample(int sample) const {
  if (setting_.samples > 1 && !setting_.has_standard_locations) return {centre().at, 0.5};
  const Point within = sample_position(setting_.samples, sample);
  return {{x_ + within.x, y_ + within.y}};
}

// With several samples, only `Sample` says where in the pixel (shaders-interpolation-decorations).
FragmentSurroundings::Spot FragmentSurroundings::spot_for(uint16_t marks) const {
  if (marks & tree::kPerSample) return spot_of_sample(fragment_.sample);
  const bool is_centroid = marks & tree::kCentroid;
  // A helper's pixel may have no point within the primitive.
  if (setting_.samples == 1 && !(is_centroid && may_be_helper)) return centre();
  return {centre().at, 0.5, is_centroid && !may_be_helper};
}

void FragmentSurroundings::interpolate(const tree::Node& variable, Spot spot, size_t first,
                                       std::span<Cell> cells) {
  const Triangle* triangle = fragment_.primitive.triangle();
  const bool is_flat = (variable.marks & tree::kFlat) || setting_.draw.mesh->corner_count() == 1;
  if (!is_flat && !triangle) return;
  std::array<const std::vector<Cell>*, 3> corners{};
  for (int i = 0; i < (is_flat ? 1 : 3); ++i)
    corners[i] =
        &workplace_.vertices.of(fragment_.primitive.vertices[i], fragment_.textures, is_lenient);
  const auto at_corner = [&](int i, uint32_t slot) {
    return slot < corners[i]->size() ? (*corners[i])[slot] : Cell{};
  };
  const std::vector<uint32_t> slots =
      slots_of(variable.type, variable.literals[0], variable.literals[1]);
  const bool is_half = (variable.marks & tree::kRelaxed) || variable.type.bits == 16;
  for (size_t i = 0; i < cells.size(); ++i) {
    const uint32_t slot = slots[first + i];
    if (is_flat) {
      // No control of floats reaches a fragment's inputs.
      cells[i] = at_corner(0, slot).is_finite() ? at_corner(0, slot) : Cell{};
      cells[i].has_known_sign = false;
      continue;
    }
    const Real3 values{real_of(at_corner(0, slot)), real_of(at_corner(1, slot)),
                       real_of(at_corner(2, slot))};
    cells[i] = cell_of(
        tree::real(), triangle->varying(spot.at, spot.reach, spot.is_within_primitive, values,
                                        !(variable.marks & tree::kLinear), is_half ? kHalfUlp : 0));
  }
}

void FragmentSurroundings::interpolate_at(const Computation& work) {
  Spot spot = spot_for(tree::kCentroid);
  if (work.node.op == tree::Op::InterpolateAtSample) {
    const Cell& sample = work.operands[1][0];
    if (!sample.is_known || std::cmp_greater_equal(sample.bits, setting_.samples)) return;
    spot = spot_of_sample(static_cast<int>(sample.bits));
  } else if (work.node.op == tree::Op::InterpolateAtOffset) {
    // Every device takes sixteenths from -8 to 7 as they are.
    const Cell x = settled(work.operands[1][0]);
    const Cell y = settled(work.operands[1][1]);
    const auto is_taken = [](const Cell& offset) {
      return offset.is_exact() && offset.grain >= -4 && offset.value >= -0.5 && offset.value < 0.5;
    };
    if (!is_taken(x) || !is_taken(y)) return;
    spot = {{x_ + 0.5 + x.value, y_ + 0.5 + y.value}};
  }
  interpolate(work.tree[work.tree.root_of(work.node.inputs[0])], spot, work.operands[0][0].bits,
              work.result);
}

Cell FragmentSurroundings::coverage() const {
  if (may_be_helper || setting_.draw.sample_mask != kAllSamples) return {};
  if (setting_.is_per_sample || setting_.samples == 1) return Cell::of_bits(1U << fragment_.sample);
  uint32_t mask = 0;
  for (int sample = 0; sample < setting_.samples; ++sample) {
    Choices doubts;
    mask |= uint32_t{fragment_.primitive.covers(spot_of_sample(sample).at, doubts)} << sample;
    if (doubts.next()) return {};
  }
  return Cell::of_bits(mask);
}

void FragmentSurroundings::give_built_in(tree::BuiltIn which, std::span<Cell> cells) {
  using tree::BuiltIn;
  const Spot spot = setting_.is_per_sample ? spot_of_sample(fragment_.sample) : centre();
  // A sample lies short of its pixel's far edges.
  const auto along = [&](double at) {
    return Cell::between(at, at - spot.reach, at + spot.reach * (1 - kSubpixel));
  };
  const Primitive& primitive = fragment_.primitive;
  const Viewport viewport = setting_.draw.viewport_in(setting_.target);
  std::array<Cell, 4> all;
  switch (which) {
    case BuiltIn::FragCoord:
      all = {along(spot.at.x), along(spot.at.y)};
      if (primitive.triangle() && viewport.has_usual_depths() && !setting_.draw.depth.is_biased()) {
        // Vulkan does not say that these two belong to the same point as the others.
        const double reach = setting_.samples > 1 ? 0.5 : 0;
        all[2] = cell_of(tree::real(), primitive.triangle()->depth_near(centre().at, reach));
        all[3] = cell_of(tree::real(), primitive.triangle()->inverse_w_near(centre().at, reach));
      }
      break;
    case BuiltIn::PointCoord:
      if (setting_.draw.mesh->corner_count() == 1 && setting_.samples == 1) {
        const uint32_t vertex = primitive.vertices[0];
        const Point middle = setting_.draw.mesh->project(vertex, viewport).at;
        const double size = setting_.draw.mesh->vertices[vertex].normal[0];
        all = {Cell::exactly(0.5 + (spot.at.x - middle.x) / size).widened(kSubpixel / size),
               Cell::exactly(0.5 + (spot.at.y - middle.y) / size).widened(kSubpixel / size)};
      }
      break;
    case BuiltIn::SamplePosition: all = {along(spot.at.x - x_), along(spot.at.y - y_)}; break;
    case BuiltIn::FrontFacing: all = {Cell::of_bits(primitive.faces_front)}; break;
    case BuiltIn::SampleId: all = {Cell::of_bits(fragment_.sample)}; break;
    case BuiltIn::SampleMask: all = {coverage()}; break;
    case BuiltIn::HelperInvocation: all = {may_be_helper ? Cell{} : Cell::of_bits(0)}; break;
    default: break;
  }
  std::copy_n(all.begin(), std::min(cells.size(), all.size()), cells.begin());
}

void FragmentSurroundings::give_input(const tree::Node& variable, std::span<Cell> cells) {
  if (variable.op == tree::Op::built_in)
    return give_built_in(static_cast<tree::BuiltIn>(variable.literals[0]), cells);
  interpolate(variable, spot_for(variable.marks), 0, cells);
}

void FragmentSurroundings::read_attachment(const Computation& work) const {
  const Wiring& wiring = fragment_.wiring;
  const size_t index = work.operands[0][0].bits;
  const Wiring::Port& port = index < wiring.inputs.size() ? wiring.inputs[index] : wiring.depth;
  if (may_be_helper || !port.is_used()) return;
  for (size_t c = 0; c < work.result.size(); ++c) {
    work.result[c] = cell_of(work.node.type,
                             read(*port.format, fragment_.texels[port.texel], static_cast<int>(c)));
  }
}

// Within a pass, a fragment sees only the samples that it covers
// (synchronization-framebuffer-regions).
void FragmentSurroundings::read_sample(const Computation& work) const {
  const Cell& sample = work.operands[1][0];
  if (may_be_helper || !sample.is_known || std::cmp_greater_equal(sample.bits, setting_.samples))
    return;
  const Cell covered = coverage();
  if (!setting_.starts_its_pass && !(covered.is_known && (covered.bits >> sample.bits & 1))) return;
  const std::span<const Contents> inputs = fragment_.textures.last(fragment_.wiring.inputs.size());
  const size_t input = work.operands[0][0].bits;
  if (input >= inputs.size() || inputs[input].codes.empty()) return;
  const Image& image = inputs[input].codes;
  const Codes codes = image.codes(image.index(x_, y_, static_cast<int>(sample.bits)));
  const TexelRange texel{codes, codes, codes, {.is_snapshot = true, .is_lenient = is_lenient}};
  for (size_t c = 0; c < work.result.size(); ++c)
    work.result[c] = cell_of(work.node.type, read(info(image.format), texel, static_cast<int>(c)));
}

bool FragmentSurroundings::begin_derivative(const tree::Node& node, Cells operand) {
  Differenced& own = differenced_.emplace_back(Differenced{&node});
  for (const Cell& cell : operand) own.cells.push_back(settled(cell));
  return !may_be_helper;
}

// Of the last operand that was noted. It is not known if that pixel went another way.
Cell FragmentSurroundings::neighbour(int right, int down, size_t lane) {
  if (right == 0 && down == 0) return differenced_.back().cells[lane];
  std::optional<std::vector<Differenced>>& theirs = around_[3 * (down + 1) + right + 1];
  if (!theirs) {
    if (!workplace_.neighbour)
      workplace_.neighbour.emplace(setting_.tree, setting_.draw.program.interface(),
                                   setting_.memory);
    FragmentSurroundings helper(setting_, fragment_, workplace_, right, down);
    workplace_.neighbour->start(helper);
    workplace_.neighbour->run();
    theirs = std::move(helper.differenced_);
  }
  const size_t index = differenced_.size() - 1;
  if (index >= theirs->size() || (*theirs)[index].node != differenced_.back().node) return {};
  return (*theirs)[index].cells[lane];
}

// Vulkan does not say where a quad begins, and a coarse derivative may be from its other row.
Cell FragmentSurroundings::derivative(size_t lane, bool is_along_y, bool is_fine,
                                      bool is_absolute) {
  const tree::Node& node = *differenced_.back().node;
  const Floats floats(node, is_derivative(node.op) ? node.type.bits : 32, {setting_.tree.manner});
  const auto at = [&](int along, int aside) {
    return is_along_y ? neighbour(aside, along, lane) : neighbour(along, aside, lane);
  };
  std::optional<Cell> range;
  for (const int aside : {0, -1, 1}) {
    for (int from = -1; from < 1 && (aside == 0 || !is_fine); ++from) {
      Cell step = settled(floats.subtract(at(from + 1, aside), at(from, aside)));
      if (is_absolute && step.is_known) step = cell_of(tree::real(), abs(real_of(step)));
      range = hull_of(range.value_or(step), step);
    }
  }
  return *range;
}

void FragmentSurroundings::differentiate(const Computation& work) {
  using tree::Op;
  if (!begin_derivative(work.node, work.operands[0])) return;
  const int index = static_cast<int>(work.node.op) - static_cast<int>(Op::DPdx);
  const bool is_fine = is_among(work.node.op, Op::DPdxFine, Op::FwidthFine);
  const Floats floats(work.node, work.node.type.bits, work.circumstances);
  for (size_t lane = 0; lane < work.result.size(); ++lane) {
    work.result[lane] = index % 3 < 2 ? derivative(lane, index % 3 == 1, is_fine)
                                      : floats.add(derivative(lane, false, is_fine, true),
                                                   derivative(lane, true, is_fine, true));
  }
}

void FragmentSurroundings::compute_outside(const Computation& work) {
  const tree::Op op = work.node.op;
  if (is_derivative(op)) return differentiate(work);
  if (is_interpolation(op)) return interpolate_at(work);
  if (op == tree::Op::read_attachment) return read_attachment(work);
  if (op == tree::Op::read_sample) return read_sample(work);
  if (!is_on_texture(op)) return;
  setting_.textures.compute(work, fragment_.textures, [&](const std::array<Cell, 2>& place) {
    if (!begin_derivative(work.node, place)) return std::array<Cell, 4>{};
    return std::array{derivative(0, false, false), derivative(1, false, false),
                      derivative(0, true, false), derivative(1, true, false)};
  });
}

}  // namespace tileproof::reference
