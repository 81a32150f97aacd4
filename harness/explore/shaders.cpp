#include "explore/shaders.h"

#include "explore/ingredients.h"
#include "explore/targets.h"
#include "explore/textures.h"

namespace tileproof::explore {

using namespace programs;

namespace {

constexpr int kMostPrograms = 2;
constexpr size_t kMostSamples = 1200;
constexpr uint32_t kWordsLocation = 2;
constexpr uint32_t kShadesLocation = 3;

class DrawWriter {
 public:
  DrawWriter(Sketch& sketch, bool reads, bool may_be_rough)
      : sketch_(sketch),
        dice_(sketch.dice),
        plan_(sketch.plan()),
        pass_(sketch.pass()),
        step_(sketch.step()),
        reads_(reads),
        is_multisampled_(plan_.samples_of(pass_, step_) > 1),
        has_vertex_program_(dice_.one_in(3)),
        has_derivatives_(dice_.one_in(3)),
        supplies_(sketch, limits()),
        shows_varying_(has_vertex_program_ && may_be_rough && dice_.one_in(2)),
        reads_other_samples_(reads && has_settled_inputs() &&
                             sketch.uses(Feature::other_samples, 90)) {}

  Draw& add(const Mesh& mesh) {
    Shading shading = supplies_.shading();
    shading.reads_attachments = reads_;
    shading.fragment = [&](Builder& b) { write_fragment(b); };
    if (has_vertex_program_) shading.vertex = [&](Builder& v) { write_vertex(v); };
    Draw& draw = add_draw(sketch_.plan(), affordable(mesh), shading);
    supplies_.give_constants(draw);
    return draw;
  }

 private:
  // A program's inputs and textures must be of one kind. A vertex can wait for no pass, and the
  // reference knows its position by the usual constants.
  Supplies::Limits limits() const {
    return {reads_ || has_vertex_program_ ? std::vector<int>{} : pictures_outside_pass(sketch_),
            !(reads_ && is_multisampled_) && !((reads_ || has_vertex_program_) && pass_.view_mask),
            !has_vertex_program_};
  }

  // The reference interprets the program for each sample, and for a derivative also for the pixels
  // around it. So the mesh shrinks until it spans few enough.
  Mesh affordable(Mesh mesh) {
    const size_t most = has_derivatives_ ? kMostSamples / 4 : kMostSamples;
    size_t samples = plan_.size_of(pass_).pixels() * plan_.samples_of(pass_, step_) *
                     pass_.view_indices().size();
    for (int axis = 0; samples > most; samples /= 2, axis = 1 - axis) {
      const float shift = dice_.from(-2, 2) / 4.0F;
      for (int column = 0; column < 4; ++column) mesh.transform[4 * column + axis] /= 2;
      mesh.transform[12 + axis] += shift;
    }
    return mesh;
  }

  void write_vertex(Builder& v) {
    v.place_vertex(v.position());
    const Value words = supplies_.mix_into(v, words_from(v.material()), {});
    const Row row = random_routine(dice_);
    v.remark(row.topic);
    v.out(tree::uint(4), kWordsLocation).set(row.body(v, {words, words.lanes("wzyx") * 5}));
    if (!shows_varying_) return;
    const Value at = v.position().lanes("xyyx");
    v.out(real(4), kShadesLocation).set(at * v.constant(real(4), {0.4, 0.3, -0.45, -0.2}) + 0.5);
  }

  // Only an earlier pass leaves all the samples of a pixel for each of its fragments to see.
  bool has_settled_inputs() const {
    return is_multisampled_ && pass_.steps.size() == 1 &&
           std::ranges::all_of(pass_.attachments, [&](const Attachment& each) {
             return !step_.reads(each.view) ||
                    (!step_.writes(each.view) && each.load == Load::load);
           });
  }

  Value read(Builder& b, int index) const {
    const Value attachment = b.attachment(index);
    if (!reads_other_samples_) return b.read(attachment);
    const Value next =
        (b.built_in(BuiltIn::SampleId).get() + 1) & (plan_.samples_of(pass_, step_) - 1);
    return b.apply(Op::read_sample, attachment.type().part(0), {attachment, next});
  }

  // Whatever the rounding, the levels and the bins of depth stay apart.
  std::optional<Value> read_input(Builder& b, int index) const {
    const int view = step_.inputs[index];
    if (view == kUnused) return {};
    const Format format = plan_.format_of(view);
    const bool is_settled = !step_.writes(view) && has_plain_bits(format);
    if (is_settled || info(format).is_integer()) return codes_of(read(b, index));
    if (sketch_.is_rough(view) || !info(format).held_exactly) return {};
    return (read(b, index) * 7 + 0.5).to(Kind::uint);
  }

  bool has_depth_in_bins() const {
    using enum Feature;
    return std::ranges::none_of(std::array{slopes, perspective, viewport, bias, clamp},
                                [&](Feature each) { return sketch_.has(each); });
  }

