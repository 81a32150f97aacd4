#include "busy_frame.h"

#include "plan/probe.h"

namespace tileproof {
namespace {

// A power of two, so that whole pixels lie on the subpixel grid and fit half floats.
constexpr Size kBusySize{64, 32};

class BusyFrame {
 public:
  BusyFrame(int samples, std::optional<Format> depth)
      : probe_({{Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UNORM}, depth, samples, kBusySize}),
        query_(probe_.add_query({"visible"})),
        is_multisampled_(samples > 1) {}

  Frame frame(bool is_transient) {
    probe_.attachment(1).clear = {0.4, 0.6, 0.8, 0.2};
    std::vector<Command> surfaces;
    add_draws_around_clears(surfaces);
    add_cut_outs(surfaces);
    add_other_shapes(surfaces);
    probe_.add_step(std::move(surfaces));
    add_self_reads();
    add_lighting();
    for (int view = 1; is_transient && view < std::ssize(probe_.pass().attachments); ++view)
      probe_.make_transient(view);
    return with_later_work(is_transient);
  }

 private:
  Draw tested(Draw draw, DepthState depth, StencilState stencil) const {
    if (probe_.depth() != kUnused) draw.depth = depth;
    if (probe_.stencil() != kUnused) draw.stencil = stencil;
    return draw;
  }

  Draw surface(Shared<Mesh> mesh) {
    return tested(probe_.paint(std::move(mesh)), kOpaque,
                  {Compare::always, 0x13, StencilOp::replace});
  }

  Mesh both_windings(int left, int layer) const {
    Mesh mesh = turned_over(*probe_.quad({left, 3, 9, 24}, layer));
    std::ranges::copy(probe_.quad({left + 9, 5, 9, 25}, layer)->vertices,
                      std::back_inserter(mesh.vertices));
    return mesh;
  }

  void add_draws_around_clears(std::vector<Command>& commands) {
    Mesh ground = *probe_.shared_edges(6);
    for (size_t v = 0; v < ground.vertices.size(); ++v) {
      ground.vertices[v].material = static_cast<uint32_t>(v / 36 * 100);
    }
    Draw most = surface(ground);
    most.scissor = Rect{0, 1, 61, 31};  // The rest shows the clear.
    commands.emplace_back(most);
    commands.emplace_back(ClearRect{1, {2, 20, 30, 9}, {1, 0, 1, 0}});
    commands.emplace_back(surface(probe_.triangle(3, 5)));
    if (probe_.depth() != kUnused)
      commands.emplace_back(ClearRect{probe_.depth(), {0, 12, 64, 4}, {Probe::depth_of(1)}});
    Draw counted = surface(FlatMesh(kBusySize).grid({8, 4}, 12, Probe::depth_of(4)));
    counted.query = query_;
    commands.emplace_back(counted);
  }

  void add_cut_outs(std::vector<Command>& commands) {
    Draw first = tested(probe_.paint(both_windings(2, 3), {}, Effect::discard), kOpaque,
                        {Compare::equal, 0xf3, StencilOp::invert, StencilOp::increment,
                         StencilOp::zero, 0x0f, 0x3c});
    first.cull = Cull::back;
    first.clockwise = true;
    commands.emplace_back(first);

    Draw second = tested(
        probe_.paint(both_windings(22, 2), {}, Effect::discard), kDepthTestOnly,
        {Compare::always, 0x55, StencilOp::replace, StencilOp::keep, StencilOp::keep, 0xff, 0x0f});
    if (second.stencil)
      second.back_stencil = {
          Compare::less, 0x01, StencilOp::replace, StencilOp::decrement, StencilOp::keep,
          0x03,          0xf0};
    second.scissor = Rect{0, 0, 37, 21};
    commands.emplace_back(second);
  }

  void add_other_shapes(std::vector<Command>& commands) {
    FlatMesh strips(kBusySize, Topology::triangle_strip);
    for (uint32_t i = 0; i < 10; ++i) {
      if (i == 5) strips.restart();
      strips.vertex({6.0 * i + 3, i % 2 ? 30.0 : 4.0 + i}, 0.75, i);
    }
    Draw moved = surface(strips);
    moved.viewport = Viewport{{40, 0, 24, 16}, true, 1, 0};
    moved.cull = Cull::front;
    commands.emplace_back(moved);

    Mesh ramp = *probe_.quad({42, 17, 20, 13}, 3);
    // The slope of depth within a pixel has cases of its own.
    const float slope = is_multisampled_ ? 0 : 0.0625;
    for (Vertex& vertex : ramp.vertices) vertex.position[2] += vertex.position[0] * slope;
    commands.emplace_back(tested(probe_.paint(ramp), {Compare::less_or_equal, true, -3, 300}, {}));

    commands.emplace_back(surface(FlatMesh(kBusySize, Topology::lines)
                                      .vertex({3.5, 30.5}, Probe::depth_of(0), 1)
                                      .vertex({40.5, 30.5}, Probe::depth_of(0), 2)));
  }

  void add_self_reads() {
    const auto fold = [&](Rect area) {
      return tested(probe_.fold(probe_.quad(area, 5)), {Compare::greater, false},
                    {Compare::not_equal, 0x2f, StencilOp::increment});
    };
    probe_.add_step({fold({0, 0, 40, 9}), fold({30, 4, 30, 22})});
  }

  // Only the right part is lit, so that the rest shows the draws before it.
  void add_lighting() {
    Step& step = probe_.add_reading_step();
    step.has_depth = probe_.depth() != kUnused;
    Draw& light = *step.draws()[0];
    light.mesh = probe_.quad({28, 0, 36, 32}, 7);
    light = tested(light, {Compare::greater, false}, {Compare::not_equal, 0x15});
    Draw glass = tested(probe_.paint(probe_.quad({14, 8, 30, 16}, 2)), kDepthTestOnly, {});
    glass.targets = {{kAllChannels, BlendOp::add, Factor::constant, Factor::one_minus_constant,
                      Factor::constant, Factor::one_minus_constant}};
    glass.blend_constant = {0.25, 0.75, 0.125, 0.875};
    step.commands.emplace_back(glass);
    Draw unseen = surface(probe_.everywhere(0));
    unseen.rasterizer_discard = true;
    step.commands.emplace_back(unseen);
  }

  Frame with_later_work(bool is_transient) {
    const int light = probe_.resolve(0, is_multisampled_ ? ResolveBy::in_pass : ResolveBy::none);
    if (is_multisampled_ && is_transient) probe_.make_transient(0);
    if (is_multisampled_ && !is_transient) probe_.resolve(1, ResolveBy::command);
    Frame frame = probe_.frame();
    const int processed = add_post_process(frame, light);
    add_dispatch(frame.plan, processed);
    add_blit(frame, add_copy(frame, processed));
    add_outline(frame, processed);
    return frame;
  }

  Probe probe_;
  int query_;
  bool is_multisampled_;
};

}  // namespace

Frame busy_frame(int samples, std::optional<Format> depth, bool is_transient) {
  return BusyFrame(samples, depth).frame(is_transient);
}

}  // namespace tileproof
