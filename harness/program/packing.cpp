#include "program/packing.h"

#include <charconv>

#include "base/archive.h"
#include "base/text.h"

namespace tileproof {

static void transfer(Archive& archive, Encoding& encoding) {
  static constexpr std::string_view kNames[]{"integer", "flags",     "unorm", "octahedral",
                                             "normal",  "normal_xy", "float", "rgb9e5"};
  auto index = static_cast<size_t>(encoding);
  archive.choice(index, kNames);
  if (archive.is_reading()) encoding = static_cast<Encoding>(index);
}

static void transfer(Archive& archive, Role& role) {
  // From `albedo` on, as layout files spell them.
  static constexpr std::string_view kNames[]{
      "albedo",    "class",  "normal",    "smoothness", "metallic", "translucency", "anisotropy",
      "occlusion", "shadow", "roughness", "specular",   "emissive", "depth"};
  size_t index = static_cast<size_t>(role) - 1;
  const bool has_one =
      archive.unless_null(role != Role::none, [&] { archive.choice(index, kNames); });
  if (archive.is_reading()) role = has_one ? static_cast<Role>(index + 1) : Role::none;
}

static void transfer(Archive& archive, std::map<uint32_t, Role>& roles) {
  std::vector<std::string> classes;
  for (const auto& each : roles) classes.push_back(std::to_string(each.first));
  archive.map(classes, [&](const std::string& digits) {
    uint32_t class_id = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), class_id);
    if (archive.is_reading() && std::to_string(class_id) != digits) {
      archive.refuse("it is not the number of a class");
    }
    transfer(archive, roles[class_id]);
  });
}

static void transfer(Archive& archive, Slice& slice) {
  archive.object("slice", slice, [](Members<Slice> members) {
    members.required("attachment", &Slice::attachment,
                     "-1 is the lighting target, and -2 is stencil.");
    members.required("channel", &Slice::channel);
    members.required("shift", &Slice::shift);
    members.required("bits", &Slice::bits);
  });
}

static void transfer(Archive& archive, Component& component) {
  list_of(ByType{}, {1, 32})(archive, component.slices);
}

static void transfer(Archive& archive, Curve& curve) {
  archive.object("curve", curve, [](Members<Curve> members) {
    members.required("kind", &Curve::kind);
    members.required("parameter", &Curve::parameter);
  });
}

static void transfer(Archive& archive, RoundingRule& rule) {
  archive.object("rounding", rule, [](Members<RoundingRule> members) {
    members.required("bias", &RoundingRule::bias);
    members.optional("scale", &RoundingRule::scale);
  });
}

void transfer_members(Archive& archive, Match& match) {
  Members<Match> members(archive, match);
  members.required("mask", &Match::mask);
  members.required("values", &Match::values, "", list_of(ByType{}, {1, 256}));
  members.optional("excludes", &Match::excludes);
}

static void transfer(Archive& archive, Field::Condition& condition) {
  archive.object("field_condition", condition, [](Members<Field::Condition> members) {
    members.required("field", &Field::Condition::field, "The number of an integer field.");
    transfer_members(members.archive, members.value.match);
  });
}

static void transfer(Archive& archive, OwnValue& own) {
  archive.object("own_value", own, [](Members<OwnValue> members) {
    members.required("size", &OwnValue::size);
    members.required("is_direction", &OwnValue::is_direction);
    members.required("range", &OwnValue::range);
    members.required("error", &OwnValue::error);
    members.required("relative_error", &OwnValue::relative_error);
  });
}

static void transfer(Archive& archive, Field& field) {
  archive.object("packed_field", field, [](Members<Field> members) {
    members.required("name", &Field::name);
    members.required("encoding", &Field::encoding);
    members.required("components", &Field::components, "", list_of(ByType{}, {1, 4}));
    members.optional("role", &Field::role);
    members.optional("class_roles", &Field::class_roles);
    members.optional("written", &Field::written);
    members.optional("last_read", &Field::last_read);
    members.optional("decals", &Field::decals);
    members.optional("signed", &Field::is_signed);
    members.optional("range", &Field::range);
    members.optional("clamped", &Field::clamped);
    members.optional("curve", &Field::curve);
    members.optional("rounding", &Field::rounding);
    members.optional("when", &Field::when, "", list_of(ByType{}, {0, 8}));
    members.optional("copied_to_depth", &Field::copied_to_depth);
    members.optional("wide", &Field::is_wide);
    members.optional("own", &Field::own);
  });
}

