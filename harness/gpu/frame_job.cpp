#include "gpu/frame_job.h"

#include <algorithm>

#include "gpu/post_passes.h"
#include "gpu/shader_names.h"
#include "gpu/support.h"
#include "gpu/transfers.h"
#include "gpu/validation.h"
#include "plan/levels.h"

namespace tileproof::gpu {
namespace {

bool uses_blend_constant(const Target& target) {
  return std::max({target.source, target.destination, target.source_alpha,
                   target.destination_alpha}) >= Factor::constant;
}

}  // namespace

FrameJob::FrameJob(const Device& device, PassCache& passes, Pipelines& pipelines, const Plan& plan,
                   Path path)
    : plan_(plan), path_(render_path(path)), pipelines_(pipelines) {
  require_support(device.capabilities, path_, plan);
  scopes_ = scopes_on(path, plan);
  for (const Scope& scope : scopes_) {
    for (size_t i = 0; i < scope.subpasses.size(); ++i) compile(device, passes, scope, i);
  }
  for (int i = 0; i < plan.attachment_count(); ++i) {
    poison_.push_back(has_poison_pattern(plan, i) ? poison(plan, i) : Image());
  }
}

// The attachment behind each descriptor that a draw reads.
std::vector<int> FrameJob::inputs_of(const Step& step, const Draw& draw) const {
  if (!reads_inputs(draw.program) || path_.read() == Read::tile) return {};
  std::vector<int> inputs = step.inputs;
  if (step.reads_depth) inputs.push_back(plan_.depth());
  return inputs;
}

void FrameJob::compile(const Device& device, PassCache& passes, const Scope& scope,
                       size_t subpass) {
  const Step& step = *scope.subpasses[subpass].step;
  for (const Command& command : scope.subpasses[subpass].commands) {
    const auto* draw = std::get_if<Draw>(&command);
    if (!draw) continue;
    Bindings bindings;
    const std::vector<int> inputs = inputs_of(step, *draw);
    for (size_t i = 0; i < inputs.size(); ++i)
      bindings.inputs |= uint32_t{inputs[i] != kUnused} << i;
    if (bindings.inputs && path_.read() == Read::input) {
      bindings.input_type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    }
    const PipelineLayout& layout = pipelines_.layout(bindings);
    PipelineKey key{.vertex = &vertex_shader(draw->vertex_stage),
                    .fragment = &fragment_shader(plan_, step, *draw, path_.read()),
                    .layout = &layout,
                    .samples = plan_.samples,
                    .sample_shading = plan_.samples > 1 && reads_inputs(draw->program),
                    .unorm16_positions = draw->mesh->unorm16_positions,
                    .depth = draw->depth,
                    .stencil = draw->stencil,
                    .back_stencil = draw->back_stencil,
                    .cull = draw->cull,
                    .alpha_to_coverage = draw->alpha_to_coverage};
    path_.describe_target(passes, scope, subpass, *draw, key);
    if (std::ranges::any_of(key.targets, uses_blend_constant)) {
      key.blend_constant = draw->constants.amount;
    }
    require_blend_support(device.capabilities, key.targets);
    compiled_[draw] = {pipelines_.get(std::move(key)), &layout};
  }
}

void FrameJob::create_targets(Recorder& recorder) {
  copies_.clear();
  for (int i = 0; i < plan_.attachment_count(); ++i) {
    const Attachment& attachment = plan_.attachments[i];
    if (i == plan_.stencil()) {
      recorder.attachments.push_back(recorder.attachments.back());
      recorder.resolve_targets.push_back(recorder.resolve_targets.back());
      continue;
    }
    DeviceImage& image = recorder.create_image(attachment_spec(plan_, i, path_.read()));
    recorder.attachments.push_back(&image);
    if (!image.spec.is_transient()) {
      if (poison_[i].empty()) {
        fill_with_poison_value(recorder, image, attachment.format);
      } else {
        upload(recorder, image, poison_[i]);
      }
    }
    DeviceImage*& target = recorder.resolve_targets.emplace_back();
    if (attachment.resolve == Resolve::none) continue;
    if (plan_.render_to_single_sampled) {
      target = &image;
    } else {
      ImageSpec spec = result_spec(attachment.format, plan_.size);
      if (i == plan_.read_by_post_subpass()) {
        recorder.post_subpass_target = &recorder.create_image(spec);
        fill_with_poison_value(recorder, *recorder.post_subpass_target, attachment.format);
        spec.usage |= VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
      }
      target = &recorder.create_image(spec);
      fill_with_poison_value(recorder, *target, attachment.format);
    }
  }
  const std::vector<Codes>& words = *plan_.material_words;
  HostArena& uploads = recorder.resources.uploads;
  materials_ = words.empty() ? uploads.take(sizeof(Codes))
                             : uploads.copy_of(words.data(), words.size() * sizeof(Codes));
}

DeviceImage& FrameJob::image_read_for(Recorder& recorder, const Scope& scope, int attachment) {
  DeviceImage& original = *recorder.attachments[attachment];
  if (!scope.is_copied(attachment)) return original;
  DeviceImage*& copy = copies_[attachment];
  if (!copy) copy = &recorder.create_image(original.spec);
  return *copy;
}

void FrameJob::prepare_textures(Recorder& recorder, const Scope& scope) {
  for (int i = 0; i < plan_.attachment_count(); ++i) {
    if (!scope.reads(i) || (scope.is_attached(i) && !scope.is_copied(i))) continue;
    DeviceImage& image = image_read_for(recorder, scope, i);
    if (scope.is_copied(i)) copy_image(recorder, *recorder.attachments[i], image);
    recorder.transition(image, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  }
}

void FrameJob::bind_inputs(Recorder& recorder, const Scope& scope, const Step& step,
                           const Draw& draw) {
  std::vector<BoundInput> bound;
  const std::vector<int> inputs = inputs_of(step, draw);
  for (uint32_t index = 0; index < inputs.size(); ++index) {
    const int input = inputs[index];
    if (input == kUnused) continue;
    const VkImageAspectFlags aspect =
        input == plan_.depth() ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const auto format =
        plan_.attachments[input].read_as_srgb ? std::optional(Format::R8G8B8A8_SRGB) : std::nullopt;
    bound.push_back({index, image_read_for(recorder, scope, input).view(aspect, format),
                     path_.input_layout(scope, step, input), recorder.resources.nearest});
  }
  recorder.bind_descriptors(*compiled_.at(&draw).second, materials_, bound);
}

void FrameJob::record_subpass(Recorder& recorder, const Scope& scope,
                              const Scope::Subpass& subpass) {
  const Step& step = *subpass.step;
  // Synchronization validation does not know of rasterization order access. The subpass path has
  // the same dependencies between its subpasses, and nothing is dropped there.
  const KnownFalseAlarm ordered(&path_ == &raster_order_path() && step.reads_own_target(),
                                {"SYNC-HAZARD-READ-AFTER-WRITE", "SYNC-HAZARD-WRITE-AFTER-READ"});
  const Command* previous = nullptr;
  const PipelineLayout* bound = nullptr;
  for (const Command& command : subpass.commands) {
    if (previous && (step.reads_own_target(*previous) || step.reads_own_target(command))) {
      path_.order_feedback(recorder);
    }
    previous = &command;
    if (const auto* draw = std::get_if<Draw>(&command)) {
      const auto& [pipeline, layout] = compiled_.at(draw);
      if (std::exchange(bound, layout) != layout) bind_inputs(recorder, scope, step, *draw);
      recorder.draw(pipeline, *layout, *draw->mesh, draw->constants);
      continue;
    }
    const auto& clear = std::get<ClearRect>(command);
    const Format format = plan_.attachments[clear.attachment].format;
    const VkClearAttachment what{
        is_depth(format) ? VkImageAspectFlags{VK_IMAGE_ASPECT_DEPTH_BIT} : aspects_of(format),
        is_color(format) ? path_.color_index(step, clear.attachment) : 0,
        clear_value(format, clear.value)};
    const VkClearRect where{vulkan_rect(clear.area), 0, 1};
    vkCmdClearAttachments(recorder.commands, 1, &what, 1, &where);
  }
}

void FrameJob::record_passes(Recorder& recorder) {
  const Pass* pass = scopes_.front().pass;
  for (const Scope& scope : scopes_) {
    if (std::exchange(pass, scope.pass) != scope.pass) recorder.split(pass->split);
    if (path_.read() == Read::texture) prepare_textures(recorder, scope);
    path_.begin(recorder, scope);
    recorder.set_viewport(plan_.size, plan_.area_of(*pass));
    for (size_t i = 0; i < scope.subpasses.size(); ++i) {
      path_.begin_subpass(recorder, scope, i);
      record_subpass(recorder, scope, scope.subpasses[i]);
    }
    path_.end(recorder, scope);
  }
  for (int i = 0; i < plan_.color_count(); ++i) {
    if (plan_.attachments[i].resolve != Resolve::command) continue;
    resolve_image(recorder, *recorder.attachments[i], *recorder.resolve_targets[i]);
  }
}

Capture FrameJob::finish(Recorder& recorder) {
  const size_t count = plan_.attachments.size();
  Capture capture{std::vector<Image>(count), std::vector<Image>(count),
                  std::vector<Image>(plan_.posts.size())};
  std::vector<std::pair<Image*, Download>> downloads;
  const auto fetch = [&](Image& into, DeviceImage& image, Format format) {
    downloads.emplace_back(&into, Download(recorder, image, format));
  };
  for (size_t i = 0; i < plan_.posts.size(); ++i) {
    DeviceImage& result = record_post(recorder, plan_.posts[i]);
    fetch(capture.posts[i], result, result.spec.format);
  }
  for (int i = 0; i < plan_.attachment_count(); ++i) {
    const Format format = plan_.attachments[i].format;
    if (!plan_.attachments[i].transient && !plan_.render_to_single_sampled) {
      fetch(capture.images[i], *recorder.attachments[i], format);
    }
    if (DeviceImage* resolved = recorder.resolve_targets[i]) {
      fetch(capture.resolved[i], *resolved, format);
    }
  }
  recorder.finish();
  for (const auto& [into, download] : downloads) *into = download.image();
  for (int i = 0; i < plan_.attachment_count(); ++i) {
    if (i == plan_.stencil()) continue;
    const auto [bytes, committed] = recorder.attachments[i]->lazy_commitment();
    capture.lazy_bytes += bytes;
    capture.lazy_bytes_committed += committed;
  }
  return capture;
}

}  // namespace tileproof::gpu
