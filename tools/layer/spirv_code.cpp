// Straight-line code that a fault adds to a shader.
#include "spirv_module.h"

namespace tileproof::layer {

using spv::Decoration;
using spv::StorageClass;

Instruction Code::early_return() {
  const Id type = shader.value(in_function).type;
  if (shader.definition(type).op == Op::OpTypeVoid) return {Op::OpReturn};
  return {Op::OpReturnValue, 0, 0, {shader.zero(type).id}};
}

Value Code::emit(Op op, Id type, const Words& operands) {
  emitted.push_back({op, type, shader.new_id(), operands});
  return {type, emitted.back().id};
}

Value Code::compare(Op op, Value a, Value b) {
  return emit(op, shader.vector_of(shader.bool_type(), shader.lanes_of(a.type)), {a.id, b.id});
}

Value Code::glsl(GLSLstd450 function, Value a, const Words& more) {
  Words operands{shader.glsl_import(), function, a.id};
  for (const Id id : more) operands.push_back(id);
  return emit(Op::OpExtInst, a.type, operands);
}

Value Code::lane(Value vector, uint32_t index) {
  return emit(Op::OpCompositeExtract, shader.scalar_of(vector.type), {vector.id, index});
}

Value Code::with_lane(Value vector, uint32_t index, Value scalar) {
  return emit(Op::OpCompositeInsert, vector.type, {scalar.id, vector.id, index});
}

Value Code::select(Value condition, Value yes, Value no) {
  const uint32_t lanes = shader.lanes_of(yes.type);
  if (shader.lanes_of(condition.type) != lanes) {
    condition = emit(Op::OpCompositeConstruct, shader.vector_of(condition.type, lanes),
                     Words(lanes, condition.id));
  }
  return emit(Op::OpSelect, yes.type, {condition.id, yes.id, no.id});
}

Value Code::snap(Value value, float steps) {
  return binary(Op::OpFDiv, glsl(GLSLstd450RoundEven, binary(Op::OpFMul, value, steps)), steps);
}

void Code::store(Id pointer, Value value) {
  emitted.push_back({Op::OpStore, 0, 0, {pointer, value.id}});
}

Id Code::element(Id buffer, Value index) {
  const Id array = shader.definition(shader.pointee(buffer)).operands[0];
  const Id pointer =
      shader.pointer_to(shader.definition(array).operands[0], StorageClass::StorageBuffer);
  return emit(Op::OpAccessChain, pointer, {buffer, shader.integer(0).id, index.id}).id;
}

Value Code::load_element(Id buffer, Value index) {
  const Id array = shader.definition(shader.pointee(buffer)).operands[0];
  return emit(Op::OpLoad, shader.definition(array).operands[0], {element(buffer, index)});
}

Value Code::pixel() {
  const Id vec4 = shader.vector_of(shader.float_type(), 4);
  const Value position = load(shader.built_in(spv::BuiltIn::FragCoord, vec4));
  return emit(Op::OpConvertFToU, shader.vector_of(shader.uint_type(), 4), {position.id});
}

Value Code::view_index() {
  shader.add_capability(spv::Capability::MultiView);
  shader.add_extension("SPV_KHR_multiview");
  const Id variable = shader.built_in(spv::BuiltIn::ViewIndex, shader.uint_type());
  if (shader.decoration(variable, Decoration::Flat) == absent) {
    shader.decorate(variable, Decoration::Flat);
  }
  const Value index = load(variable);
  return index.type == shader.uint_type() ? index
                                          : emit(Op::OpBitcast, shader.uint_type(), {index.id});
}

Id Code::position() {
  constexpr uint32_t built_in = word(spv::BuiltIn::Position);
  for (const Id output : shader.variables(StorageClass::Output)) {
    if (shader.decoration(output, Decoration::BuiltIn) == built_in) return output;
    const Id block = shader.pointee(output);
    const uint32_t members = shader.definition(block).operands.size();
    uint32_t member = 0;
    while (member < members &&
           shader.member_decoration(block, member, Decoration::BuiltIn) != built_in) {
      ++member;
    }
    if (member == members) continue;
    const Id pointer =
        shader.pointer_to(shader.vector_of(shader.float_type(), 4), StorageClass::Output);
    return emit(Op::OpAccessChain, pointer, {output, shader.integer(member).id}).id;
  }
  return 0;
}

}  // namespace tileproof::layer
