// What only a fragment shader does: derivatives, discards and reads of its attachments.
#include "axes.h"
#include "generator/hosts.h"
#include "generator/structures.h"
#include "shader_axes.h"
#include "shader_frames.h"

namespace tileproof {
namespace {

using namespace programs;

// Each strip of the target has one of these, by its material. Beside a quad it has a sliver, most
// of whose quads are helpers.
Frame strips_of(const std::vector<std::function<Value(Builder&)>>& strips, Manner manner) {
  Frame frame = frame_of_floats();
  FlatMesh mesh(kStageSize);
  for (int i = 0; i < std::ssize(strips); ++i) {
    const Rect area{i % 2 * 16 + 1, i / 2 * 4, 8, 3};
    mesh.curved_quad(area, 0.5, i, {{{0, 1, 4}, {9, 3.25, 4}, {-6, 2.5, 4}, {3, 4.75, 4}}});
    mesh.triangle({area.x + 8.25, area.y + 0.0}, {area.x + 15.0, area.y + 2.75},
                  {area.x + 14.0, area.y + 4.0}, 0.5, i);
  }
  add_draw(frame.plan, mesh,
           {.fragment =
                [&](Builder& b) {
                  std::vector<Builder::Case> cases;
                  for (const auto& strip : strips)
                    cases.push_back({{static_cast<uint32_t>(cases.size())},
                                     [&] { b.output(0).set(strip(b)); }});
                  b.choose(b.material(), cases);
                },
            .manner = manner});
  return frame;
}

// Its slope along each axis changes along the other, so that fine and coarse derivatives differ.
Value twisted(Builder& b) {
  const Value at = b.pixel().to(Kind::real);
  return join({at[0] * at[1], at[0] * 3 - at[1] * 7, b.normal()[0], (at[0] - 40) * (at[1] + 3)});
}

SHADER_CASE(derivatives, alone() * kShape, quick({"plain"})) {
  std::vector<std::function<Value(Builder&)>> strips;
  for (int i = static_cast<int>(Op::DPdx); i <= static_cast<int>(Op::FwidthCoarse); ++i)
    strips.emplace_back([=](Builder& b) { return subject(op(static_cast<Op>(i), {twisted(b)})); });
  strips.emplace_back([](Builder& b) {
    b.remark("derivatives of scalars, with signs changed, and of what is flat");
    const Value own = twisted(b);
    return join({op(Op::DPdx, {-own[1]}), abs(op(Op::DPdy, {own[1]})),
                 op(Op::DPdyFine, {abs(own[3])}), op(Op::Fwidth, {b.material().to(Kind::real)})});
  });
  strips.emplace_back([](Builder& b) {
    b.remark("derivatives of FragCoord and of a varying");
    const Value at = b.built_in(BuiltIn::FragCoord).lanes("xy");
    return join({op(Op::DPdy, {at}), op(Op::DPdx, {b.normal().lanes("yx")})});
  });
  strips.emplace_back([](Builder& b) {
    b.remark("a derivative after pixels have gone their own ways");
    const Value own = b.variable(twisted(b));
    b.when(b.pixel()[0] % 3 == 0,
           [&] { own.set(own + 2), b.count_to(2, [&](Value) { own.set(own - 1); }); });
    return op(Op::DPdxFine, {own});
  });
  strips.emplace_back([](Builder& b) {
    b.remark("derivatives in a function and a loop");
    const Value slope =
        b.function(real(4), {{real(4)}}, [&](const Values& p) { b.give({op(Op::DPdyFine, p)}); });
    const Value sum = b.variable(b.constant(real(4), 0));
    b.count_to((b.material() & 1) + 2,
               [&](Value i) { sum.set(sum + b.call(slope, {twisted(b) * i.to(Kind::real)})); });
    return sum.get();
  });
  strips.emplace_back([](Builder& b) {
    const Value own = twisted(b).lanes("yzyy");
    b.marks = kRelaxed;
    const Value slope = subject(op(Op::DPdx, {own}));
    b.marks = 0;
    return slope;
  });
  strips.emplace_back([](Builder& b) {
    b.remark("derivatives and their uses on two sides of a branch");
    const Value own = twisted(b);
    const Value full = op(Op::DPdyFine, {own});
    b.marks = kRelaxed;
    const Value narrow = op(Op::DPdxFine, {own.lanes("yyzz")});
    b.marks = 0;
    const Value shown = b.variable(real(4));
    b.when(((b.pixel()[0] ^ b.pixel()[1]) & 1) == 0, [&] { shown.set(narrow * 3); },
           [&] { shown.set(full * 3); });
    return shown.get();
  });
  t.verify(strips_of(strips, {t[kShape]}));
}

// A demoted fragment goes on for its neighbours' sake, through loops too, and knows what it is.
SHADER_CASE(derivatives_after_demote, alone() * kShape, quick({"plain"})) {
  const auto demote = [](Builder& b) {
    b.when(((b.pixel()[0] ^ b.pixel()[1]) & 1) == 0, [&] { b.state(Op::demote); });
  };
  const auto is_helper = [](Builder& b) {
    return b.apply(Op::IsHelperInvocationEXT, boolean(), {}).to(Kind::real);
  };
  t.verify(strips_of(
      {[&](Builder& b) { return demote(b), subject(op(Op::DPdxFine, {twisted(b)})); },
       [&](Builder& b) {
         const Value own = b.variable(twisted(b));
         b.count_to(2, [&](Value) { demote(b), own.set(own * 2); });
         return subject(op(Op::DPdyFine, {own}));
       },
       [&](Builder& b) {
         const Value before = is_helper(b);
         b.call(b.function({}, {}, [&](const Values&) { demote(b); }), {});
         return join({before, is_helper(b), subject(op(Op::FwidthFine, {is_helper(b)})), 0});
       }},
      {t[kShape]}));
}

const Axis<Op> kDiscard{"discard_by",
                        {{"kill", Op::kill}, {"terminate", Op::terminate}, {"demote", Op::demote}}};

// From under every kind of control flow, with colour, depth and stencil at stake.
SHADER_CASE(discards, alone() * kDiscard * kShape, quick({"kill_plain"})) {
  const auto fragment = [&](Builder& b) {
    const Value x = words_from(b.pixel()[0] + b.pixel()[1] * 32);
    const Value sum = b.variable(x);
    const auto discard = [&] { b.state(t[kDiscard]); };
    const auto rarely = [&](Value word) { return (word & 3) == 0; };
    const auto write = [&] { b.output(0).set(sum); };
    const Value alpha_test = b.function(tree::uint(), {{tree::uint()}}, [&](const Values& p) {
      b.when(rarely(p[0]), discard);
      b.give({p[0] >> 2});
    });
    const std::vector<std::pair<const char*, Builder::Body>> ways{
        {"a discard in nested branches",
         [&] {
           b.when(
               rarely(x[0]), [&] { sum[0].set(1); },
               [&] { b.when(!(x[1] > x[2] || rarely(x[3])), discard); });
         }},
        {"a discard in a loop",
         [&] {
           b.count_to(x[0] & 3,
                      [&](Value i) { b.when(rarely(x[i] >> 4), discard), sum[i].set(i); });
         }},
        {"a discard that ends an endless loop",
         [&] {
           b.loop({}, [&] {
             sum[0].set(sum[0] >> 4);
             b.when(rarely(sum[0]), [&] { b.leave(); });
             b.when((sum[0] & 3) == 1, discard);
           });
         }},
        {"a discard in a switch",
         [&] {
           b.choose(x[0] & 3, {{{0}, [&] { sum[1].set(2); }, true},
                               {{1}, discard},
                               {{2}, [&] { sum[2].set(3); }}});
         }},
        {"a discard in a function",
         [&] { b.count_to(2, [&](Value i) { sum[i].set(b.call(alpha_test, {x[i]})); }); }},
        {"a discard after the output",
         [&] { write(), b.when((x[0] & 7).to(Kind::real) - 2.5 < 0, discard), b.give(); }},
        {"a discard after an early return",
         [&] { b.when(rarely(x[0]), [&] { write(), b.give(); }), discard(); }},
        {"an early return from a loop", [&] {
           b.count_to(3, [&](Value i) {
             b.when(rarely(x[i]), [&] { write(), b.give(); }), sum[3].set(i);
           });
         }}};
    std::vector<Builder::Case> cases;
    for (const auto& way : ways)
      cases.push_back(
          {{static_cast<uint32_t>(cases.size())}, [&] { b.remark(way.first), way.second(); }});
    b.choose(b.material(), cases);
    write();
  };
  Frame frame = empty_frame({Format::R32G32B32A32_UINT}, 1, t.depth_stencil_format());
  Draw& draw = add_draw(frame.plan, FlatMesh(kStageSize).grid({16, 4}, 8, 0.5),
                        {.fragment = fragment, .manner = {t[kShape]}});
  draw.depth = kOpaque;
  draw.stencil = {Compare::always, 7, StencilOp::replace};
  t.verify(frame);
}

const Axis<bool> kRate{"shading_rate", {{"per_pixel", false}, {"per_sample", true}}};

// As edge detection and custom resolves do. A fragment of one sample sees the others only in a
// later pass, and one that covers its pixel sees them all at once.
SHADER_CASE(other_samples, on({Path::subpass, Path::local_read}) * kRate, quick({"per_sample"})) {
  const bool is_per_sample = t[kRate];
  Frame frame = empty_frame({Format::R8G8B8A8_UINT, Format::R8G8B8A8_UINT}, 4);
  Plan& plan = frame.plan;
  const auto words = [](Builder& b) { return words_from(b.pixel()[0] + b.pixel()[1] * 32); };
  const auto own_sample = [](Builder& b) { return b.built_in(BuiltIn::SampleId).get(); };
  const Mesh everywhere = FlatMesh(kStageSize).triangle({0, 0}, {64, 0}, {0, 64}, 0.5).mesh();
  plan.passes()[0]->steps[0].outputs[0] = kUnused;
  add_draw(plan, everywhere, {[&](Builder& b) {
             b.output(1).set(words(b) >> (own_sample(b) * 8).to(Kind::uint) & 255);
           }});
  if (is_per_sample) plan.operations.emplace_back(Pass{{{0, Load::clear}, {1, Load::load}}});
  plan.passes().back()->steps.push_back(
      {.name = "lighting", .outputs = {0}, .inputs = {kUnused, 1}});
  const auto fragment = [&](Builder& b) {
    const auto read = [&](Value sample) {
      return subject(b.apply(Op::read_sample, tree::uint(4), {b.attachment(1), sample}));
    };
    const Value chosen = is_per_sample ? own_sample(b) + 1 : words(b)[0].to(Kind::sint);
    const Value sum = b.variable(read(chosen & 3) * 3);
    sum.set(sum + read(b.constant(sint(), 2)) * 5);
    b.count_to(4, [&](Value i) { sum.set(sum * 3 + read(i.to(Kind::sint))); });
    b.output(0).set(sum & 255);
  };
  add_draw(
      plan, everywhere,
      {.fragment = fragment, .manner = usual_manner(is_per_sample), .reads_attachments = true});
  t.verify(frame);
}

// Structures and seeded programs pack, change and light a G-buffer.
SHADER_CASE(in_place, every_path() * kOneOrFourSamples, quick()) {
  const auto turn = static_cast<uint32_t>(t.path()) * 2 + (t[kOneOrFourSamples] > 1);
  const auto one_of = [&](Structure structure) {
    const std::vector<Row> rows = rows_of(structure);
    return rows[turn % rows.size()];
  };
  // The packing is the same on every path, and so is compiled least.
  t.verify(in_place(
      {{{random_row(2000, {4})},
        {one_of(Structure::branches), one_of(Structure::functions), random_row(2100 + turn, {3})},
        {specialization_rows()[2], one_of(Structure::aggregates), one_of(Structure::switches),
         loop_rows()[9 + turn % 8], random_row(2200 + turn, {3, Op::kill})}}},
      t[kOneOrFourSamples], {(turn + turn / 2) % 2 ? Shape::plain : Shape::ssa}));
}

}  // namespace
}  // namespace tileproof
