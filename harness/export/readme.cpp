#include "export/readme.h"

#include <cstring>

#include "base/pieces.h"
#include "base/text.h"
#include "export/program_text.h"
#include "judge/rules.h"
#include "plan/frame_text.h"

namespace tileproof::exporting {
namespace {

// As text on one line, also in a table. A tracker would take @ for a person and # for an issue.
std::string markdown_text(std::string_view words) {
  std::string plain;
  for (size_t i = 0; i < words.size(); ++i) {
    const char letter = words[i];
    const auto is_alphanumeric = [&](size_t at) {
      return at < words.size() && std::isalnum(static_cast<uint8_t>(words[at]));
    };
    const bool is_in_a_word = letter == '_' && is_alphanumeric(i - 1) && is_alphanumeric(i + 1);
    if (letter && std::strchr("\\`*_[]<>|~#&@$", letter) && !is_in_a_word) plain += '\\';
    plain += static_cast<uint8_t>(letter) < ' ' ? ' ' : letter;
  }
  return plain;
}

std::string driver_text(const DeviceInfo& device) {
  return markdown_text(text("{} {} (version {:#x}, Vulkan {})", device.driver_name,
                            device.driver_info, device.driver_version, device.api_version));
}

class Readme {
 public:
  Readme(const Frame& rendering, const Findings& findings,
         const std::optional<Explained>& explained, const gpu::Trace& trace,
         const ShaderFiles& shaders)
      : rendering_(rendering),
        findings_(findings),
        seen_(findings.observation),
        explained_(explained),
        trace_(trace),
        device_(trace.device),
        shaders_(shaders) {}

  std::string run() {
    out_ = text("<!-- Written by tileproof export -->\n# {}{}\n",
                device_.simulation.empty() ? "" : "Simulated: ", markdown_text(title()));
    add_warnings();
    add_facts();
    add_results();
    add_instructions();
    add_workaround();
    add_frame();
    return std::move(out_);
  }

 private:
  void paragraph(const std::string& words) { out_ += text("\n{}\n", words); }

  std::string title() const {
    constexpr std::array kSymptoms{"Wrong values", "A call fails", "A crash", "A hang"};
    if (!seen_.symptom) return text("A frame that passes on {}", device_.name);
    return text("{} on {}{}", kSymptoms[static_cast<size_t>(*seen_.symptom)], device_.name,
                explained_ ? ": " + explained_->cause.title : "");
  }

  void add_warnings() {
    if (!device_.simulation.empty()) {
      paragraph(
          text("**This is simulated, and says nothing about the driver.** tileproof's fault "
               "layer was active: {}.",
               markdown_text(device_.simulation)));
    }
    if (!seen_.symptom) {
      paragraph(
          "**The frame passes on this device**, so the program exits with 0 here. It checks "
          "a selection of values; an export on a device that fails also checks those that "
          "are wrong there.");
    }
    if (holds_engine_shaders(rendering_)) {
      paragraph(
          "**These files hold an engine's own shaders.** They are its property: ask its "
          "owner before you post them.");
    }
    if (findings_.verdict.blame && findings_.verdict.blame != Blame::driver) {
      paragraph(text("**tileproof blames the {} for this, and not the driver.**",
                     name_of(*findings_.verdict.blame)));
    }
  }

  void add_facts() {
    const auto row = [&](std::string_view name, const std::string& value) {
      if (!value.empty()) out_ += text("| {} | {} |\n", name, value);
    };
    const Verdict& verdict = findings_.verdict;
    const bool goes_by_cause = !verdict.fails && explained_;
    const std::string& rule = goes_by_cause ? explained_->cause.rule_id : verdict.rule_id;
    const std::optional<Basis> basis = goes_by_cause ? explained_->cause.basis : verdict.basis;
    out_ += "\n| | |\n|---|---|\n";
    row("Device", text("{} ({:04x}:{:04x}, {})", markdown_text(device_.name), device_.vendor_id,
                       device_.device_id, device_.type));
    row("Driver", driver_text(device_));
    row("Rule", markdown_text(text_of_rule(rule)));
    if (basis) {
      row("Basis", basis == Basis::spec
                       ? "The Vulkan specification. The names in brackets are its anchors"
                       : "What an engine counts on. Vulkan may allow what the driver does");
    }
    if (explained_) {
      const FoundCause& cause = explained_->cause;
      row("Fails only with", markdown_text(joined(cause.needs)));
      if (cause.rate) row("Rate", text("{} of {} tries", cause.rate->failures, cause.rate->tries));
      if (!cause.mode.empty()) row("Mode", markdown_text(cause.mode) + " rendering");
    }
    row("The program needs", joined(names_of_needs(trace_.needs)));
  }