static void transfer(Archive& archive, Packing::Target& target) {
  archive.object("packed_attachment", target, [](Members<Packing::Target> members) {
    members.required("name", &Packing::Target::name);
    members.required("format", &Packing::Target::format);
    members.optional("stored", &Packing::Target::stored);
  });
  if (archive.is_reading() && !is_color(target.format)) archive.refuse("it needs a colour format");
}

// Fills in what follows from the slices. False if they do not fit their attachments.
static bool measure(const Packing& packing, const Field& field, Component& component) {
  for (const Slice& slice : component.slices) {
    const bool fits = slice.attachment >= kInStencil &&
                      slice.attachment < std::ssize(packing.attachments) && slice.channel >= 0 &&
                      slice.channel < 4 && slice.shift >= 0 && slice.bits > 0 &&
                      slice.bits <= packing.channel_of(slice).bits - slice.shift;
    if (!fits) return false;
    component.bits += slice.bits;
  }
  const Channel& first = packing.channel_of(component.slices[0]);
  const bool is_exact = field.is_integer() || field.encoding == Encoding::rgb9e5 ||
                        field.rounding ||
                        (first.numeric == Numeric::unorm && (field.is_signed || field.own));
  component.is_whole_channel = field.lies_in(kInLighting) ||
                               (!is_exact && component.slices.size() == 1 &&
                                component.bits == first.bits && first.numeric != Numeric::uint);
  return component.bits <= 32;
}

// What the reference relies on. The layout compiler has the rules that users meet.
static bool is_sound(const Packing& packing, const Field& field) {
  const auto each_component = [&](auto holds) {
    return std::ranges::all_of(field.components, holds);
  };
  const auto is_in_one_place = [&](const Component& component) {
    return std::ranges::all_of(component.slices, [&](const Slice& slice) {
      return slice.attachment >= 0 ? !field.lies_in(kInLighting) && !field.lies_in(kInStencil)
                                   : field.lies_in(slice.attachment);
    });
  };
  const auto holds_a_float = [](const Component& each) {
    return each.is_whole_channel || each.bits == 16 || each.bits == 32;
  };
  const auto has_a_selector = [&](const Field::Condition& each) {
    return each.field >= 0 && each.field < std::ssize(packing.fields) &&
           packing.fields[each.field].is_integer() && packing.fields[each.field].when.empty();
  };
  const bool is_float = field.encoding == Encoding::floating;
  return each_component(is_in_one_place) && (!is_float || each_component(holds_a_float)) &&
         (!field.lies_in(kInLighting) || (is_float && field.last_read == Stage::ambient)) &&
         (!field.lies_in(kInStencil) ||
          (&field == packing.field_with(Role::class_id) && field.is_integer())) &&
         (field.encoding != Encoding::rgb9e5 ||
          (field.components.size() == 4 && field.components[3].bits == 5)) &&
         (!field.is_signed ||
          each_component([](const Component& each) { return each.bits > 1; })) &&
         field.range[0] < field.range[1] && (!field.curve || field.curve->parameter > 0) &&
         (!field.own || (field.own->size >= 1 && field.own->size <= 4)) &&
         std::ranges::all_of(field.when, has_a_selector);
}

void transfer_members(Archive& archive, Packing& packing) {
  Members<Packing> members(archive, packing);
  members.required("attachments", &Packing::attachments, "", list_of(ByType{}, {1, 7}));
  members.required("fields", &Packing::fields, "", list_of(ByType{}, {1, 1024}));
  members.optional("engine_functions", &Packing::engine_functions);
  members.optional("lighting_location", &Packing::lighting_location);
  if (!archive.is_reading()) return;
  if (packing.lighting_location < 0 || packing.lighting_location > std::ssize(packing.attachments))
    archive.refuse("its lighting target has no valid location");
  for (Field& field : packing.fields) {
    for (Component& component : field.components) {
      if (measure(packing, field, component)) continue;
      archive.refuse(text("the field \"{:.80}\" lies outside its attachments", field.name));
    }
    if (!is_sound(packing, field))
      archive.refuse(text("the field \"{:.80}\" is unsound", field.name));
  }
}

void transfer(Archive& archive, Packing& packing) {
  archive.members("packing", [&] { transfer_members(archive, packing); });
}

}  // namespace tileproof
