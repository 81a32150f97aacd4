#include <map>
#include <utility>

#include "dataflow.h"

namespace tileproof::layer::dataflow {
namespace {

class Promotion {
 public:
  static void apply(Shader& shader) {
    Promotion promotion(shader);
    promotion.replace_accesses();
    promotion.fill_phis();
    promotion.drop_trivial_phis();
    promotion.place_phis();
  }

 private:
  struct Phi {
    Id block;
    Id variable;
    Instruction instruction;
  };

  explicit Promotion(Shader& shader) : shader_(shader), graph_(shader) {}

  bool only_accessed(Id pointer, bool whole) const {
    return std::ranges::all_of(graph_.users(pointer), [&](const Instruction& user) {
      if (user.op == Op::OpLoad) return true;
      if (user.op == Op::OpStore) return user.operands[0] == pointer;
      return whole && user.op == Op::OpAccessChain && user.operands.size() == 2 &&
             graph_.literal(user.operands[1]) && only_accessed(user.id, false);
    });
  }

  void consider(const Instruction& variable, Id block) {
    const Instruction& type = graph_.source(graph_.type_of(variable.id).operands[1]);
    if (type.op < Op::OpTypeBool || type.op > Op::OpTypeVector) return;
    if (!only_accessed(variable.id, true)) return;
    types_[variable.id] = type.id;
    latest_[{block, variable.id}] =
        variable.operands.size() > 1 ? variable.operands[1] : undefined(type.id);
  }

  Id undefined(Id type) { return shader_.declare(Op::OpUndef, type, {}); }

  // A block that has not set the variable gets a phi for it, to be filled in later.
  Id read(Id block, Id variable) {
    Id& known = latest_[{block, variable}];
    if (!known) {
      known = shader_.new_id();
      phis_.push_back({block, variable, {Op::OpPhi, types_[variable], known}});
    }
    return known;
  }

  void replace_accesses() {
    Id block = 0;
    for (Instruction& in : shader_.body) {
      if (in.op == Op::OpLabel) block = in.id;
      if (in.op == Op::OpVariable) consider(in, block);
      if (in.op != Op::OpLoad && in.op != Op::OpStore) continue;
      const auto [variable, storage, indices] = graph_.place(in.operands[0]);
      if (!types_.contains(variable)) continue;
      const uint32_t lane = indices.empty() ? absent : *graph_.literal(indices[0]);
      if (in.op == Op::OpLoad) {
        in.op = lane == absent ? Op::OpCopyObject : Op::OpCompositeExtract;
        in.operands = {read(block, variable)};
        if (lane != absent) in.operands.push_back(lane);
        reads_.push_back(&in.operands[0]);
      } else if (lane == absent) {
        latest_[{block, variable}] = in.operands[1];
        in = {};
      } else {
        const Words operands{in.operands[1], read(block, variable), lane};
        in = {Op::OpCompositeInsert, types_[variable], shader_.new_id(), operands};
        latest_[{block, variable}] = in.id;
        reads_.push_back(&in.operands[1]);
      }
    }
  }

  void fill_phis() {
    const auto blocks = blocks_of(shader_);
    // Reading adds phis, so the list moves as it is walked.
    for (size_t i = 0; i < phis_.size(); ++i) {
      Words operands;
      for (const Id before : blocks.at(phis_[i].block).predecessors) {
        operands.insert(operands.end(), {read(before, phis_[i].variable), before});
      }
      phis_[i].instruction.operands = operands;
    }
  }

  Id resolve(Id id) const {
    while (replaced_.contains(id)) id = replaced_.at(id);
    return id;
  }

  bool drop_if_trivial(const Instruction& phi) {
    if (replaced_.contains(phi.id)) return false;
    Id only = 0;
    for (size_t i = 0; i < phi.operands.size(); i += 2) {
      const Id given = resolve(phi.operands[i]);
      if (given == phi.id) continue;
      if (only && given != only) return false;
      only = given;
    }
    replaced_[phi.id] = only ? only : undefined(phi.type);
    return true;
  }

  void drop_trivial_phis() {
    for (bool again = true; again;) {
      again = false;
      for (size_t i = phis_.size(); i-- > 0;) again |= drop_if_trivial(phis_[i].instruction);
    }
    for (Id* operand : reads_) *operand = resolve(*operand);
  }

  void place_phis() {
    std::unordered_map<Id, std::vector<Instruction>> by_block;
    for (auto& [block, variable, phi] : phis_) {
      if (replaced_.contains(phi.id)) continue;
      for (Id& operand : phi.operands) operand = resolve(operand);
      if (shader_.relaxed(variable)) shader_.decorate(phi.id, spv::Decoration::RelaxedPrecision);
      by_block[block].push_back(phi);
    }
    std::vector<Instruction> body;
    for (const Instruction& in : shader_.body) {
      if (in.op != Op::OpNop) body.push_back(in);
      if (in.op != Op::OpLabel) continue;
      for (const Instruction& phi : by_block[in.id]) body.push_back(phi);
    }
    shader_.body.swap(body);
  }

  Shader& shader_;
  Graph graph_;
  std::unordered_map<Id, Id> types_;        // Of the promoted variables.
  std::map<std::pair<Id, Id>, Id> latest_;  // By block and variable.
  std::vector<Phi> phis_;
  std::unordered_map<Id, Id> replaced_;
  std::vector<Id*> reads_;  // Operands in the body that may name a phi.
};

}  // namespace

void promote_locals(Shader& shader) { Promotion::apply(shader); }

}  // namespace tileproof::layer::dataflow
