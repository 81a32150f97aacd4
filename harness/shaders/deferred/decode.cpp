#include "shaders/deferred/gbuffer.h"

namespace tileproof::reference {
namespace {

class Decode : public GBufferShader {
 public:
  explicit Decode(const DrawUse& use)
      : GBufferShader(use, {.gbuffer = true}), field_(use.integer("field")) {
    use.require(field_ < packing().fields.size(), "the number of one of its packing's fields");
  }

  void shade(const Fragment& fragment, ShaderOutputs& outputs) const override {
    const Field& field = packing().fields[field_];
    FieldReals value = unpack(fragment, field);
    if (field.is_integer()) {
      auto whole = static_cast<uint32_t>(value[0].value);
      if (field.is_signed) whole = sign_extended(whole, field.components[0].bits);
      value = {whole % 65536, whole >> 16};
    }
    light_in(outputs) = {value[0], value[1], value[2], value[3]};
  }

 private:
  uint32_t field_;
};

const bool kDecodeIsDefined = define<Decode>("decode");

}  // namespace
}  // namespace tileproof::reference
