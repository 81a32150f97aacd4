#include "generator/operands.h"

#include <numbers>

#include "reference/real.h"
#include "reference/tree/machine.h"

namespace tileproof::programs {
namespace {

using reference::Cell;

// clang-format off
const std::vector<double> kIntegerEdges{
    0, 1, -1, 2, -2, 3, 7, 8, 15, 16, 31, 32, 127, 128, -128, 255, 256, 0x7fff, 0x8000, -0x8000,
    0xffff, 0x10000, 0xffffff, 0x1000001, 0x7fffffff, -0x1p31, 0x80000001, 0xffff0000};
const std::vector<double> kModerateEdges{
    0, 1, -1, 0.5, -0.5, 2, -2, 1.5, -1.5, 2.5, -2.5, 0.25, 3, -3.5, 0.999, 1.001, 0.01, -0.01, 10,
    std::numbers::pi / 2, -3.14};
const std::vector<double> kSingleEdges{
    0x1.fffffep-2, 0x1.fffffep-1, 0x1.fffffep22, 0x1.000002p23, 0x1.fffffep30, -0x1p31,
    0x1.fffffep31, 0x1p-126, -0x1p-70, 0x1.fffffep127, 70000};
const std::vector<double> kHalfEdges{
    0x1.ffcp-2, 0x1.ffcp-1, 1023.5, 1025, 255, -4096, 16000, 0x1p-14, -0x1p-9, 40000, 65504};
// clang-format on

class Drawer {
 public:
  Drawer(const Operand& operand, bool is_relaxed)
      : scalar_(operand.type.scalar()),
        pool_(operand.pool),
        is_short_(is_relaxed || scalar_.bits == 16),
        edges_(edges()) {}

  size_t edge_count() const { return edges_.size(); }
  uint32_t edge(size_t index) const { return word(edges_[index]); }

  uint32_t any(Random& random) const {
    if (pool_ == Pool::words) return random.next();
    if (random.below(3) == 0 || scalar_.kind == Kind::boolean)
      return edge(random.below(edges_.size()));
    return word(scalar_.kind == Kind::real ? ordinary_real(random) : ordinary_integer(random));
  }

 private:
  std::vector<double> edges() const {
    const double smallest = is_short_ ? reference::kSmallestHalf : reference::kSmallestSingle;
    constexpr double kInfinity = reference::kUnbounded;
    if (scalar_.kind == Kind::boolean) return {0, 1};
    switch (pool_) {
      case Pool::words: return {};
      case Pool::bit_count: return {0, 1, 5, 8, 15, 16, 24, 31, 32};
      case Pool::exponent: return {0, 1, -1, 14, -14, 16, 127, -126, 128};
      case Pool::specials:
        return {0, -0.0, kInfinity, -kInfinity, std::nan(""), -std::nan(""), 1, -1};
      case Pool::denormals:
        return {smallest / 2, -smallest / 4, smallest / 1024, smallest, -1.5 * smallest, 0.25, 1,
                -2,           1024};
      case Pool::moderate:
      case Pool::any: break;
    }
    if (scalar_.is_integer()) return kIntegerEdges;
    std::vector<double> all = kModerateEdges;
    if (pool_ == Pool::any)
      std::ranges::copy(is_short_ ? kHalfEdges : kSingleEdges, back_inserter(all));
    return all;
  }

  double ordinary_integer(Random& random) const {
    if (pool_ == Pool::bit_count) return random.below(33);
    if (pool_ == Pool::exponent) return random.below(25) - 12;
    const uint32_t bits = random.next() >> (is_short_ ? 16 : 0);
    const double size = bits >> (random.below(2) ? 0 : random.below(is_short_ ? 16 : 32));
    return random.below(4) == 0 ? -size : size;
  }

  double ordinary_real(Random& random) const {
    if (pool_ == Pool::specials || pool_ == Pool::denormals) {
      if (random.below(3) > 0) return edges_[random.below(edges_.size())];
    }
    const double share = random.between(-1, 1);
    switch (random.below(pool_ == Pool::any ? 5 : 3)) {
      case 0: return share;
      case 1: return share * 4;
      case 2: return std::round(share * 32) / 4;
      case 3: return share * 300;
      default: return std::ldexp(share, random.below(is_short_ ? 20 : 60) - (is_short_ ? 8 : 26));
    }
  }

  // With RelaxedPrecision it is still a value of 16 bits.
  uint32_t word(double number) const {
    if (!is_short_ || scalar_.bits == 16) return word_of(scalar_, number);
    return word_of(scalar_,
                   number_of(scalar_.with_bits(16), word_of(scalar_.with_bits(16), number)));
  }

  Type scalar_;
  Pool pool_;
  bool is_short_;
  std::vector<double> edges_;
};

// Runs a row by itself.
class Trying : public reference::Surroundings {
 public:
  Trying(const Row& row, ShaderStage stage, const Manner& manner)
      : tree_(alone(row, manner)), memory_(tree_, {}, {}), machine_(tree_, interface_, memory_) {
    if (stage == ShaderStage::fragment) choices = &choices_;
  }

