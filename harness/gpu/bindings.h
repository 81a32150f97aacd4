#pragma once

#include <map>
#include <mutex>

#include "gpu/device.h"
#include "plan/ways.h"
#include "program/program.h"

namespace tileproof::gpu {

// For constants that are not pushed. A program's interface has the other bindings.
inline constexpr uint32_t kConstantsBinding = 15;
inline constexpr uint32_t kMostSets = 3;

struct Bindings {
  uint32_t input_attachments = 0;  // A bit for each image.
  uint32_t textures = 0;
  VkShaderStageFlags stage = VK_SHADER_STAGE_FRAGMENT_BIT;
  way::Constants constants{};
  bool has_several_sets = false;
  uint32_t storage_images = 0;
  uint32_t separate_samplers = 0;  // Among the textures.
  bool has_uniforms = false;
  bool gives_vertices_textures = false;

  static Bindings of(const Interface& interface, Read read, const Ways& ways);
  void add_vertex_program(const Interface& interface);
  // Of several, the first two are alike in all programs, and so stay bound as the last changes.
  uint32_t set_of(uint32_t binding) const;
  // Those that see the buffer and the constants.
  VkShaderStageFlags constant_stages() const;
  VkPipelineBindPoint bind_point() const;
  auto operator<=>(const Bindings&) const = default;
};

struct SetShape {
  struct Entry {
    uint32_t binding;
    VkDescriptorType type;
    VkShaderStageFlags stages;
    auto operator<=>(const Entry&) const = default;
  };

  std::vector<Entry> entries;
  bool is_pushed = false;
  auto operator<=>(const SetShape&) const = default;
};

// What an entry of a set is given. A push template reads an array of these.
struct Descriptor {
  VkDescriptorImageInfo image{};
  VkDescriptorBufferInfo buffer{};

  static bool takes_image(VkDescriptorType type);
  bool operator==(const Descriptor& other) const;
};

struct SetLayout {
  SetShape shape;
  Handle<VkDescriptorSetLayout> handle;
};

struct PipelineLayout {
  Bindings bindings;
  std::vector<const SetLayout*> sets;
  Handle<VkPipelineLayout> handle;
  Handle<VkDescriptorUpdateTemplate> push_template;  // Of the first set, if the bindings use one.
};

// They live as long as this does. Any thread may ask.
class PipelineLayouts {
 public:
  explicit PipelineLayouts(const Device& device) : device_(device) {}

  const PipelineLayout& get(const Bindings& bindings);

 private:
  const SetLayout& set_layout(const SetShape& shape);

  const Device& device_;
  std::mutex mutex_;
  std::map<SetShape, SetLayout> sets_;
  std::map<Bindings, PipelineLayout> layouts_;
};

}  // namespace tileproof::gpu
