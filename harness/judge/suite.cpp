#include "judge/suite.h"

#include <set>

#include "base/errors.h"
#include "base/files.h"
#include "explore/random_frame.h"
#include "explore/recipe.h"
#include "judge/case.h"
#include "plan/frame_file.h"
#include "plan/frame_text.h"

namespace tileproof {
namespace {

std::vector<CaseDefinition>& definitions() {
  static std::vector<CaseDefinition> all;
  return all;
}

CaseInfo describe(std::string_view name, const Variant& variant,
                  const std::vector<std::string>& ways) {
  CaseInfo info{text("{}/{}", name, name_of(variant.path)),
                {{"path", std::string(name_of(variant.path))}}};
  for (const auto& [axis, label] : variant.labels) {
    info.name += "_" + label;
    info.options[axis] = label;
  }
  info.plain_name = info.name;
  if (!ways.empty()) info.name += "_as_" + joined(ways, "_");
  return info;
}

}  // namespace

bool define_case(const CaseDefinition& definition) {
  definitions().push_back(definition);
  return true;
}

struct Suite::State {
  struct Entry {
    Variant variant;
    std::function<void(Trial&)> body;
  };

  void add_cases();
  void add_frame(const std::string& file, std::optional<Path> path);
  void add_random_frames(const std::vector<uint32_t>& seeds);

  std::vector<std::string> ways;
  std::optional<Layout> users_layout;
  std::map<Format, Layout> users_layout_on;  // A device with this depth-stencil format.
  LayoutIdentity identity;
  std::vector<CaseInfo> cases;
  std::vector<Entry> entries;  // One for each of the cases.
};

void Suite::State::add_cases() {
  // By name, because the order in which files register their cases is the linker's choice.
  std::vector<CaseDefinition> sorted = definitions();
  std::ranges::sort(sorted, {}, [](const CaseDefinition& each) {
    return std::pair(each.group, std::string_view(each.name));
  });
  for (const CaseDefinition& definition : sorted) {
    const bool is_for_users_layout = users_layout && definition.takes_any_layout;
    const Listing listing =
        definition.listing(is_for_users_layout ? *users_layout : builtin_layout("compact"));
    for (const Variant& variant : listing.variants) {
      CaseInfo& info = cases.emplace_back(describe(definition.name, variant, ways));
      info.topic = listing.topic;
      info.takes_any_layout = definition.takes_any_layout;
      info.repeats_with_engine_functions = is_for_users_layout && users_layout->generated;
      // A user's layout has few cases, and other variants than those that a case names.
      info.quick = is_for_users_layout ? !listing.is_slow && (variant.path == Path::sampled ||
                                                              variant.path == Path::subpass)
                                       : listing.is_quick(variant);
      entries.push_back({variant, definition.body});
    }
  }
}

void Suite::State::add_frame(const std::string& file, std::optional<Path> path) {
  const std::string json = read_file(file, kFrameFileLimitMib);
  Frame frame;
  try {
    frame = frame_from_json(json);
  } catch (const BadInput& error) {
    throw BadInput(text("{}: {}", file, error.what()));
  }
  identity = {"frame", in_hex(digest(bytes_of(frame_to_json(frame))))};
  const Variant variant{path.value_or(frame.path)};
  cases.push_back(describe("Frame.file", variant, ways));
  entries.push_back({variant, [frame](Trial& trial) { trial.verify(frame); }});
}

void Suite::State::add_random_frames(const std::vector<uint32_t>& seeds) {
  for (const uint32_t seed : seeds) {
    const Variant variant{explore::recipe_of(seed).path, {{"seed", text("seed_{}", seed)}}};
    cases.push_back(describe("Explore.frame", variant, ways));
    entries.push_back({variant, [seed](Trial& trial) {
                         trial.verify(explore::random_frame(seed, trial.depth_stencil_format()));
                       }});
  }
}

Suite::Suite(const SuiteSource& source) : state_(std::make_unique<State>()) {
  state_->ways = source.ways;
  if (source.frame_file) {
    state_->add_frame(*source.frame_file, source.path);
    return;
  }
  const Layout& layout = source.bundle_file
                             ? state_->users_layout.emplace(load_bundle(*source.bundle_file))
                             : builtin_layout("compact");
  state_->identity = {layout.name, layout.hash};
  if (source.bundle_file) {
    for (const Format format : {Format::D24_UNORM_S8_UINT, Format::D32_SFLOAT_S8_UINT})
      state_->users_layout_on[format] = with_stencil_of(layout, format);
  }
  if (source.seeds.empty()) {
    state_->add_cases();
  } else {
    state_->add_random_frames(source.seeds);
  }
}

Suite::~Suite() = default;

const std::vector<CaseInfo>& Suite::cases() const { return state_->cases; }

LayoutIdentity Suite::layout() const { return state_->identity; }

std::optional<UsersLayout> Suite::users_layout() const {
  if (!state_->users_layout) return {};
  const Layout& layout = *state_->users_layout;
  UsersLayout facts{.samples = layout.samples, .functions = layout.functions};
  for (const Precision each : layout.precisions) facts.precisions.emplace_back(name_of(each));
  std::set formats{layout.lighting_format};
  for (const Layout::Target& each : layout.attachments) formats.insert(each.format);
  for (const Format each : formats) facts.formats.emplace_back(info(each).name);
  if (!layout.depth_format) return facts;
  std::set depth_formats{*layout.depth_format};
  if (std::ranges::any_of(layout.fields, &Field::copied_to_depth))
    depth_formats.insert(Format::D16_UNORM);
  for (const Format each : depth_formats) facts.depth_formats.emplace_back(info(each).name);
  return facts;
}

Trial Suite::trial(size_t case_index, const DeviceInfo& device) const {
  const auto& [variant, body] = state_->entries[case_index];
  const Format format = depth_stencil_format_of(device);
  const bool is_users = state_->users_layout && cases()[case_index].takes_any_layout;
  const Layout& layout = is_users ? state_->users_layout_on.at(format) : builtin_layout("compact");
  // The device is judged with generated functions, and only then the engine's functions on it.
  Trial trial(variant, layout.generated ? *layout.generated : layout, format);
  body(trial);
  if (layout.generated) {
    trial.begin_again_with(layout);
    body(trial);
  }
  trial.record_in(state_->ways);
  return trial;
}

Traits Suite::traits(size_t case_index, const DeviceInfo& device) const {
  return trial(case_index, device).traits();
}

bool Suite::runs_engine_functions(size_t case_index, size_t frame, const DeviceInfo& device) const {
  return holds_engine_shaders(trial(case_index, device).entries().at(frame).frame);
}

size_t Suite::frame_count(size_t case_index, const DeviceInfo& device) const {
  return trial(case_index, device).entries().size();
}

std::string Suite::frame_file(size_t case_index, size_t frame, const DeviceInfo& device) const {
  return frame_to_json(trial(case_index, device).entries().at(frame).frame,
                       cases()[case_index].name);
}

std::string frame_file_schema() { return frame_schema(); }

}  // namespace tileproof