  const Type& result() const { return tree_[result_].type; }

  // A bit for each lane of the result that will not do, or all bits if no one lane is to blame.
  uint32_t poor_lanes(const Tuple& tuple) {
    tuple_ = &tuple;
    uint32_t poor = 0;
    bool is_stuck = false;
    choices_.reset();
    do {
      machine_.start(*this);
      is_stuck |= machine_.run() != reference::Machine::Flow::gave;
      const reference::Cells cells = machine_.variable(result_);
      for (size_t lane = 0; lane < cells.size(); ++lane) {
        const Cell x = settled(cells[lane]);
        poor |= uint32_t{!x.is_finite() || x.high - x.low > std::max(std::abs(x.value), 1.0) / 4}
                << lane;
      }
    } while (choices_.next());
    return is_stuck && poor == 0 ? UINT32_MAX : poor;
  }

  void give_input(const Node& variable, std::span<Cell> cells) override {
    const std::vector<uint32_t>& words = (*tuple_)[variable.literals[0]];
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i] = reference::cell_of(variable.type, words[i], tree_.manner);
  }

  void compute_outside(const reference::Computation& /*work*/) override {}

 private:
  Tree alone(const Row& row, const Manner& manner) {
    Builder b({}, manner);
    b.marks = row.marks;
    Values operands;
    for (const Operand& each : row.operands)
      operands.push_back(b.in(each.type, operands.size()).get());
    const Value value = row.body(b, operands);
    const Value result = b.out(value.type(), 0);
    result.set(value);
    result_ = result.id();
    interface_ = b.interface();
    return b.finish_tree();
  }

  Id result_ = 0;
  Interface interface_;
  Tree tree_;
  reference::SharedMemory memory_;
  reference::Machine machine_;
  reference::Choices choices_;
  const Tuple* tuple_ = nullptr;
};

class Sampler {
 public:
  Sampler(const Row& row, Random& random) : row_(row), random_(random) {
    for (const Operand& each : row.operands) {
      drawers_.emplace_back(each, row.marks & kRelaxed);
      tuple_.emplace_back(each.type.size());
      lanes_ = std::max(lanes_, each.type.size());
    }
  }

  const Tuple& tuple() const { return tuple_; }

  // A turn is one lane of one tuple. The first turns each hold an edge in one operand.
  void draw(size_t number, uint32_t lanes, bool holds_edges) {
    for (size_t lane = 0; lane < lanes_; ++lane) {
      if (!(lanes >> lane & 1)) continue;
      const bool are_alike = random_.below(8) == 0;
      size_t turn = holds_edges ? number * lanes_ + lane : SIZE_MAX;
      for (size_t i = 0; i < tuple_.size(); ++i) {
        if (lane >= tuple_[i].size()) continue;
        const Operand& own = row_.operands[i];
        const bool can_follow =
            i > 0 && own.type == row_.operands[i - 1].type && own.pool != Pool::words;
        tuple_[i][lane] = turn < drawers_[i].edge_count() ? drawers_[i].edge(turn)
                          : are_alike && can_follow       ? tuple_[i - 1][lane]
                                                          : drawers_[i].any(random_);
        turn -= drawers_[i].edge_count();
      }
    }
  }

  bool find(size_t number, Trying& trying) {
    constexpr int kTriesWithEdges = 5;
    constexpr int kTries = 40;
    uint32_t lanes = UINT32_MAX;
    for (int attempt = 0; attempt < kTries && lanes != 0; ++attempt) {
      // Where lanes do not line up, or that did not help, all are drawn again.
      const bool keeps_good_lanes = trying.result().rows == lanes_ && attempt % 16 != 15;
      draw(number, keeps_good_lanes ? lanes : UINT32_MAX, attempt < kTriesWithEdges);
      lanes = trying.poor_lanes(tuple_);
    }
    return lanes == 0;
  }

 private:
  const Row& row_;
  Random& random_;
  std::vector<Drawer> drawers_;
  Tuple tuple_;
  size_t lanes_ = 1;
};

}  // namespace

Sampled sample_operands(const Row& row, ShaderStage stage, const Manner& manner, size_t count,
                        Random& random) {
  constexpr size_t kHopeless = 4;
  Sampler sampler(row, random);
  Sampled sampled{uint(4)};
  if (row.operands[0].pool == Pool::words) {
    for (size_t number = 0; number < count; ++number) {
      sampler.draw(number, UINT32_MAX, false);
      sampled.tuples.push_back(sampler.tuple());
    }
    return sampled;
  }
  Trying trying(row, stage, manner);
  sampled.result = trying.result();
  for (size_t number = 0; number < count && (number < kHopeless || !sampled.tuples.empty());
       ++number) {
    if (sampler.find(number, trying)) sampled.tuples.push_back(sampler.tuple());
  }
  return sampled;
}

}  // namespace tileproof::programs