  void add_results() {
    paragraph("## Expected and actual");
    if (seen_.symptom && seen_.symptom != Symptom::wrong_values) {
      return paragraph(
          text("Expected: the frame renders. Actual: {}.", markdown_text(seen_.breakdown)));
    }
    if (!seen_.symptom) {
      paragraph("Each value is as expected here. The program prints them.");
      if (explained_) paragraph("The earlier run saw: " + markdown_text(explained_->cause.message));
      return;
    }
    paragraph(
        text("Values outside their ranges: {}. These are some of them, as stored codes or as "
             "floats.\n\n| Value | At | Expected | Actual |\n|---|---|---|---|",
             with_commas(seen_.wrong_count)));
    for (const WrongResult& each : seen_.wrong) {
      out_ += text("| {} | {} | {} | {} |\n", markdown_text(each.name), each.place, each.expected,
                   each.actual);
    }
    if (findings_.verdict.fails)
      paragraph("In tileproof's words: " + markdown_text(findings_.verdict.message));
  }

  void add_instructions() {
    paragraph("## To reproduce");
    std::string settings;
    for (const auto& [name, value] : findings_.variables) settings += text("{}={} ", name, value);
    paragraph(text("```sh\nc++ -std=c++20 repro.cpp -pthread -lvulkan -o repro\n{}./repro {}\n```",
                   settings, device_.index));
    paragraph(
        "It needs only Vulkan's headers and loader, and its argument is the index of the "
        "device. It prints the expected and actual values. It exits with 0 if all is right, "
        "with 1 for a wrong value, a failed call or a hang, and with 2 if it cannot run on "
        "that device. A crash of the driver ends it with that signal.");
    if (findings_.choice.tries > 1) {
      paragraph(text("The failure comes and goes, so it renders the frame up to {} times.",
                     with_commas(findings_.choice.tries)));
    }
    if (!trace_.false_alarms.empty()) {
      paragraph(
          text("Version 1.4.341 of the validation layer is known to misjudge such a frame, and may "
               "print messages whose IDs end in `{}`.",
               joined(trace_.false_alarms, "`, `")));
    }
  }

  void add_workaround() {
    paragraph("## Workaround");
    if (!explained_) {
      return paragraph(
          "None has been looked for. `tileproof explain` proves workarounds, and an "
          "export of a frame from its result folder then lists them.");
    }
    const FoundCause& cause = explained_->cause;
    if (cause.remedies.empty()) return paragraph("None was found.");
    out_ += "\n";
    for (const std::string& remedy : cause.remedies) {
      const auto proof = cause.proofs.find(remedy);
      if (proof == cause.proofs.end()) continue;
      const Proof& own = proof->second;
      out_ += text("- {}{} This {} the picture. {} failing and {} random frames passed with it.\n",
                   markdown_text(own.text), own.text.ends_with('.') ? "" : ".",
                   own.keeps_picture ? "keeps" : "changes", own.failing_frames, own.random_frames);
    }
    const std::optional<DeviceInfo>& tried = explained_->device;
    if (tried && (tried->name != device_.name || driver_text(*tried) != driver_text(device_) ||
                  tried->simulation != device_.simulation)) {
      paragraph(text("The cause and its workarounds were found on {}, {}{}.",
                     markdown_text(tried->name), driver_text(*tried),
                     tried->simulation.empty()
                         ? ""
                         : ", with the **simulated** fault " + markdown_text(tried->simulation)));
    }
  }

  void add_frame() {
    paragraph("## The frame");
    if (findings_.choice.rendering > 0) {
      paragraph(
          "This is one of the renderings by which tileproof judges the frame: it may stop "
          "early, or store what the frame discards.");
    }
    out_ += "\n";
    const std::string outline = outline_of(rendering_);
    for (const std::string_view line : pieces_of(outline, '\n'))
      out_ += line.empty() ? "\n" : text("    {}\n", comment_text(line));
    if (shaders_.all().empty()) return;
    paragraph(
        "Each `.spvasm` file is a module exactly as the driver gets it. A `.glsl` file of the "
        "same name shows it in the manner of GLSL.\n\n| Shader | Program |\n|---|---|");
    for (const ShaderFiles::Shader& shader : shaders_.all())
      out_ += text("| `{}.spvasm` | {} |\n", shader.stem, markdown_text(shader.program.name()));
  }

  const Frame& rendering_;
  const Findings& findings_;
  const Observation& seen_;
  const std::optional<Explained>& explained_;
  const gpu::Trace& trace_;
  const DeviceInfo& device_;
  const ShaderFiles& shaders_;
  std::string out_;
};

}  // namespace

std::string readme_text(const Frame& rendering, const Findings& findings,
                        const std::optional<Explained>& explained, const gpu::Trace& trace,
                        const ShaderFiles& shaders) {
  return Readme(rendering, findings, explained, trace, shaders).run();
}

}  // namespace tileproof::exporting
