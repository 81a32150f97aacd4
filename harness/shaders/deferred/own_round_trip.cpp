#include <bit>
#include <numbers>

#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class OwnRoundTrip : public GBufferShader {
 public:
  explicit OwnRoundTrip(const DrawUse& use) : GBufferShader(use, {.materials = true}) {
    const uint32_t index = use.integer("field");
    use.require(index < packing().fields.size() && packing().fields[index].own,
                "the number of one of its packing's custom fields");
    field_ = &packing().fields[index];
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    Outputs& shown = light_in(outputs) = {};
    fragment.is_undefined |=
        !is_held(*field_, [&](const Field& each) { return material_value(fragment, each); });
    const OwnValue& own = *field_->own;
    if (own.is_direction) {
      // The shader shows the chord, in degrees. Even an exact round trip normalises twice.
      constexpr double kRadian = 180 / std::numbers::pi;
      const double chord = 2 * std::sin(std::min(own.error / kRadian / 2, 1.5)) + 16 * kSingleUlp;
      shown[0] = Real::between(0, 0, chord * kRadian, kSingleUlp);
      return;
    }
    const auto [least, greatest] = own.range;
    const Codes& entry = material_entry(fragment, *field_);
    for (int c = 0; c < own.size; ++c) {
      const Real share = saturate(Real(std::bit_cast<float>(entry[c]), 0, kSingleUlp));
      const Real value = share * as(kSingleUlp, greatest - least) + as(kSingleUlp, least);
      shown[c] = value.widened(own.error + own.relative_error * value.magnitude());
    }
  }

 private:
  const Field* field_ = nullptr;
};

const bool kOwnRoundTripIsDefined = define<OwnRoundTrip>("own_round_trip");

}  // namespace
}  // namespace tileproof::reference
