#pragma once

#include "plan/additions.h"
#include "plan/shapes.h"

namespace tileproof {

// Builds a frame of probe draws, for the cases that are about attachments and not about lighting.
// The first views are its attachments, in order. Everything starts cleared and ends stored.
class Probe {
 public:
  // The default is three tiles of 16 by two, with the last row and column cut short.
  struct Setup {
    std::vector<Format> formats{Format::R8G8B8A8_UNORM, Format::R8G8B8A8_UNORM};
    std::optional<Format> depth;
    int samples = 1;
    Size size{44, 28};
  };

  explicit Probe(const Setup& setup);

  // Meshes. Depth goes by layer, from 0 (nearest) to 7, and no two layers can be confused.
  Shared<Mesh> everywhere(int layer = 4) const;
  Shared<Mesh> quad(Rect area, int layer = 4) const;
  // Slanted edges across the whole target. Each index gives another.
  Shared<Mesh> triangle(uint32_t index, int layer = 4) const;
  // Triangles that share their edges and cover the target once, with uneven vertices.
  Shared<Mesh> shared_edges(int layer = 4) const;

  // Each draw gets a pattern of its own.
  Draw paint(Shared<Mesh> mesh, DepthState depth = {}, Effect effect = Effect::none);
  // Paints values that lie between the levels, and between a format's codes.
  Draw noise(Shared<Mesh> mesh);
  Draw fold(Shared<Mesh> mesh, DepthState depth = {});

  // The mesh's normals are its texture coordinates. `lod` is a bias, unless it is explicit.
  static Draw textured(Shared<Mesh> mesh, Texture texture, float lod = 0, bool is_explicit = false,
                       Effect effect = Effect::none);

  // A step that writes every attachment, and reads them too if it folds.
  Step& add_step(std::vector<Command> commands);
  // A step that writes the first attachment from all the others.
  Step& add_reading_step(const Meaning& meaning = {"gather"}, bool reads_depth = false);
  // Later steps are judged from what the device holds after the last one so far.
  void add_checkpoint();
  // Starts a pass that loads and stores everything.
  Pass& add_pass();
  // These come last, once the frame's steps are there.
  int resolve(int view, ResolveBy how, std::optional<ResolveMode> mode = {});
  void make_transient(int view);

  // Its poison is a pattern, which makes it a texture as it is.
  int add_image(ImageSpec image) { return frame_.plan.add_image(std::move(image)); }
  int add_view(int view, int level, int layer) { return frame_.plan.add_view(view, level, layer); }
  int add_query(Query query);

  Pass& pass() { return *frame_.plan.passes().back(); }
  Attachment& attachment(int view) { return pass().attachments[view]; }
  int depth() const { return depth_; }
  int stencil() const { return stencil_; }
  Size size() const { return size_; }

  Frame frame() const;
  Plan plan() const { return frame().plan; }

  static double depth_of(int layer) { return (2 * layer + 0.5) / 16; }

 private:
  Draw seeded(Program program, Shared<Mesh> mesh, DepthState depth);
  Step& append(Step step);

  Frame frame_;
  Size size_;
  int colours_;
  int depth_ = kUnused;
  int stencil_ = kUnused;
  uint32_t draws_ = 0;
};

// Links a plan's probe draws, and tells them of their formats. For those added to a finished frame.
void finish_probe_draws(Plan& plan);

}  // namespace tileproof
