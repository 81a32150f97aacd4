#include "reference/shader.h"

namespace tileproof::reference {
namespace {

class ReadSamples : public ComputeShader {
 public:
  explicit ReadSamples(const DispatchUse& use) {
    constexpr size_t kGroupSide = 8;
    const int view = use.plain_texture(0);
    const Size size = use.plan.size_of(view);
    const auto samples = static_cast<uint32_t>(use.plan.image_of(view).samples);
    const auto [across, down, deep] = use.dispatch.groups;
    const auto cover = [&](uint32_t groups, size_t side) {
      return groups == (side + kGroupSide - 1) / kGroupSide;
    };
    use.require(cover(across, size.width) && cover(down, size.height) && deep == samples,
                "a group for each 8 by 8 texels of each sample");
    use.require(use.buffer().size() == size.pixels() * samples, "an entry for each sample");
    use.require(info(use.plan.buffers[use.dispatch.buffer].format).is_integer() ==
                    info(use.plan.format_of(view)).is_integer(),
                "a buffer of its texture's kind of number");
  }

  ExpectedImage run(std::span<const Contents> textures, ExpectedImage result,
                    bool /*is_lenient*/) const override {
    const Image& image = textures[0].codes;
    for (size_t texel = 0; texel < image.texel_count(); ++texel) {
      const Codes codes = image.codes(texel);
      TexelRange entry{.state = {Origin::copied, textures[0].undefined_at(texel)}};
      for (int c = 0; c < 4; ++c) {
        store(info(result.ideal.format).channels[c],
              read(info(image.format), {codes, codes, codes}, c), entry, c);
      }
      result.set(texel, entry);
    }
    return result;
  }
};

const bool kReadSamplesIsDefined = define<ReadSamples>("read_samples");

}  // namespace
}  // namespace tileproof::reference