  Value with_inputs(Builder& b, Value words) const {
    for (int index = 0; index < std::ssize(step_.inputs); ++index) {
      if (const std::optional<Value> codes = read_input(b, index)) words = mixed(words, *codes);
    }
    if (!step_.reads_depth || !has_depth_in_bins()) return words;
    const Value depth = b.read(b.attachment(static_cast<int>(step_.inputs.size())));
    return mixed(words, clamp(depth * 16, 0.5, 15.5).to(Kind::uint));
  }

  // A fine derivative may also change along the other axis.
  Value derivative(Value at) {
    const Op which =
        static_cast<Op>(dice_.from(static_cast<int>(Op::DPdx), static_cast<int>(Op::FwidthCoarse)));
    const Point slope{1.0 * dice_.from(-9, 9), 1.0 * dice_.from(-9, 9)};
    Value field = at[0] * slope.x;
    field = field + at[1] * slope.y;
    if (is_among(which, Op::DPdxFine, Op::FwidthFine)) field = field + (at[0] - 9) * at[1];
    return (subject(op(which, {field})) + 4096.5).to(Kind::uint);
  }

  Value own_words(Builder& b, Value at) {
    const Value pixel = at.to(Kind::uint);
    Value words = words_from(pixel[0] + pixel[1] * 512);
    words = has_vertex_program_ ? words ^ b.in(tree::uint(4), kWordsLocation, kFlat)
                                : words + b.material();
    if (has_derivatives_ && supplies_.shading().textures.empty())
      words = mixed(words, derivative(at));
    if (dice_.one_in(4)) words = mixed(words, b.built_in(BuiltIn::FrontFacing).to(Kind::uint));
    if (is_multisampled_ && dice_.one_in(4))
      words = mixed(words, b.built_in(BuiltIn::SampleId).to(Kind::uint));
    return words;
  }

  // These go by words that no attachment has a part in, as one may be undefined.
  void write_coverage_and_depth(Builder& b, Value words) {
    if (sketch_.uses(Feature::discard)) {
      const Op discard = random_discard(sketch_);
      b.when((words[1] >> 7 & 3) == 0, [&] { b.state(discard); });
    }
    if (is_multisampled_ && sketch_.uses(Feature::sample_mask))
      b.sample_mask_out().set((words[2] >> 8 | words[3] >> 8).to(Kind::sint));
    if (step_.has_depth && plan_.depth_of(pass_) != kUnused && sketch_.uses(Feature::depth_output))
      b.built_in(BuiltIn::FragDepth).set(((words[0] >> 9 & 15).to(Kind::real) + 0.125) / 16);
  }

  void write_outputs(Builder& b, Value words) {
    const uint16_t precision = sketch_.uses(Feature::mediump) ? kRelaxed : 0;
    for (uint32_t location = 0; location < step_.outputs.size(); ++location) {
      const int view = step_.outputs[location];
      if (view == kUnused) continue;
      const Format format = plan_.format_of(view);
      const Value texel = texel_of(words + location * 0x9e3779b1, format);
      if (info(format).is_integer()) {
        b.output(static_cast<int>(location)).set(texel);
      } else if (std::exchange(shows_varying_, false)) {
        const auto place = dice_.pick<uint16_t>({0, 0, kLinear, kCentroid, kPerSample});
        sketch_.roughen(view);
        b.out(real(4), location, precision)
            .set(texel * 0.25 + b.in(real(4), kShadesLocation, place | precision) * 0.75);
      } else {
        b.out(real(4), location, precision).set(texel);
      }
    }
  }

  void write_fragment(Builder& b) {
    // As floats, since a quad may reach beyond the target's edge.
    const Value pixel = op(Op::Floor, {b.built_in(BuiltIn::FragCoord).lanes("xy")});
    const Value own = own_words(b, pixel);
    Value words =
        supplies_.mix_into(b, own, has_derivatives_ ? std::optional(pixel) : std::nullopt);
    write_coverage_and_depth(b, own);
    if (reads_) words = with_inputs(b, words);
    if (!has_vertex_program_ || dice_.one_in(3)) {
      const bool discards = !reads_ && sketch_.uses(Feature::discard, 40);
      const Row row =
          random_routine(dice_, discards ? std::optional(random_discard(sketch_)) : std::nullopt);
      b.remark(row.topic);
      words = mixed(words, row.body(b, {words, own.lanes("wzyx")}));
    }
    write_outputs(b, words);
  }

  Sketch& sketch_;
  Dice& dice_;
  const Plan& plan_;
  const Pass& pass_;
  const Step& step_;
  const bool reads_;
  const bool is_multisampled_;
  const bool has_vertex_program_;
  const bool has_derivatives_;
  Supplies supplies_;
  bool shows_varying_;
  const bool reads_other_samples_;
};

}  // namespace

bool has_room_for_program(Sketch& sketch) {
  return std::ranges::count_if(sketch.plan().invocations(), [](const Invocation* each) {
           return bool{each->program.meaning().tree};
         }) < kMostPrograms;
}

void add_generated_draw(Sketch& sketch, const Mesh& mesh, bool reads, Freedom freedom) {
  Draw& draw = DrawWriter(sketch, reads, freedom.may_be_rough).add(mesh);
  add_random_state(sketch, draw, freedom);
}

}  // namespace tileproof::explore
