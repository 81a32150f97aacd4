#include "program/packing.h"

#include <charconv>

#include "base/archive.h"
#include "base/text.h"

namespace tileproof {

static void transfer(Archive& archive, Role& role) {
  // From `albedo` on, as layout files spell them.
  static constexpr std::string_view kNames[]{"albedo",     "class",     "normal",
                                             "smoothness", "metallic",  "translucency",
                                             "anisotropy", "occlusion", "shadow"};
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
    members.required("attachment", &Slice::attachment);
    members.required("channel", &Slice::channel);
    members.required("shift", &Slice::shift);
    members.required("bits", &Slice::bits);
  });
}

static void transfer(Archive& archive, Component& component) {
  list_of(ByType{}, {1, 32})(archive, component.slices);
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
    const bool fits = slice.attachment >= 0 && slice.attachment < std::ssize(packing.attachments) &&
                      slice.channel >= 0 && slice.channel < 4 && slice.shift >= 0 &&
                      slice.bits > 0 && slice.bits <= packing.channel_of(slice).bits - slice.shift;
    if (!fits) return false;
    component.bits += slice.bits;
  }
  const Channel& first = packing.channel_of(component.slices[0]);
  component.is_whole_channel = !field.is_integer() && component.slices.size() == 1 &&
                               component.bits == first.bits && first.numeric != Numeric::uint;
  return component.bits <= 32;
}

void transfer_members(Archive& archive, Packing& packing) {
  Members<Packing> members(archive, packing);
  members.required("attachments", &Packing::attachments, "", list_of(ByType{}, {1, 7}));
  members.required("fields", &Packing::fields, "", list_of(ByType{}, {1, 1024}));
  members.optional("engine_functions", &Packing::engine_functions);
  if (!archive.is_reading()) return;
  for (Field& field : packing.fields) {
    for (Component& component : field.components) {
      if (measure(packing, field, component)) continue;
      archive.refuse(text("the field \"{:.80}\" lies outside its attachments", field.name));
    }
  }
}

void transfer(Archive& archive, Packing& packing) {
  archive.members("packing", [&] { transfer_members(archive, packing); });
}

}  // namespace tileproof
