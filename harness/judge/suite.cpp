#include "judge/suite.h"

#include "base/errors.h"
#include "base/files.h"
#include "explore/random_frame.h"
#include "explore/recipe.h"
#include "judge/case.h"
#include "plan/frame_file.h"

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

  void add_cases(bool is_for_users_layout);
  void add_frame(const std::string& file, std::optional<Path> path);
  void add_random_frames(const std::vector<uint32_t>& seeds);

  std::vector<std::string> ways;
  Layout users_layout;
  const Layout* layout = &users_layout;
  LayoutIdentity identity;
  std::vector<CaseInfo> cases;
  std::vector<Entry> entries;  // One for each of the cases.
};

void Suite::State::add_cases(bool is_for_users_layout) {
  identity = {layout->name, layout->hash};
  // By name, because the order in which files register their cases is the linker's choice.
  std::vector<CaseDefinition> sorted = definitions();
  std::ranges::sort(sorted, {}, [](const CaseDefinition& each) {
    return std::pair(each.group, std::string_view(each.name));
  });
  for (const CaseDefinition& definition : sorted) {
    if (is_for_users_layout && !definition.takes_any_layout) continue;
    const Listing listing = definition.listing(*layout);
    for (const Variant& variant : listing.variants) {
      CaseInfo& info = cases.emplace_back(describe(definition.name, variant, ways));
      info.topic = listing.topic;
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
  identity = {layout->name, layout->hash};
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
  if (source.bundle_file) {
    state_->users_layout = load_bundle(*source.bundle_file);
  } else {
    state_->layout = &builtin_layout("compact");
  }
  if (source.seeds.empty()) {
    state_->add_cases(source.bundle_file.has_value());
  } else {
    state_->add_random_frames(source.seeds);
  }
}

Suite::~Suite() = default;

const std::vector<CaseInfo>& Suite::cases() const { return state_->cases; }

LayoutIdentity Suite::layout() const { return state_->identity; }

Trial Suite::trial(size_t case_index, const DeviceInfo& device) const {
  const auto& [variant, body] = state_->entries[case_index];
  const bool has_d32 = device.depth_stencil_format == info(Format::D32_SFLOAT_S8_UINT).name;
  Trial trial(variant, *state_->layout,
              has_d32 ? Format::D32_SFLOAT_S8_UINT : Format::D24_UNORM_S8_UINT);
  body(trial);
  trial.record_in(state_->ways);
  return trial;
}

Traits Suite::traits(size_t case_index, const DeviceInfo& device) const {
  return trial(case_index, device).traits();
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
