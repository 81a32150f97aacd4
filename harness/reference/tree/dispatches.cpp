// The meaning of a dispatch whose program is generated. Invocations run one after another, from
// barrier to barrier, so a program must not depend on their order.

#include <deque>

#include "base/phase_clock.h"
#include "program/tree/builder.h"
#include "reference/shader.h"
#include "reference/strictness.h"
#include "reference/tree/vertices.h"

namespace tileproof::reference {
namespace {

using Triple = std::array<uint32_t, 3>;

constexpr double kMostInvocations = 1 << 16;

Triple place_in(const Triple& sides, uint32_t index) {
  return {index % sides[0], index / sides[0] % sides[1], index / sides[0] / sides[1]};
}

class DispatchRun {
 public:
  DispatchRun(const DispatchUse& use, const Textures& textures, std::span<const Contents> planes,
              bool is_lenient)
      : use_(use),
        tree_(*use.meaning().tree),
        textures_(textures),
        planes_(planes),
        is_lenient_(is_lenient),
        group_(tree_.group_size[0] * tree_.group_size[1] * tree_.group_size[2]),
        memory_(memory_of(use, tree_, kIdentity)) {
    memory_.writers.resize(memory_.cells.size());
  }

  // One channel of the result that was written.
  struct Written {
    Cell cell;
    const tree::Type* type;
    uint32_t invocation;
    int shift = 0;  // Of a short scalar within its word.
  };

  // With a trace of one invocation, if there is an account.
  void run(uint32_t traced = 0, Account* account = nullptr) {
    const Triple& groups = use_.dispatch.groups;
    const bool has_barriers = tree_.has(tree::Op::barrier);
    std::deque<Machine> machines;
    for (uint32_t i = 0; i < (has_barriers ? group_ : 1); ++i)
      machines.emplace_back(tree_, use_.dispatch.program.interface(), memory_);
    for (uint32_t first = 0; first < groups[0] * groups[1] * groups[2] * group_; first += group_) {
      memory_.begin_workgroup();
      std::deque<Lane> lanes;
      for (bool is_first_round = true, goes_on = true; std::exchange(goes_on, false);
           is_first_round = false) {
        for (uint32_t i = 0; i < group_; ++i) {
          Machine& machine = machines[i % machines.size()];
          if (is_first_round) {
            machine.start(lanes.emplace_back(*this, first + i),
                          account && first + i == traced ? &account->steps : nullptr);
          }
          const Machine::Flow flow = machine.run();
          goes_on |= flow == Machine::Flow::at_barrier;
          is_stuck_ |= flow == Machine::Flow::stuck;
        }
        goes_on &= !is_stuck_;
      }
    }
    note_buffer();
  }

  bool is_stuck() const { return is_stuck_; }
  // By four times a texel or an entry, plus a channel.
  const std::multimap<size_t, Written>& written() const { return written_; }

  Triple global_id(uint32_t invocation) const {
    const Triple group = place_in(use_.dispatch.groups, invocation / group_);
    Triple id = place_in(tree_.group_size, invocation % group_);
    for (size_t i = 0; i < id.size(); ++i) id[i] += group[i] * tree_.group_size[i];
    return id;
  }

 private:
  class Lane : public Surroundings {
   public:
    Lane(DispatchRun& run, uint32_t its_number) : run_(run) {
      number = its_number;
      is_lenient = run.is_lenient_;
    }

    void give_input(const tree::Node& variable, std::span<Cell> cells) override {
      using tree::BuiltIn;
      const Triple& groups = run_.use_.dispatch.groups;
      const uint32_t index = number % run_.group_;
      const Triple value =
          variable.is(BuiltIn::NumWorkgroups)        ? groups
          : variable.is(BuiltIn::WorkgroupId)        ? place_in(groups, number / run_.group_)
          : variable.is(BuiltIn::LocalInvocationId)  ? place_in(run_.tree_.group_size, index)
          : variable.is(BuiltIn::GlobalInvocationId) ? run_.global_id(number)
                                                     : Triple{index};
      for (size_t i = 0; i < std::min(cells.size(), value.size()); ++i)
        cells[i] = Cell::of_bits(value[i]);
    }

    void compute_outside(const Computation& work) override {
      if (is_on_texture(work.node.op)) run_.textures_.compute(work, run_.planes_);
      if (work.node.op == tree::Op::write_image) run_.write_image(work, number);
      if (work.node.op == tree::Op::read_image) run_.read_image(work, number);
      if (work.node.op != tree::Op::image_size) return;
      work.result[0] = Cell::of_bits(run_.target_size().width);
      work.result[1] = Cell::of_bits(run_.target_size().height);
    }

   private:
    DispatchRun& run_;
  };

  Size target_size() const {
    return use_.dispatch.target == kUnused ? Size{} : use_.plan.size_of(use_.dispatch.target);
  }

  // The key of a texel's first channel. It must be within the image, and no other invocation's.
  size_t own_texel(const Computation& work, uint32_t invocation) {
    const Cell& x = work.operands[0][0];
    const Cell& y = work.operands[0][1];
    const Size size = target_size();
    const size_t key = 4 * (size_t{y.bits} * size.width + x.bits);
    const auto earlier = written_.find(key);
    is_stuck_ |= !x.is_known || !y.is_known ||
                 !whole(size).contains(static_cast<int>(x.bits), static_cast<int>(y.bits)) ||
                 (earlier != written_.end() && earlier->second.invocation != invocation);
    return key;
  }

