// The meaning of a draw whose fragment program is generated.

#include <mutex>

#include "plan/link.h"
#include "program/tree/builder.h"
#include "reference/sample_pipeline.h"
#include "reference/tree/fragments.h"

namespace tileproof::reference {
namespace {

const tree::Tree& tree_of(const Use& use) {
  use.require(static_cast<bool>(use.meaning().tree), "its tree");
  return *use.meaning().tree;
}

// The reference takes other samples than a fragment's own from what the device held before the
// step.
void require_settled_inputs(const DrawUse& use) {
  use.require(use.draw.program.interface().multisampled && !use.pass.on_chip_samples,
              "inputs with several samples");
  for (const Attachment& each : use.pass.attachments) {
    if (!use.step.reads(each.view)) continue;
    use.require(!use.step.writes(each.view) &&
                    (&use.step != use.pass.steps.data() || each.load == Load::load),
                "inputs that neither its step nor the load before it changes");
  }
}

class GeneratedDraw : public FragmentShader {
 public:
  explicit GeneratedDraw(const DrawUse& use)
      : tree_(tree_of(use)),
        memory_(memory_of(use, tree_, use.draw.mesh->transform)),
        textures_(use, tree_),
        setting_{use.draw,
                 tree_,
                 memory_,
                 textures_,
                 use.plan.size_of(use.pass),
                 use.plan.samples_of(use.pass, use.step),
                 tree_.is_per_sample() || reads_own_sample(use.draw.program),
                 !use.plan.any_sample_locations,
                 &use.step == use.pass.steps.data()} {
    if (tree_.has(tree::Op::read_sample)) require_settled_inputs(use);
    if (const SharedTree& vertex_tree = use.draw.vertex_program.meaning().tree)
      vertex_memory_.emplace(memory_of(use, *vertex_tree, use.draw.mesh->transform));
    require_fitting_stages(use, vertex_memory(), textures_);
    for (const tree::Id id : tree_.globals) {
      const tree::Node& node = tree_[id];
      if (node.storage != tree::Storage::output) continue;
      if (node.is(tree::BuiltIn::FragDepth)) depth_ = id;
      if (node.is(tree::BuiltIn::SampleMask)) mask_ = id;
      if (node.op == tree::Op::variable)
        outputs_.emplace_back(id, slots_of(node.type, node.literals[0], node.literals[1]));
    }
    may_discard_ = tree_.may_discard() || mask_;
    const Effect effect = use.meaning().effect;
    use.require(tree_.tests_early == (effect == Effect::early_discard) &&
                    depth_.has_value() == (effect == Effect::depth_output),
                "the effect that its tree has");
  }

  bool may_discard() const override { return may_discard_; }

  bool discards(const Fragment& fragment) const override {
    return run(fragment, [&](const Machine& machine, Machine::Flow flow) {
      if (flow == Machine::Flow::killed || machine.is_demoted()) return true;
      const Cell mask = mask_ ? machine.variable(*mask_)[0] : Cell::of_bits(UINT32_MAX);
      if (flow == Machine::Flow::stuck || !mask.is_known) return fragment.choices.choose(false);
      return !(mask.bits >> fragment.sample & 1);
    });
  }

  Real depth(const Fragment& fragment) const override {
    return run(fragment, [&](const Machine& machine, Machine::Flow flow) {
      return real_of(flow == Machine::Flow::gave ? machine.variable(*depth_)[0] : Cell{});
    });
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    run(fragment, [&](const Machine& machine, Machine::Flow flow) {
      for (size_t location = 0; location < fragment.wiring.outputs.size(); ++location) {
        const FormatInfo* format = fragment.wiring.outputs[location].format;
        for (int c = 0; format && c < 4; ++c) {
          const Cell cell =
              flow == Machine::Flow::gave ? output(machine, 4 * location + c) : Cell{};
          // Blending and coverage may take an alpha that is not stored.
          const bool matters =
              c < format->channel_count || (c == 3 && cell.is_known && !format->is_integer());
          outputs[location][c] = matters ? output_of(cell, *format, c) : Output();
        }
      }
    });
  }

