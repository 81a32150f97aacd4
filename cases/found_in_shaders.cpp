// The small frames of miscompilations that exploring found. docs/driver-bugs.md lists them.
#include "generator/hosts.h"
#include "shader_axes.h"

namespace tileproof {
namespace {

using namespace programs;

const Axis<bool> kIsIndexed{"body", {{"product", false}, {"indexed", true}}};

constexpr Size kFourByFour{4, 4};

Frame frame_shaded_by(const Shading& shading, const Mesh& mesh) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .size = kFourByFour});
  probe.add_step({});
  Frame frame = probe.frame();
  add_draw(frame.plan, mesh, shading);
  return frame;
}

// A count ends the loop in some columns, and a test that never changes ends it at once in the rest.
SHADER_CASE(loop_with_two_tests, alone() * kIsIndexed) {
  const bool is_indexed = t[kIsIndexed];
  const auto fragment = [=](Builder& b) {
    const Value column = b.pixel()[0];
    const Value sum = b.variable(join({column, column, column, column}));
    const Value place = b.variable(join({sum.get()[2], sum.get()[0]}).to(Kind::real));
    const Value weights = b.variable(b.constant(tree::matrix(2, 2), 0));
    weights[0].set(b.constant(real(2), 1));
    const Value rounds = b.variable(b.constant(tree::uint(), 0));
    b.loop_at_least_once(
        [&] {
          rounds.set(rounds + 1);
          if (!is_indexed) return sum.set(sum * 7);
          const Value picked = b.variable(b.constant(tree::uint(4), 200))[column].get();
          sum.set(join({picked, picked, picked, picked}));
        },
        [&] {
          if (is_indexed) return rounds < 2 && place[column & 1] < 1;
          return rounds < 2 && weights[column % 2][0].get().to(Kind::sint) == 1;
        });
    b.output(0).set(sum.get().to(Kind::real) / 255);
  };
  t.verify(frame_shaded_by({.fragment = fragment, .manner = {Shape::plain, 0}},
                           FlatMesh(kFourByFour).triangle({0, 0}, {8, 0}, {0, 8}, 0.5).mesh()));
}

// Clipping gives each new vertex its share of a varying without perspective.
SHADER_CASE(clipped_linear_varying, alone()) {
  constexpr float kDepthScale = -12.0F / 11;
  const Mesh mesh{
      .vertices = {{{-2.671875, 1.734375, -4.84375}},
                   {{1.984375, 1.609375, -5.46875}},
                   {{-3.140625, -1.453125, -4.40625}}},
      .transform = {3, 0, 0, 0, 0, -2, 0, 0, -2, -1, kDepthScale, -1, 0, 0, kDepthScale, 0}};
  const auto fragment = [](Builder& b) { b.output(0).set(b.in(real(4), 2, kLinear)); };
  const auto vertex = [](Builder& v) {
    v.out(real(4), 2).set(v.constant(real(4), 1));
    v.place_vertex(v.position());
  };
  t.verify(frame_shaded_by({fragment, vertex}, mesh));
}

}  // namespace
}  // namespace tileproof