  void write_image(const Computation& work, uint32_t invocation) {
    const size_t key = own_texel(work, invocation);
    for (size_t c = 0; c < 4 && !is_stuck_; ++c) {
      written_.erase(key + c);
      written_.emplace(key + c, Written{work.operands[1][c], &work.type_of(1), invocation});
    }
  }

  void read_image(const Computation& work, uint32_t invocation) {
    const size_t key = own_texel(work, invocation);
    for (size_t c = 0; c < 4 && written_.contains(key); ++c)
      work.result[c] = written_.find(key + c)->second.cell;
  }

  void note_buffer() {
    for (const tree::Id id : tree_.globals) {
      if (tree_[id].storage != tree::Storage::buffer) continue;
      const SharedMemory::Extent& extent = memory_.extent_of(id);
      for (size_t i = 0; i < extent.count; ++i) {
        const uint32_t writer = memory_.writers[extent.first + i];
        if (writer == 0) continue;
        is_stuck_ |= use_.dispatch.target != kUnused;
        written_.emplace(extent.places[i] / 4,
                         Written{memory_.cells[extent.first + i], &extent.type_of(i), writer - 1,
                                 static_cast<int>(extent.places[i] % 4 * 8)});
      }
    }
  }

  const DispatchUse& use_;
  const tree::Tree& tree_;
  const Textures& textures_;
  std::span<const Contents> planes_;
  bool is_lenient_;
  uint32_t group_;
  SharedMemory memory_;
  std::multimap<size_t, Written> written_;
  bool is_stuck_ = false;
};

void store_written(const DispatchRun::Written& written, const Channel& channel, TexelRange& texel,
                   int c) {
  const auto& [cell, type, invocation, shift] = written;
  const bool is_number =
      type->kind == tree::Kind::real && type->bits == 32 && channel.numeric != Numeric::uint;
  const Cell bits = bits_of(*type, cell);
  if (is_number ? !cell.is_finite() : !bits.is_known) {
    texel.state.undefined |= 1 << c;
  } else if (is_number) {
    store(channel, real_of(cell), texel, c);
  } else {
    texel.ideal[c] = (texel.ideal[c] & ~(all_ones(type->bits) << shift)) | bits.bits << shift;
    texel.low[c] = texel.high[c] = texel.ideal[c];
  }
  texel.state.origin = Origin::drawn;
  texel.state.written |= 1 << c;
}

class GeneratedDispatch : public ComputeShader {
 public:
  explicit GeneratedDispatch(const DispatchUse& use) : use_(use), textures_(use, own_tree()) {
    double invocations = 1;
    for (size_t i = 0; i < 3; ++i)
      invocations *= 1.0 * use.dispatch.groups[i] * own_tree().group_size[i];
    use.require(invocations <= kMostInvocations, "at most 65,536 invocations");
    const auto shares_buffer = [&](const Invocation* each) {
      return each->buffer == use.dispatch.buffer;
    };
    use.require(use.dispatch.target != kUnused ||
                    std::ranges::count_if(use.plan.invocations(), shares_buffer) == 1,
                "a buffer of its own");
    use.require(!own_tree().has(tree::Op::read_image) ||
                    use.dispatch.program.interface().storage_image == Format::R32G32B32A32_UINT,
                "a target of whole words, to read it");
    memory_of(use, own_tree(), kIdentity);
  }

  ExpectedImage run(std::span<const Contents> textures, ExpectedImage target,
                    bool is_lenient) const override {
    const PhaseTimer timer(Phase::reference);
    DispatchRun run(use_, textures_, textures, is_lenient);
    run.run();
    if (run.is_stuck()) {
      Strictness::note_undefined_behaviour();
      for (TexelState& state : target.states) state.undefined = kAllChannels;
      return target;
    }
    for (const auto& [place, written] : run.written()) {
      TexelRange texel = target.range(place / 4);
      const auto c = static_cast<int>(place % 4);
      store_written(written, info(target.ideal.format).channels[c], texel, c);
      target.set(place / 4, texel);
    }
    return target;
  }

 private:
  const tree::Tree& own_tree() const {
    use_.require(static_cast<bool>(use_.meaning().tree), "its tree");
    return *use_.meaning().tree;
  }

  DispatchUse use_;
  Textures textures_;
};

const bool kGeneratedDispatchIsDefined = define<GeneratedDispatch>(tree::kGeneratedMeaning);

}  // namespace

Account account_of(const DispatchUse& use, std::span<const Contents> planes, size_t texel,
                   int channel) {
  const Textures textures(use, *use.meaning().tree);
  DispatchRun first(use, textures, planes, false);
  first.run();
  const auto found = first.written().find(4 * texel + channel);
  if (found == first.written().end()) return {};
  const uint32_t invocation = found->second.invocation;
  Account account{&use.dispatch};
  DispatchRun second(use, textures, planes, false);
  second.run(invocation, &account);
  const Triple id = second.global_id(invocation);
  account.runs = {{&use.dispatch.program, {id.begin(), id.end()}, 0, account.steps.size()}};
  account.value = second.written().find(4 * texel + channel)->second.cell;
  return account;
}

}  // namespace tileproof::reference