  Account account_for(const Fragment& fragment, int image, int channel) const {
    Account account{&setting_.draw};
    Workplace own = new_workplace();
    own.vertices.account_for(fragment.primitive.vertices[0], fragment.textures, account);
    Account::Run run{&setting_.draw.program,
                     {static_cast<uint32_t>(fragment.x), static_cast<uint32_t>(fragment.y)},
                     account.steps.size()};
    if (setting_.is_per_sample && setting_.samples > 1) run.invocation.push_back(fragment.sample);
    Choices likeliest;
    FragmentSurroundings surroundings(setting_, fragment, own);
    surroundings.choices = &likeliest;
    own.machine.start(surroundings, &account.steps);
    own.machine.run();
    run.end_step = account.steps.size();
    account.runs.push_back(run);
    for (size_t location = 0; location < fragment.wiring.outputs.size(); ++location) {
      if (fragment.wiring.outputs[location].texel == image)
        account.value = output(own.machine, 4 * location + channel);
    }
    return account;
  }

 private:
  SharedMemory* vertex_memory() const { return vertex_memory_ ? &*vertex_memory_ : nullptr; }

  Workplace new_workplace() const {
    return {{tree_, setting_.draw.program.interface(), memory_},
            {setting_.draw, vertex_memory(), textures_}};
  }

  template <class Look>
  std::invoke_result_t<Look, const Machine&, Machine::Flow> run(const Fragment& fragment,
                                                                Look look) const {
    const std::scoped_lock lock(mutex_);
    if (!workplace_) workplace_.emplace(new_workplace());
    FragmentSurroundings surroundings(setting_, fragment, *workplace_);
    workplace_->machine.start(surroundings);
    const Machine::Flow flow = workplace_->machine.run();
    return look(workplace_->machine, flow);
  }

  Cell output(const Machine& machine, size_t slot) const {
    for (const auto& [id, slots] : outputs_) {
      const auto found = std::ranges::find(slots, slot);
      if (found != slots.end()) return machine.variable(id)[found - slots.begin()];
    }
    return {};
  }

  static Output output_of(const Cell& cell, const FormatInfo& format, int c) {
    if (!format.is_integer()) return cell.is_finite() ? Output(real_of(cell)) : Output::anything();
    return cell.is_known && cell.bits <= format.masks[c] ? exact_code(format, c, cell.bits)
                                                         : Output::anything();
  }

  const tree::Tree& tree_;
  // No graphics stage writes to these.
  mutable SharedMemory memory_;
  mutable std::optional<SharedMemory> vertex_memory_;
  Textures textures_;
  DrawSetting setting_;
  std::vector<std::pair<tree::Id, std::vector<uint32_t>>> outputs_;  // With their slots.
  std::optional<tree::Id> depth_;
  std::optional<tree::Id> mask_;
  bool may_discard_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<Workplace> workplace_;
};

const bool kGeneratedDrawIsDefined = define<GeneratedDraw>(tree::kGeneratedMeaning);

}  // namespace

Account account_of(const Request& request, size_t texel, int image, int channel) {
  const Work work(request);
  const auto pixel = static_cast<int>(texel / work.samples);
  const int x = pixel % work.size.width;
  const int y = pixel / work.size.width;
  std::vector<uint32_t> nearby;
  for (uint32_t i = 0; i < work.primitives.size(); ++i) {
    if (work.primitives[i].box().may_touch(x, y)) nearby.push_back(i);
  }
  Expected::Outcome texels;
  for (const int plane : work.planes)
    texels.push_back(untouched(work.start_of(plane), request.plan, plane).range(texel));
  Account account;
  SamplePipeline pipeline(work);
  pipeline.on_fragment = [&](const Drawing& drawing, const Fragment& fragment) {
    const auto* generated = dynamic_cast<const GeneratedDraw*>(drawing.shader.get());
    const auto is_wanted = [&](const Wiring::Port& port) { return port.texel == image; };
    const Wiring& wiring = drawing.wiring;
    const bool reaches_it = std::ranges::any_of(wiring.outputs, is_wanted) ||
                            is_wanted(wiring.depth) || is_wanted(wiring.stencil);
    if (generated && reaches_it) account = generated->account_for(fragment, image, channel);
  };
  Choices likeliest;
  pipeline.run(x, y, static_cast<int>(texel % work.samples), nearby, likeliest, texels);
  return account;
}

}  // namespace tileproof::reference
