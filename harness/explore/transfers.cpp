#include "explore/transfers.h"

#include "explore/compute.h"
#include "explore/targets.h"
#include "plan/additions.h"

namespace tileproof::explore {
namespace {

class TransferMaker {
 public:
  explicit TransferMaker(Sketch& sketch)
      : sketch_(sketch), dice_(sketch.dice), plan_(sketch.plan()) {}

  void add_resolve() {
    const std::optional<int> from =
        picture_where([&](int view) { return is_colour(view) && samples_of(view) > 1; });
    if (!from) return;
    Resolve resolve{to_new_image("vkCmdResolveImage", *from, plan_.size_of(*from), 1)};
    resolve.region = moved_part(*from);
    finish(resolve);
  }

  void add_copy() {
    const std::optional<int> picture = picture_where([](int) { return true; });
    if (!picture) return;
    Copy copy{to_new_image("copy", *picture, plan_.size_of(*picture), samples_of(*picture))};
    copy.region = moved_part(*picture);
    // Into a part of the picture, for later passes to load.
    if (!copy.region || !is_colour(*picture) || !dice_.one_in(3)) return finish(copy);
    std::swap(copy.from, copy.to);
    plan_.operations.emplace_back(copy);
  }

  void add_blit() {
    const std::optional<int> from =
        picture_where([&](int view) { return is_colour(view) && samples_of(view) == 1; });
    if (!from) return;
    const Format format = plan_.format_of(*from);
    const Size size = plan_.size_of(*from);
    if (mixes_everywhere(format) && dice_.one_in(2)) return add_linear_blit(*from);
    const Size scale{dice_.from(1, 2), dice_.from(1, 2)};
    const Size enlarged{size.width * scale.width, size.height * scale.height};
    Blit blit{to_new_image("blit", *from, enlarged, 1), dice_.one_in(3)};
    if (sketch_.uses(Feature::regions)) {
      const Rect part = dice_.part_of(whole(size));
      blit.region = {part, dice_.place({part.width * scale.width, part.height * scale.height},
                                       whole(enlarged))};
    }
    blit.by_dispatch =
        (format == Format::R8G8B8A8_UNORM || format == Format::R16G16B16A16_SFLOAT) &&
        !blit.mirrored && !blit.region && blit.layers == 1 && dice_.one_in(2);
    finish(blit);
  }

  void add_dispatch() {
    if (sketch_.uses(Feature::programs) || sketch_.uses(Feature::overdrawn, 80))
      return add_generated_dispatch(sketch_);
    const std::optional<int> view = picture_where([&](int each) {
      return std::ranges::none_of(plan_.buffers, [&](const Buffer& buffer) {
        return buffer.name.ends_with(plan_.views[each].name);
      });
    });
    if (view) tileproof::add_dispatch(plan_, *view);
  }

 private:
  bool is_colour(int view) const { return is_color(plan_.format_of(view)); }
  int samples_of(int view) const { return plan_.image_of(view).samples; }

  // The latest is the likeliest, so that operations form chains.
  std::optional<int> picture_where(const auto& suits) {
    std::vector<int> views;
    std::ranges::copy_if(sketch_.pictures, std::back_inserter(views), suits);
    if (views.empty()) return {};
    return dice_.one_in(3) ? views.back() : dice_.pick(views);
  }

  ViewTransfer to_new_image(const std::string& kind, int from, Size size, int samples) {
    const View source = plan_.views[from];
    const ImageSpec image = plan_.images[source.image];
    const int layers =
        is_colour(from) && dice_.one_in(2) ? dice_.from(1, image.layers - source.layer) : 1;
    const std::string name = plan_.unused_name(kind);
    const int to =
        add_random_image(sketch_, {name + " result", image.format, size, samples, 1, layers});
    return {name, from, to + (source.is_stencil && has_two_aspects(image.format)), layers};
  }

  std::optional<Region> moved_part(int view) {
    if (!sketch_.uses(Feature::regions)) return {};
    const Rect all = whole(plan_.size_of(view));
    const Rect part = dice_.part_of(all);
    return Region{part, dice_.place({part.width, part.height}, all)};
  }

  // To the next level where there is one, as a chain of mipmaps is made.
  void add_linear_blit(int from) {
    const View source = plan_.views[from];
    const Size size = plan_.size_of(from);
    const Size scaled{dice_.from((size.width + 1) / 2, size.width * 3 / 2),
                      dice_.from((size.height + 1) / 2, size.height * 3 / 2)};
    const ViewTransfer transfer =
        source.level + 1 < plan_.image_of(from).levels
            ? ViewTransfer{plan_.unused_name("blit"), from,
                           plan_.add_view(from, source.level + 1, source.layer)}
            : to_new_image("blit", from, scaled, 1);
    finish(Blit{transfer, dice_.one_in(4), Filter::linear});
  }

  template <class Transfer>
  void finish(const Transfer& transfer) {
    plan_.operations.emplace_back(transfer);
    if (!is_colour(transfer.to)) return;
    sketch_.roughen(transfer.to);
    sketch_.pictures.push_back(transfer.to);
  }

  Sketch& sketch_;
  Dice& dice_;
  Plan& plan_;
};

}  // namespace

void add_random_transfers(Sketch& sketch, int percent) {
  TransferMaker maker(sketch);
  if (sketch.uses(Feature::resolve_command, percent)) maker.add_resolve();
  for (const int chance : {percent, percent / 3}) {
    if (sketch.uses(Feature::copies, chance)) maker.add_copy();
    if (sketch.uses(Feature::blits, chance)) maker.add_blit();
    if (sketch.uses(Feature::dispatches, chance)) maker.add_dispatch();
  }
}

}  // namespace tileproof::explore
