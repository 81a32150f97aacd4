#include "plan/carrier.h"
#include "plan/transient_twin.h"
#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class ShowBits : public FragmentShader {
 public:
  explicit ShowBits(const DrawUse& use)
      : mask_(use.integer("mask")),
        scale_(use.real("scale")),
        location_(use.step.outputs.size() - 1) {
    use.require(use.step.only_output() != kUnused, "one output");
    const std::vector<int> inputs = use.plan.views_read(use.pass, use.step);
    for (size_t c = 0; c < picks_.size(); ++c) {
      const auto& [slot, channel, shift, form] = picks_[c] = Pick::in(use.integer("picks", c));
      use.require(slot < std::ssize(inputs) && inputs[slot] != kUnused, "picks of its inputs");
      const FormatInfo& format = info(use.plan.format_of(inputs[slot]));
      use.require(
          channel < format.channel_count && form == form_of(carrier_of(format.channels[channel])),
          "picks with the form of their channel's carrier");
    }
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    for (size_t c = 0; c < picks_.size(); ++c) {
      const auto& [slot, channel, shift, form] = picks_[c];
      const Channel carrier = carrier_with_form(form);
      const bool is_of_depth = slot == std::ssize(fragment.wiring.inputs);
      const Real value = is_of_depth ? fragment.stored_depth() : fragment.input(slot, channel);
      const uint32_t code = carrier.encode(value.value);
      const bool is_known = carrier.encode(value.low) >> shift == code >> shift &&
                            carrier.encode(value.high) >> shift == code >> shift;
      const double piece = (code >> shift) & mask_;
      outputs[location_][c] =
          Real::between(piece, is_known ? piece : 0, is_known ? piece : mask_, kSingleUlp) * scale_;
    }
  }

  bool is_alike_in_each_cell() const override { return true; }

 private:
  std::array<Pick, 4> picks_;
  uint32_t mask_;
  float scale_;
  size_t location_;
};

const bool kShowBitsIsDefined = define<ShowBits>("show_bits");

}  // namespace
}  // namespace tileproof::reference
