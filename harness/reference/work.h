#pragma once

#include <deque>

#include "reference/render.h"
#include "reference/shader.h"

namespace tileproof::reference {

// A draw, made ready for its fragments.
struct Drawing {
  const Draw& draw;
  const Wiring& wiring;
  std::shared_ptr<const FragmentShader> shader;
  Effect effect;
  bool reads_attachments;
  bool reads_depth;
  std::vector<Contents> textures;
  bool has_undefined_texture = false;
  Size period = shader->period();
  bool may_discard = effect == Effect::alpha_test || shader->may_discard();
  bool cuts_holes = (effect == Effect::discard || effect == Effect::early_discard) &&
                    !draw.program.meaning().tree;
};

// Something that happens to the samples of an area, in the plan's order.
struct Event {
  enum class Kind { set, discard, draw };
  Kind kind = Kind::set;
  Rect area;
  int texel = 0;     // Among those of a sample.
  TexelRange value;  // For `set`.
  const Drawing* drawing = nullptr;
  uint32_t end_primitive = 0;  // Primitives are numbered across all draws.
};

// A request's steps, as events and primitives.
class Work {
 public:
  explicit Work(const Request& request, bool is_lenient = false);

  const Contents& start_of(int plane) const;
  // Within its pixel.
  Point position_of(int sample) const {
    return samples_lie_anywhere() ? Point{0.5, 0.5} : sample_position(samples, sample);
  }

  Size size;
  int samples = 1;
  std::vector<int> planes;      // The texels of a sample are those of these planes, in order.
  std::vector<uint8_t> packed;  // Likewise.
  std::vector<Event> events;
  std::vector<Primitive> primitives;
  size_t queries = 0;

 private:
  bool samples_lie_anywhere() const { return samples > 1 && plan_.any_sample_locations; }
  Wiring::Port port_of(int view) const;
  void add_loads(const Pass& pass);
  void add_step(const Pass& pass, const Step& step);
  void add_draw(const Pass& pass, const Step& step, const Draw& draw);
  void add_stores(const Pass& pass);
  void add_clear(int view, Rect area, const Vec4& value);
  uint32_t first_identity_of(const Draw& draw);
  bool has_own(const Pass& pass, int view) const;

  const Request& request_;
  const Plan& plan_;
  bool is_lenient_;
  std::vector<std::pair<const Draw*, uint32_t>> invariant_draws_;  // With their first identities.
  uint32_t next_identity_ = 1;
  std::deque<Wiring> wirings_;
  std::deque<Drawing> drawings_;
};

}  // namespace tileproof::reference
