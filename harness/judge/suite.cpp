#include "judge/suite_state.h"

namespace tileproof {
namespace {

std::vector<CaseDefinition>& definitions() {
  static std::vector<CaseDefinition> all;
  return all;
}

CaseInfo describe(const CaseDefinition& definition, const Variant& variant) {
  CaseInfo info{text("{}/{}", definition.name, name_of(variant.path)),
                {{"path", std::string(name_of(variant.path))}}};
  for (const auto& [axis, label] : variant.labels) {
    info.name += "_" + label;
    info.traits[axis] = label;
  }
  return info;
}

}  // namespace

bool define_case(const CaseDefinition& definition) {
  definitions().push_back(definition);
  return true;
}

Suite::Suite(const std::optional<std::string>& bundle_file) : state_(std::make_unique<State>()) {
  State& s = *state_;
  s.layout = bundle_file ? &s.bundle.emplace(Bundle::load(*bundle_file)).layout()
                         : &builtin_layout("compact");
  // By name, because the order in which files register their cases is the linker's choice.
  std::vector<CaseDefinition> sorted = definitions();
  std::ranges::sort(sorted, {}, [](const CaseDefinition& each) {
    return std::pair(each.group, std::string_view(each.name));
  });
  for (const CaseDefinition& definition : sorted) {
    if (bundle_file && !definition.takes_any_layout) continue;
    for (const Variant& variant : definition.variants(*s.layout)) {
      CaseInfo& info = s.cases.emplace_back(describe(definition, variant));
      // A user's layout has few cases, and other variants than the quick list names.
      info.quick = bundle_file ? variant.path <= Path::subpass : is_quick(info.name);
      s.entries.push_back({variant, definition.body});
    }
  }
}

Suite::~Suite() = default;

const std::vector<CaseInfo>& Suite::cases() const { return state_->cases; }

LayoutIdentity Suite::layout() const { return {state_->layout->name, state_->layout->hash}; }

Session::Session(const std::string& device, bool validate)
    : state_(new State{gpu::Renderer(device, validate)}) {}

Session::~Session() = default;

const DeviceInfo& Session::device() const { return state_->renderer.device(); }

CaseResult Session::run(const Suite& suite, size_t case_index) {
  const auto& [variant, body] = suite.state().entries[case_index];
  return Trial(state_->renderer, variant, *suite.state().layout, static_cast<long>(case_index))
      .run(body);
}

long Session::case_on_gpu() const { return state_->renderer.owner_on_gpu(); }

std::vector<DeviceInfo> list_devices() { return gpu::list_devices(); }

}  // namespace tileproof
