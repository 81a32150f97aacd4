#include "run/json_text.h"

#include <cmath>

#include "base/archive.h"
#include "base/errors.h"
#include "base/text.h"
#include "judge/rules.h"

namespace tileproof {
namespace {

constexpr size_t kLineWidth = 100;
constexpr ReadingRules kLenient{
    .refuses_unknown_members = false, .reads_null_as_nan = true, .most_values = 2'000'000};

// A member of the file that the struct does not hold as it stands.
template <class T>
void derived(Archive& archive, std::string_view key, T& value) {
  archive.member({.key = key, .is_required = true}, [&] { transfer(archive, value); });
}

template <class T>
void derived_if(bool is_written, Archive& archive, std::string_view key, T& value) {
  archive.member({.key = key, .is_left_out = !is_written}, [&] { transfer(archive, value); });
}

// An object of the file that gathers some of the struct's members.
template <class T, class Describe>
void section(Members<T>& outer, std::string_view key, Describe describe) {
  outer.archive.member({.key = key, .is_required = true},
                       [&] { outer.archive.object(key, outer.value, describe); });
}

void to_microseconds(Archive& archive, double& seconds) {
  double rounded = std::round(seconds * 1e6) / 1e6;
  archive.number(archive.is_reading() ? seconds : rounded);
}

void one_by_default(Archive& archive, std::optional<int>& count) {
  int value = count.value_or(1);
  transfer(archive, value);
  if (archive.is_reading()) count = value;
}

Archive::Kind kind_at(Archive& reader) {
  Archive::Kind found{};
  const auto note = [&](Archive::Kind kind) {
    found = kind;
    return 0;
  };
  reader.untagged(0, 1, note, [](size_t) {});
  return found;
}

// An empty one, of the type that the reader is about to meet.
Metric metric_at(Archive& reader) {
  if (kind_at(reader) == Archive::Kind::string) return std::string();
  if (kind_at(reader) != Archive::Kind::array) return 0.0;
  bool has_words = false;
  reader.array(
      0, {}, [](size_t) {}, [&](size_t) { has_words |= kind_at(reader) == Archive::Kind::string; });
  if (has_words) return std::vector<std::string>();
  return std::vector<double>();
}

// Format 2 only added members that may be absent, so format 1 migrates by being read as it.
void require_known_format(int format) {
  if (format == 0) throw BadInput("it is not a tileproof result");
  if (format == 1 || format == kResultsFormat) return;
  throw BadInput(text("it has format {}, and this runner knows 1 to {}", format, kResultsFormat));
}

}  // namespace

// These are found by their arguments' namespace, so they cannot stand in the unnamed one.

static void transfer(Archive& archive, Metric& metric) {
  if (archive.is_reading()) metric = metric_at(archive);
  std::visit([&](auto& held) { transfer(archive, held); }, metric);
}

static void transfer(Archive& archive, Lack& lack) {
  archive.object("lack", lack, [&](Members<Lack> members) {
    members.required("kind", &Lack::kind);
    members.required("name", &Lack::name);
    members.optional("use", &Lack::use);
    derived_if(lack.kind == LackKind::limit, archive, "needed", lack.needed);
    derived_if(lack.kind == LackKind::limit, archive, "offered", lack.offered);
  });
}

static void transfer(Archive& archive, OtherFailure& failure) {
  archive.object("other_failure", failure, [&](Members<OtherFailure> members) {
    Members<Cause> cause(archive, failure.cause);
    cause.required("blame", &Cause::blame);
    cause.required("basis", &Cause::basis);
    cause.required("rule_id", &Cause::rule_id);
    members.required("message", &OtherFailure::message);
    members.required("metrics", &OtherFailure::metrics);
  });
}

static void transfer(Archive& archive, CaseRecord& record) {
  archive.object("case", record, [&](Members<CaseRecord> members) {
    Members<Cause> cause(archive, record.cause);
    std::string rule(text_of_rule(record.cause.rule_id));
    members.required("name", &CaseRecord::name);
    members.required("status", &CaseRecord::status);
    cause.required("basis", &Cause::basis);
    members.required("message", &CaseRecord::message);
    members.required("seconds", &CaseRecord::seconds, "", to_microseconds);
    members.required("metrics", &CaseRecord::metrics);
    members.required("images", &CaseRecord::images);
    cause.optional("blame", &Cause::blame);
    cause.optional("rule_id", &Cause::rule_id);
    derived_if(!rule.empty(), archive, "rule", rule);
    cause.optional("function", &Cause::function);
    cause.optional("field", &Cause::field);
    cause.optional("step", &Cause::step);
    cause.optional("on_path", &Cause::on_path);
    cause.optional("call", &Cause::call);
    members.optional("lacks", &CaseRecord::lacks);
    members.optional("topic", &CaseRecord::topic);
    members.optional("traits", &CaseRecord::traits);
    members.optional("mode", &CaseRecord::mode);
    members.optional("modes", &CaseRecord::modes);
    members.optional("other_failure", &CaseRecord::other_failure);
    members.optional("attempts", &CaseRecord::attempts);
    members.optional("failed_attempts", &CaseRecord::failed_attempts);
    members.optional("reproduce", &CaseRecord::reproduce);
    members.optional("frame", &CaseRecord::frame);
    members.optional("values", &CaseRecord::values);
    members.optional("images_omitted", &CaseRecord::images_omitted);
  });
}

static void transfer(Archive& archive, DeviceInfo& device) {
  archive.object("device", device, [](Members<DeviceInfo> members) {
    members.required("index", &DeviceInfo::index);
    members.required("name", &DeviceInfo::name);
    members.required("type", &DeviceInfo::type);
    members.required("vendor_id", &DeviceInfo::vendor_id);
    members.required("device_id", &DeviceInfo::device_id);
    members.required("driver_id", &DeviceInfo::driver_id);
    members.required("driver_name", &DeviceInfo::driver_name);
    members.required("driver_info", &DeviceInfo::driver_info);
    members.required("driver_version", &DeviceInfo::driver_version);
    members.required("api_version", &DeviceInfo::api_version);
    members.required("simulation", &DeviceInfo::simulation);
    members.optional("depth_stencil_format", &DeviceInfo::depth_stencil_format);
    members.optional("unloaded_drivers", &DeviceInfo::unloaded_drivers);
    members.required("layers", &DeviceInfo::layers);
    members.required("paths", &DeviceInfo::paths);
    members.required("extensions", &DeviceInfo::extensions);
    members.required("features", &DeviceInfo::features);
    members.required("limits", &DeviceInfo::limits);
  });
}

static void transfer(Archive& archive, Host& host) {
  archive.object("host", host, [](Members<Host> members) {
    members.optional("brand", &Host::brand);
    members.optional("model", &Host::model);
    members.optional("soc", &Host::soc);
    members.optional("build", &Host::build);
    members.optional("kernel", &Host::kernel);
  });
}

static void transfer(Archive& archive, Selection& selection) {
  archive.object("selection", selection, [](Members<Selection> members) {
    members.required("filter", &Selection::filter);
    members.required("caselist", &Selection::caselist);
    members.required("quick", &Selection::quick);
    members.required("shard", &Selection::shard);
    members.required("repeat", &Selection::repeat, "", one_by_default);
    members.required("validate", &Selection::validate);
    members.required("device", &Selection::device);
    members.required("layout", &Selection::layout);
    members.optional("layout_only", &Selection::layout_only);
    members.optional("frame", &Selection::frame);
    members.optional("path", &Selection::path);
    members.optional("recording", &Selection::recording);
    members.optional("frames", &Selection::frames);
    members.optional("minutes", &Selection::minutes);
  });
}

static void transfer(Archive& archive, Explored& explored) {
  archive.object("explored", explored, [](Members<Explored> members) {
    members.required("seed", &Explored::seed);
    members.required("passed", &Explored::passed);
    members.required("skipped", &Explored::skipped);
  });
}

static void transfer(Archive& archive, Rendering& rendering) {
  archive.object("rendering", rendering, [](Members<Rendering> members) {
    members.required("modes", &Rendering::modes);
    members.required("user_settings", &Rendering::user_settings);
  });
}

static void transfer(Archive& archive, LayoutIdentity& layout) {
  archive.object("layout", layout, [](Members<LayoutIdentity> members) {
    members.required("name", &LayoutIdentity::name);
    members.required("hash", &LayoutIdentity::hash);
  });
}

static void transfer(Archive& archive, UsersLayout& layout) {
  archive.object("users_layout", layout, [](Members<UsersLayout> members) {
    members.required("samples", &UsersLayout::samples);
    members.required("precisions", &UsersLayout::precisions);
    members.required("formats", &UsersLayout::formats);
    members.required("depth_formats", &UsersLayout::depth_formats);
    members.required("functions", &UsersLayout::functions);
  });
}

static void transfer(Archive& archive, PhaseTotal& total) {
  archive.object("phase", total, [](Members<PhaseTotal> members) {
    members.required("seconds", &PhaseTotal::seconds, "", to_microseconds);
    members.required("cpu_seconds", &PhaseTotal::cpu_seconds, "", to_microseconds);
  });
}

static void describe_run(Members<Results> run) {
  Members<Cost> cost(run.archive, run.value.cost);
  run.optional("id", &Results::id);
  run.required("started", &Results::started);
  cost.required("seconds", &Cost::seconds, "", to_microseconds);
  cost.required("cpu_seconds", &Cost::cpu_seconds, "", to_microseconds);
  cost.required("peak_memory_bytes", &Cost::peak_memory_bytes);
  section(cost, "phases", [](Members<Cost> phases) {
    for (size_t i = 0; i < kPhaseNames.size(); ++i) {
      derived(phases.archive, kPhaseNames[i], phases.value.phases[i]);
    }
  });
  run.required("jobs", &Results::jobs);
  run.required("timeout", &Results::timeout);
  run.required("selection", &Results::selection);
  run.optional("rendering", &Results::rendering);
  run.required("stopped", &Results::stopped);
  run.optional("notes", &Results::notes);
  run.optional("stray_faults", &Results::stray_faults);
}

// It writes `cases` last and empty.
static void transfer(Archive& archive, Results& results) {
  int format = archive.is_reading() ? 0 : kResultsFormat;
  bool complete = results.complete();
  std::vector<std::string> not_run = results.not_run();
  std::vector<CaseRecord> records;
  std::vector<CaseRecord> halfway;
  for (const auto& [name, record] : results.halfway) halfway.push_back(record);
  archive.object("results", results, [&](Members<Results> members) {
    derived_if(true, archive, "format", format);
    require_known_format(format);
    derived(archive, "complete", complete);
    Members<Selection>(archive, results.selection).optional("dry_run", &Selection::dry_run);
    section(members, "suite", [](Members<Results> suite) {
      suite.required("version", &Results::version);
      suite.required("build", &Results::build);
      suite.required("layout", &Results::layout);
      suite.optional("users_layout", &Results::users_layout);
    });
    members.required("device", &Results::device);
    derived_if(true, archive, "host", results.host);
    section(members, "run", describe_run);
    members.optional("explored", &Results::explored);
    derived_if(true, archive, "suite_cases", results.suite_cases);
    derived_if(results.selection.shard.has_value(), archive, "in_other_shards",
               results.in_other_shards);
    derived(archive, "not_run", not_run);
    derived_if(!halfway.empty(), archive, "halfway", halfway);
    derived(archive, "cases", records);
  });
  if (!archive.is_reading()) return;
  if (results.explored) results.explored->is_over = complete;
  results.selected = std::move(not_run);
  for (const CaseRecord& record : halfway) results.halfway[record.name] = record;
  for (CaseRecord& record : records) {
    results.selected.push_back(record.name);
    results.cases[results.selected.back()] = std::move(record);
  }
}

static void transfer(Archive& archive, Subject& subject) {
  archive.object("subject", subject, [](Members<Subject> members) {
    section(members, "suite", [](Members<Subject> suite) {
      suite.required("build", &Subject::build);
      suite.required("layout", &Subject::layout);
    });
    members.required("device", &Subject::device);
    members.optional("dry_run", &Subject::dry_run);
  });
}

static void transfer(Archive& archive, WorkerOrders& orders) {
  archive.object("orders", orders, [&](Members<WorkerOrders> members) {
    members.required("selection", &WorkerOrders::selection);
    Members<Selection>(archive, orders.selection).required("dry_run", &Selection::dry_run);
    Members<Selection>(archive, orders.selection).required("seeds", &Selection::seeds);
    members.required("layout_hash", &WorkerOrders::layout_hash);
  });
}

// A case a line, so that grep, diff and the sed of tools/lava/run-suite work on the file.
std::string results_to_json(const Results& results) {
  std::vector<std::string> lines;
  for (const std::string& name : results.selected) {
    const auto found = results.cases.find(name);
    if (found != results.cases.end()) lines.push_back('\n' + to_json(found->second));
  }
  std::string json = write_json_by_member(
      [&](Archive& archive) { transfer(archive, const_cast<Results&>(results)); });
  return json.insert(json.rfind(']'), joined(lines, ",") + '\n');
}

Results results_from_json(std::string_view json) { return from_json<Results>(json, kLenient); }

Subject subject_from_json(std::string_view json) { return from_json<Subject>(json, kLenient); }

std::string orders_to_json(const WorkerOrders& orders) { return to_json(orders); }

WorkerOrders orders_from_json(std::string_view json) { return from_json<WorkerOrders>(json); }

std::string host_to_json(const Host& host) { return to_json(host); }

std::string record_to_json(const CaseRecord& record) { return to_json(record); }

CaseRecord record_from_json(std::string_view json) { return from_json<CaseRecord>(json, kLenient); }

std::string devices_to_json(const std::vector<DeviceInfo>& devices) {
  return to_json(devices, kLineWidth);
}

std::vector<DeviceInfo> devices_from_json(std::string_view json) {
  return from_json<std::vector<DeviceInfo>>(json, kLenient);
}

std::string valid_utf8(const std::string& bytes) { return from_json<std::string>(to_json(bytes)); }

}  // namespace tileproof
