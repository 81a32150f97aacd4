#include "program/tree/declarations.h"

#include <algorithm>

namespace tileproof::tree {
namespace {

using spv::Capability;
using spv::Decoration;
using spv::ExecutionMode;
using spv::StorageClass;

spv::BuiltIn to_spirv(BuiltIn which) {
#define TILEPROOF_BUILT_IN(name) spv::BuiltIn::name,
  static constexpr spv::BuiltIn kAll[]{TILEPROOF_BUILT_INS(TILEPROOF_BUILT_IN)};
#undef TILEPROOF_BUILT_IN
  return kAll[static_cast<size_t>(which)];
}

}  // namespace

Declarations::Declarations(const Tree& tree, const Interface& interface, Read read,
                           ModuleWriter& module)
    : tree_(tree), interface_(interface), read_(read), module_(module) {
  add_stage_modes();
  add_float_control();
  if (interface.storage_image) add_storage_image(*interface.storage_image);
}

void Declarations::add_stage_modes() {
  if (interface_.stage == ShaderStage::fragment) module_.add_mode(ExecutionMode::OriginUpperLeft);
  if (tree_.tests_early) module_.add_mode(ExecutionMode::EarlyFragmentTests);
  if (tree_.find(BuiltIn::FragDepth, Storage::output))
    module_.add_mode(ExecutionMode::DepthReplacing);
  if (interface_.stage != ShaderStage::compute) return;
  const Words size(tree_.group_size.begin(), tree_.group_size.end());
  module_.add_mode(ExecutionMode::LocalSize, tree_.specializes_group_size ? Words(3, 1) : size);
  if (!tree_.specializes_group_size) return;
  Words sides;
  for (uint32_t i = 0; i < 3; ++i)
    sides.push_back(declare_specialized({Op::specialized, uint(), {}, {kGroupSizeId + i, 1}}));
  module_.decorate(
      module_.declare_anew(spv::Op::OpSpecConstantComposite, sides, module_.type_of(uint(3))),
      Decoration::BuiltIn, {word(spv::BuiltIn::WorkgroupSize)});
}

void Declarations::add_float_control() {
  const auto bits = static_cast<uint32_t>(tree_.manner.controlled_bits);
  const auto set = [&](Capability capability, ExecutionMode mode) {
    module_.need("SPV_KHR_float_controls", 4);
    module_.need(capability);
    module_.add_mode(mode, {bits});
  };
  switch (tree_.manner.control) {
    case FloatControl::none: return;
    case FloatControl::specials:
      return set(Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve);
    case FloatControl::denormals:
      return set(Capability::DenormPreserve, ExecutionMode::DenormPreserve);
    case FloatControl::flushing:
      return set(Capability::DenormFlushToZero, ExecutionMode::DenormFlushToZero);
    case FloatControl::to_even:
      return set(Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE);
    case FloatControl::to_zero:
      return set(Capability::RoundingModeRTZ, ExecutionMode::RoundingModeRTZ);
    case FloatControl::strict: break;
  }
  module_.need("SPV_KHR_float_controls2");
  module_.need(Capability::FloatControls2);
  module_.add_mode(ExecutionMode::FPFastMathDefault,
                   {module_.type_of(real().with_bits(static_cast<int>(bits))), module_.integer(0)},
                   true);
}

void Declarations::add_storage_image(Format format) {
  const spv::ImageFormat own = format == Format::R8G8B8A8_UNORM        ? spv::ImageFormat::Rgba8
                               : format == Format::R16G16B16A16_SFLOAT ? spv::ImageFormat::Rgba16f
                               : format == Format::R32G32B32A32_SFLOAT ? spv::ImageFormat::Rgba32f
                                                                       : spv::ImageFormat::Rgba32ui;
  storage_image_type_ = module_.declared(
      spv::Op::OpTypeImage, {module_.type_of(info(format).is_integer() ? uint() : real()),
                             word(spv::Dim::Dim2D), 0, 0, 0, 2, word(own)});
  storage_image_ = add_resource(storage_image_type_, StorageClass::UniformConstant,
                                1 + interface_.storage_image_number());
  if (!tree_.has(Op::read_image)) module_.decorate(storage_image_, Decoration::NonReadable);
}

StorageClass Declarations::class_of(Storage storage) const {
  switch (storage) {
    case Storage::none: return StorageClass::UniformConstant;
    case Storage::function: return StorageClass::Function;
    case Storage::own: return StorageClass::Private;
    case Storage::workgroup: return StorageClass::Workgroup;
    case Storage::input: return StorageClass::Input;
    case Storage::output: return StorageClass::Output;
    case Storage::uniform: return StorageClass::Uniform;
    case Storage::pushed: return StorageClass::PushConstant;
    case Storage::buffer: break;
  }
  return module_.version >= 3 ? StorageClass::StorageBuffer : StorageClass::Uniform;
}

uint32_t Declarations::image_type_of(const Type& image) {
  const Sampling sampling = image.kind == Kind::texture ? interface_.sampling : Sampling::plain;
  const bool is_sampled = image.kind == Kind::texture || read_ == Read::texture;
  const spv::Dim shape = sampling == Sampling::cube ? spv::Dim::Cube
                         : is_sampled               ? spv::Dim::Dim2D
                         : read_ == Read::input     ? spv::Dim::SubpassData
                                                    : spv::Dim::TileImageDataEXT;
  const bool has_samples = interface_.multisampled && sampling != Sampling::shadow &&
                           shape != spv::Dim::TileImageDataEXT;
  return module_.declared(
      spv::Op::OpTypeImage,
      {module_.type_of(image.part(0).scalar()), word(shape), sampling == Sampling::shadow,
       sampling == Sampling::array, has_samples, is_sampled ? 1U : 2U, 0});
}

uint32_t Declarations::held_type_of(const Type& image) {
  const bool is_combined =
      image.kind == Kind::texture ? !interface_.separate_samplers : read_ == Read::texture;
  const uint32_t alone = image_type_of(image);
  return is_combined ? module_.declared(spv::Op::OpTypeSampledImage, {alone}) : alone;
}

uint32_t Declarations::add_resource(uint32_t type, StorageClass storage, uint32_t binding) {
  const uint32_t id = module_.add_variable(type, storage);
  module_.decorate(id, Decoration::DescriptorSet, {0});
  module_.decorate(id, Decoration::Binding, {binding});
  return id;
}

Emitted Declarations::declare_image(const Node& node) {
  const uint32_t index = node.literals[0];
  const bool is_texture = node.type.kind == Kind::texture;
  if (!is_texture && read_ == Read::tile) {
    const bool is_depth = node.type.part(0).is_scalar();
    module_.need("SPV_EXT_shader_tile_image");
    module_.need(is_depth ? Capability::TileImageDepthReadAccessEXT
                          : Capability::TileImageColorReadAccessEXT);
    if (is_depth) return {};
    const uint32_t id = module_.add_variable(held_type_of(node.type), StorageClass::TileImageEXT);
    module_.decorate(id, Decoration::Location, {index});
    return {id};
  }
  const uint32_t number = index + (is_texture ? interface_.first_texture() : 0);
  Emitted image{add_resource(held_type_of(node.type), StorageClass::UniformConstant, 1 + number)};
  if (has_sampler_apart(node.type)) {
    image.sampler =
        add_resource(sampler_type(), StorageClass::UniformConstant, kFirstSamplerBinding + number);
  }
  if (!is_texture && read_ == Read::input) {
    module_.need(Capability::InputAttachment);
    module_.decorate(image.id, Decoration::InputAttachmentIndex, {index});
  }
  return image;
}

uint32_t Declarations::declare_specialized(const Node& node) {
  using enum spv::Op;
  const uint32_t type = module_.type_of(node.type);
  const uint32_t usual = node.literals[1];
  const uint32_t id =
      node.type.kind == Kind::boolean
          ? module_.declare_anew(usual ? OpSpecConstantTrue : OpSpecConstantFalse, {}, type)
          : module_.declare_anew(OpSpecConstant, {usual}, type);
  module_.decorate(id, Decoration::SpecId, {node.literals[0]});
  return id;
}

bool Declarations::is_written(const Node& block) const {
  return std::ranges::any_of(tree_.nodes, [&](const Node& node) {
    return (node.op == Op::store || is_atomic(node.op)) &&
           &tree_[tree_.root_of(node.inputs[0])] == &block;
  });
}

uint32_t Declarations::declare_block(const Node& node) {
  const uint32_t type = module_.block_of(node.type, node.layout());
  const bool is_storage = node.storage == Storage::buffer;
  module_.decorate(type,
                   is_storage && module_.version < 3 ? Decoration::BufferBlock : Decoration::Block);
  if (node.type.holds_shorts()) {
    module_.need("SPV_KHR_16bit_storage", 3);
    module_.need(is_storage ? Capability::StorageBuffer16BitAccess
                            : Capability::UniformAndStorageBuffer16BitAccess);
  }
  if (is_storage && !is_written(node)) {
    for (uint32_t i = 0; i < node.type.part_count(); ++i)
      module_.decorate_member(type, i, Decoration::NonWritable);
  }
  if (node.storage == Storage::pushed)
    return module_.add_variable(type, StorageClass::PushConstant);
  return add_resource(type, class_of(node.storage), is_storage ? 0 : kUniformBinding);
}

uint32_t Declarations::declare_varying(const Node& node) {
  const uint32_t id = module_.add_variable(module_.type_of(node.type), class_of(node.storage));
  module_.decorate(id, Decoration::Location, {node.literals[0]});
  if (node.literals[1] != 0) module_.decorate(id, Decoration::Component, {node.literals[1]});
  for (const auto& [mark, decoration] : {std::pair{kFlat, Decoration::Flat},
                                         {kLinear, Decoration::NoPerspective},
                                         {kCentroid, Decoration::Centroid},
                                         {kPerSample, Decoration::Sample},
                                         {kInvariant, Decoration::Invariant}}) {
    if (node.marks & mark) module_.decorate(id, decoration);
  }
  if (node.marks & kPerSample) module_.need(Capability::SampleRateShading);
  if (node.type.holds_shorts()) {
    module_.need("SPV_KHR_16bit_storage", 3);
    module_.need(Capability::StorageInputOutput16);
  }
  return id;
}

uint32_t Declarations::built_in(BuiltIn which, const Type& type, Storage storage) {
  uint32_t& id = built_ins_[{which, storage}];
  if (id != 0) return id;
  id = module_.add_variable(module_.type_of(type), class_of(storage));
  module_.decorate(id, Decoration::BuiltIn, {word(to_spirv(which))});
  if (which == BuiltIn::SampleId || (which == BuiltIn::SampleMask && storage == Storage::input))
    module_.decorate(id, Decoration::Flat);
  if (which == BuiltIn::SampleId || which == BuiltIn::SamplePosition)
    module_.need(Capability::SampleRateShading);
  return id;
}

// GLSL's compilers put it in a block, and those of other languages do not.
Emitted Declarations::declare_position(const Node& node) {
  if (tree_.manner.version % 2 == 0) {
    const uint32_t id = built_in(BuiltIn::Position, node.type, Storage::output);
    if (node.marks & kInvariant) module_.decorate(id, Decoration::Invariant);
    return {id};
  }
  const uint32_t block = module_.declare_anew(spv::Op::OpTypeStruct, {module_.type_of(node.type)});
  module_.decorate(block, Decoration::Block);
  module_.decorate_member(block, 0, Decoration::BuiltIn, {word(spv::BuiltIn::Position)});
  if (node.marks & kInvariant) module_.decorate_member(block, 0, Decoration::Invariant);
  return {module_.add_variable(block, StorageClass::Output), {module_.integer(0)}};
}

Emitted Declarations::declare(const Node& node, const std::vector<Emitted>& earlier) {
  if (node.op == Op::constant) return {module_.constant(node.type, node.literals)};
  if (node.op == Op::specialized) return {declare_specialized(node)};
  if (node.op == Op::image) return declare_image(node);
  if (node.is(BuiltIn::Position)) return declare_position(node);
  if (node.op == Op::built_in)
    return {built_in(static_cast<BuiltIn>(node.literals[0]), node.type, node.storage)};
  if (node.is_block()) return {declare_block(node)};
  const uint32_t id =
      node.storage == Storage::input || node.storage == Storage::output
          ? declare_varying(node)
          : module_.add_variable(module_.type_of(node.type), class_of(node.storage),
                                 node.inputs.empty() ? 0 : earlier[node.inputs[0]].id);
  if (node.marks & kRelaxed) module_.decorate(id, Decoration::RelaxedPrecision);
  return {id};
}

}  // namespace tileproof::tree
