#include "reference/tree/vertices.h"

#include <bit>

#include "plan/facets.h"
#include "program/meanings.h"
#include "program/tree/builder.h"

namespace tileproof::reference {
namespace {

class VertexSurroundings : public Surroundings {
 public:
  VertexSurroundings(const Vertex& vertex, const Textures& textures,
                     std::span<const Contents> planes)
      : vertex_(vertex), textures_(textures), planes_(planes) {}

  void give_input(const tree::Node& variable, std::span<Cell> cells) override {
    if (variable.op != tree::Op::variable) return;
    const uint32_t location = variable.literals[0];
    for (size_t i = 0; i < std::min<size_t>(cells.size(), 3); ++i) {
      cells[i] = location == 2
                     ? Cell::of_bits(vertex_.material)
                     : Cell::exactly((location == 0 ? vertex_.position : vertex_.normal)[i]);
    }
  }

  void compute_outside(const Computation& work) override {
    if (is_on_texture(work.node.op) && !planes_.empty()) textures_.compute(work, planes_);
  }

 private:
  const Vertex& vertex_;
  const Textures& textures_;
  std::span<const Contents> planes_;
};

bool is_varying(const tree::Node& node, tree::Storage storage) {
  return node.op == tree::Op::variable && node.storage == storage;
}

uint64_t digest_of_usual_position() {
  tree::Builder b({.stage = ShaderStage::vertex});
  b.place_vertex(b.position());
  return digest_of_position(b.finish_tree());
}

bool gives(const Program& vertex_program, const tree::Node& input) {
  const SharedTree& own = vertex_program.meaning().tree;
  if (!own) {
    return input.literals[1] == 0 && input.literals[0] < 2 &&
           input.type == (input.literals[0] == 0 ? tree::real(3) : tree::uint());
  }
  return std::ranges::any_of(own->globals, [&](tree::Id id) {
    const tree::Node& output = (*own)[id];
    return is_varying(output, tree::Storage::output) && output.literals == input.literals &&
           output.type == input.type;
  });
}

}  // namespace

SharedMemory memory_of(const Use& use, const tree::Tree& tree, const Matrix& transform) {
  const ConstantWords constants = constants_of(use.invocation, transform);
  return {tree, use.invocation.buffer == kUnused ? Bytes{} : bytes_of(use.buffer()),
          bytes_of(constants)};
}

VertexOutputs::VertexOutputs(const Draw& draw, SharedMemory* memory, const Textures& textures)
    : draw_(draw), textures_(textures) {
  const SharedTree& own = draw.vertex_program.meaning().tree;
  if (!own) return;
  machine_.emplace(*own, draw.vertex_program.interface(), *memory);
  for (const tree::Id id : own->globals) {
    const tree::Node& node = (*own)[id];
    if (is_varying(node, tree::Storage::output))
      slots_.emplace_back(id, slots_of(node.type, node.literals[0], node.literals[1]));
  }
}

std::vector<Cell> VertexOutputs::run(uint32_t index, std::span<const Contents> planes,
                                     bool is_lenient, std::vector<TraceStep>* trace) {
  const Vertex& vertex = draw_.mesh->vertices[index];
  if (!machine_) {
    const auto [x, y, z] = vertex.normal;
    return {
        Cell::exactly(x), Cell::exactly(y), Cell::exactly(z), {}, Cell::of_bits(vertex.material)};
  }
  VertexSurroundings surroundings(vertex, textures_, planes);
  surroundings.is_lenient = is_lenient;
  machine_->start(surroundings, trace);
  std::vector<Cell> outputs;
  if (machine_->run() != Machine::Flow::gave) return outputs;
  for (const auto& [id, slots] : slots_) {
    outputs.resize(std::max<size_t>(outputs.size(), slots.back() + 1));
    const Cells cells = machine_->variable(id);
    for (size_t i = 0; i < slots.size(); ++i) outputs[slots[i]] = settled(cells[i]);
  }
  return outputs;
}

const std::vector<Cell>& VertexOutputs::of(uint32_t vertex, std::span<const Contents> planes,
                                           bool is_lenient) {
  const auto [entry, is_new] = known_.try_emplace({vertex, is_lenient});
  if (is_new) entry->second = run(vertex, planes, is_lenient);
  return entry->second;
}

void VertexOutputs::account_for(uint32_t vertex, std::span<const Contents> planes,
                                Account& account) {
  if (!machine_) return;
  const Vertex& own = draw_.mesh->vertices[vertex];
  const auto [x, y, z] = std::bit_cast<std::array<uint32_t, 3>>(own.position);
  known_[{vertex, false}] = run(vertex, planes, false, &account.steps);
  account.runs.push_back({&draw_.vertex_program, {x, y, z, own.material}, 0, account.steps.size()});
}

bool VertexOutputs::is_placed_as_in_mesh(uint32_t vertex) {
  const tree::Tree& own = *draw_.vertex_program.meaning().tree;
  const tree::Node* position = own.find(tree::BuiltIn::Position, tree::Storage::output);
  if (!position || (run(vertex, {}, false).empty() && !slots_.empty())) return false;
  const Vec4 clip = draw_.mesh->clip_position(vertex);
  const Cells cells = machine_->variable(static_cast<tree::Id>(position - own.nodes.data()));
  // Such a vertex may lie on the grid of subpixels, where it is taken not to snap.
  const bool is_on_grid = draw_.mesh->transform == kIdentity;
  for (size_t c = 0; c < cells.size(); ++c) {
    const Real x = real_of(cells[c]);
    const double allowed = is_on_grid && c != 2 ? 0 : kFixedFunctionError * clip[3];
    if (!(x.low >= clip[c] - allowed && x.high <= clip[c] + allowed)) return false;
  }
  return true;
}

void require_fitting_stages(const DrawUse& use, SharedMemory* memory, const Textures& textures) {
  const Draw& draw = use.draw;
  const tree::Tree& fragment_tree = *use.meaning().tree;
  for (const tree::Id id : fragment_tree.globals) {
    const tree::Node& node = fragment_tree[id];
    if (!is_varying(node, tree::Storage::input)) continue;
    use.require(gives(draw.vertex_program, node),
                "a vertex program that writes each of its inputs");
    for (size_t v = 0; !(node.marks & tree::kFlat) && v < draw.mesh->vertices.size(); ++v)
      use.require(is_near_the_view(draw.mesh->clip_position(v)), "vertices near the view");
  }
  const SharedTree& vertex_tree = draw.vertex_program.meaning().tree;
  use.require(draw.vertex_program.meaning().style != kStereoStyle, "one view of its mesh");
  static const uint64_t usual = digest_of_usual_position();
  if (!vertex_tree || digest_of_position(*vertex_tree) == usual) return;
  VertexOutputs outputs(draw, memory, textures);
  for (uint32_t vertex = 0; vertex < draw.mesh->vertices.size(); ++vertex)
    use.require(outputs.is_placed_as_in_mesh(vertex),
                "a vertex program that computes its mesh's positions");
}

}  // namespace tileproof::reference
