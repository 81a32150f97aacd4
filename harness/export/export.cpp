#include "export/export.h"

#include <cmath>

#include "base/archive.h"
#include "base/errors.h"
#include "base/text.h"
#include "export/program_text.h"
#include "export/readme.h"
#include "export/renderings.h"
#include "gpu/renderer.h"
#include "judge/ideal.h"
#include "judge/suite.h"
#include "judge/twins.h"
#include "plan/frame_file.h"
#include "plan/repetition.h"
#include "plan/validate.h"

namespace tileproof::exporting {
namespace {

constexpr size_t kMostDraws = 1000;
constexpr size_t kMostVertices = 20'000;
constexpr size_t kMostLines = 5000;
constexpr int kMostTries = 100'000;
constexpr double kMostSecondsOfAHang = 10;

void require_small(size_t count, size_t most, std::string_view things) {
  if (count <= most) return;
  throw BadInput(
      text("the frame is too large to be a readable program: it has {} {}, and the most is {}; "
           "`tileproof explain` shrinks a driver's failures to small frames, in the run's causes/, "
           "and `tileproof run --frame` runs any frame as it is",
           with_commas(count), things, with_commas(most)));
}

Frame chosen_rendering(const Frame& frame, const Choice& choice, const DeviceInfo& device) {
  Frame rendering = renderings_of(frame).at(choice.rendering);
  rendering.plan.any_sample_locations |= !device.features.at("standardSampleLocations");
  return choice.is_simplified ? with_plain_poison(std::move(rendering)) : rendering;
}

gpu::Fetching fetching_of(const Choice& choice) {
  return {choice.is_simplified, choice.only_plane};
}

bool counts_on_sample_locations(const Plan& plan) {
  return !plan.any_sample_locations &&
         std::ranges::any_of(with_samples_in_memory(plan).images,
                             [](const ImageSpec& image) { return image.samples > 1; });
}

[[noreturn]] void throw_lack(const std::string& lack) {
  throw CannotRun("this device cannot render the frame: " + lack);
}

}  // namespace

void transfer(Archive& archive, Findings& findings) {
  archive.object("findings", findings, [](Members<Findings> members) {
    members.required("choice", &Findings::choice);
    members.required("observation", &Findings::observation);
    members.required("verdict", &Findings::verdict);
    members.required("variables", &Findings::variables);
  });
}

size_t count_renderings(const Frame& frame) {
  const Plan plan = repeated(frame.plan);
  size_t draws = 0;
  size_t vertices = 0;
  std::set<const Mesh*> meshes;
  for (const Step* step : plan.steps()) {
    for (const Draw* draw : step->draws()) {
      ++draws;
      if (meshes.insert(&*draw->mesh).second) vertices += draw->mesh->vertices.size();
    }
  }
  require_small(draws, kMostDraws, "draws");
  require_small(vertices, kMostVertices, "vertices");
  try {
    require_defined_behaviour(frame.plan);
  } catch (const InvalidPlan& error) {
    throw BadInput(text("the frame cannot be judged: {}", error.what()));
  }
  return renderings_of(frame).size();
}

// That misses it once in e^10 times, if the rate is right.
int tries_for(const std::optional<Rate>& rate) {
  if (!rate || rate->failures <= 0) return 1;
  return static_cast<int>(std::clamp<double>(10.0 * rate->tries / rate->failures, 1, kMostTries));
}

Observation observe(const Frame& frame, const Choice& choice, const std::string& device,
                    const Notice& on_the_device) {
  gpu::Renderer renderer(device, false);
  const Frame rendering = chosen_rendering(frame, choice, renderer.device());
  const Allowed allowed = allowed_in(rendering, choice.by_contract);
  Observation seen;
  try {
    for (int i = 0; i < choice.tries && !seen.symptom; ++i) {
      on_the_device();
      renderer.forget_pipelines();
      seen = wrong_results_in(
          renderer.render(rendering.plan, rendering.path, rendering.recording, fetching_of(choice)),
          rendering.plan, allowed);
    }
  } catch (const Unsupported& lack) {
    throw_lack(lack.what());
  } catch (const DriverError& error) {
    if (error.is_out_of_memory) throw CannotRun(error.what());
    return {Symptom::error, error.what()};
  } catch (const DeviceLost& error) {
    return {Symptom::error, text("{} returned {}", error.call, error.what())};
  }
  return seen;
}

Verdict verdict_on(const Frame& frame, const std::string& device, const Notice& on_the_device) {
  Session session(device, false);
  on_the_device();
  const CaseResult result = session.run(Experiment{frame_to_json(frame)}, 0);
  if (result.status == Status::skip) throw_lack(result.message);
  if (result.status != Status::fail) return {};
  return {true, result.cause.blame, result.cause.basis, result.cause.rule_id, result.message};
}

Files files_of(const Frame& frame, const Findings& findings,
               const std::optional<Explained>& explained, const std::string& device,
               double timeout) {
  const gpu::Tracer tracer(device);
  const Frame rendering = chosen_rendering(frame, findings.choice, tracer.device());
  gpu::Trace trace = tracer.trace_of(rendering.plan, rendering.path, rendering.recording,
                                     fetching_of(findings.choice));
  if (counts_on_sample_locations(rendering.plan)) {
    trace.needs.properties.push_back(
        {&gpu::api_entry("VkPhysicalDeviceLimits"), "standardSampleLocations", 1});
  }
  Allowed allowed = allowed_in(rendering, findings.choice.by_contract);
  for (int plane = 0; plane < rendering.plan.plane_of_buffer(0); ++plane) {
    if (findings.choice.only_plane.value_or(plane) != plane) allowed.planes[plane] = {};
  }
  const CheckWriter checks(rendering.plan, allowed,
                           areas_to_check(allowed, findings.observation.wrong),
                           findings.choice.tries > 1);
  const bool hangs = findings.observation.symptom == Symptom::hang ||
                     (explained && explained->cause.symptom == Symptom::hang);
  const double seconds = std::min(timeout, hangs ? kMostSecondsOfAHang : 3600);
  ShaderFiles shaders;
  const std::string program = program_text(
      trace, checks, {findings.choice.tries, static_cast<int>(std::ceil(seconds)), hangs}, shaders);
  require_small(std::ranges::count(program, '\n'), kMostLines, "lines of source");
  Files files = shaders.files();
  files[kProgramFile] = program;
  files[kReadmeFile] = readme_text(rendering, findings, explained, trace, shaders);
  return files;
}

}  // namespace tileproof::exporting
