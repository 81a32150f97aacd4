// The small frames of miscompilations that exploring found. docs/driver-bugs.md lists them.
#include "generator/hosts.h"
#include "shader_axes.h"

namespace tileproof {
namespace {

using namespace programs;

constexpr Size kFourByFour{4, 4};

Frame frame_shaded_by(const Shading& shading, const Mesh& mesh) {
  Probe probe({.formats = {Format::R8G8B8A8_UNORM}, .size = kFourByFour});
  probe.add_step({});
  Frame frame = probe.frame();
  add_draw(frame.plan, mesh, shading);
  return frame;
}

struct LoopLocals {
  Value column;
  Value sum;
  Value place;
  Value weights;
  Value rounds;
};

LoopLocals declare_loop_locals(Builder& b) {
  const Value column = b.pixel()[0];
  const Value sum = b.variable(join({column, column, column, column}));
  const Value place = b.variable(join({sum.get()[2], sum.get()[0]}).to(Kind::real));
  const Value weights = b.variable(b.constant(tree::matrix(2, 2), 0));
  weights[0].set(b.constant(real(2), 1));
  return {column, sum, place, weights, b.variable(b.constant(tree::uint(), 0))};
}

void loop_with_product(Builder& b) {
  const LoopLocals own = declare_loop_locals(b);
  b.loop_at_least_once(
      [&] {
        own.rounds.set(own.rounds + 1);
        own.sum.set(own.sum * 7);
      },
      [&] { return own.rounds < 2 && own.weights[own.column % 2][0].get().to(Kind::sint) == 1; });
  b.output(0).set(own.sum.get().to(Kind::real) / 255);
}

void loop_with_index(Builder& b) {
  const LoopLocals own = declare_loop_locals(b);
  b.loop_at_least_once(
      [&] {
        own.rounds.set(own.rounds + 1);
        const Value picked = b.variable(b.constant(tree::uint(4), 200))[own.column].get();
        own.sum.set(join({picked, picked, picked, picked}));
      },
      [&] { return own.rounds < 2 && own.place[own.column & 1] < 1; });
  b.output(0).set(own.sum.get().to(Kind::real) / 255);
}

const Axis<Writer> kLoopBody{"body",
                             {{"product", loop_with_product}, {"indexed", loop_with_index}}};

// A count ends the loop in some columns, and a test that never changes ends it at once in the rest.
SHADER_CASE(loop_with_two_tests, alone() * kLoopBody) {
  t.verify(frame_shaded_by({.fragment = t[kLoopBody], .manner = {Shape::plain, 0}},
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
