#include "gpu/device_frame.h"

#include <cstring>
#include <set>

#include "base/visit.h"
#include "gpu/readback.h"
#include "gpu/transfers.h"
#include "gpu/translate.h"
#include "gpu/validation.h"

namespace tileproof::gpu {
namespace {

constexpr VkImageLayout kAsTexture = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

}  // namespace

DeviceFrame::DeviceFrame(const Device& device, FrameResources& resources, const FrameJob& job)
    : device_(device),
      resources_(resources),
      job_(job),
      plan_(job.plan()),
      path_(job.path()),
      own_images_(std::make_unique<FrameImages>(device, resources.images, plan_, path_.read())),
      images_(*own_images_) {
  add_buffers();
}

DeviceFrame::DeviceFrame(const FrameJob& job, const DeviceFrame& other)
    : device_(other.device_),
      resources_(other.resources_),
      job_(job),
      plan_(job.plan()),
      path_(job.path()),
      images_(other.images_) {
  add_buffers();
}

void DeviceFrame::add_buffers() {
  is_written_.resize(plan_.buffers.size());
  for (const Invocation* each : plan_.invocations()) {
    if (each->program.interface().buffer == BufferUse::written) is_written_[each->buffer] = true;
  }
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    const std::vector<Codes>& entries = *plan_.buffers[i].entries;
    HostArena& arena = is_written_[i] ? resources_.downloads : resources_.uploads;
    buffers_.push_back(arena.copy_of(entries.data(), entries.size() * sizeof(Codes)));
    if (is_written_[i]) arena.flush();
  }
}

void DeviceFrame::record_poison(Encoder& encoder) {
  encoder.labelled("poison", [&] {
    for (size_t index = 0; index < job_.planes().size(); ++index) {
      const Plane& plane = job_.planes()[index];
      if (plane.image == kUnused || plane.format == Format::S8_UINT) continue;
      const Surface surface = images_.of_plane(plane);
      if (surface.image->use.is_transient() && surface.image->spec.poison == Poison::none) continue;
      const Image& pattern = job_.poison_pattern(index);
      pattern.empty() ? fill_with_poison_value(encoder, surface)
                      : upload(encoder, surface, pattern);
    }
    for (const Pass* pass : plan_.passes()) {
      std::set<int> copied;
      for (const Scope& scope : job_.scopes_of(*pass))
        copied.insert(scope.copies.begin(), scope.copies.end());
      for (const int view : copied) {
        if (!plan_.views[view].is_stencil)
          fill_with_poison_value(encoder, images_.stand_in_for(view));
      }
    }
  });
}

void DeviceFrame::record_operations(Encoder& encoder) {
  const auto between_views = [&](const ViewTransfer& transfer, auto command, auto... more) {
    encoder.labelled(transfer.name, [&] {
      command(encoder, images_.of_view(transfer.from), images_.of_view(transfer.to), more...);
    });
  };
  for (const Operation& operation : plan_.operations) {
    match(
        operation,
        [&](const Pass& pass) {
          if (&operation != plan_.operations.data()) encoder.split(job_.recording().split);
          record(encoder, pass);
        },
        [&](const Copy& copy) { between_views(copy, copy_image); },
        [&](const Blit& blit) { between_views(blit, blit_nearest, blit.mirrored); },
        [&](const Resolve& resolve) { between_views(resolve, resolve_image); },
        [&](const Dispatch& dispatch) {
          encoder.labelled(dispatch.name, [&] { record(encoder, dispatch); });
        });
  }
}

void DeviceFrame::record(Encoder& encoder, const Dispatch& dispatch) {
  for (const Texture& each : dispatch.textures)
    encoder.transition(images_.of_view(each.view), kAsTexture);
  // An earlier dispatch may have written the same buffer.
  encoder.memory_barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);
  bind(encoder, descriptors_of(dispatch));
  encoder.dispatch(job_.pipeline_of(dispatch), dispatch, dispatch.groups);
}

void DeviceFrame::record(Encoder& encoder, const Pass& pass) {
  for (const Scope& scope : job_.scopes_of(pass)) {
    encoder.labelled("pass from " + scope.subpasses[0].step->name, [&] {
      prepare_textures(encoder, scope);
      path_.begin(encoder, images_, scope);
      encoder.set_viewport(plan_.size_of(pass), plan_.area_of(pass));
      for (size_t i = 0; i < scope.subpasses.size(); ++i) {
        path_.begin_subpass(encoder, scope, i);
        const Scope::Subpass& subpass = scope.subpasses[i];
        encoder.labelled(subpass.step->name, [&] { record_subpass(encoder, scope, subpass); });
      }
      path_.end(encoder);
    });
  }
}

void DeviceFrame::prepare_textures(Encoder& encoder, const Scope& scope) {
  for (const Scope::Subpass& subpass : scope.subpasses) {
    for (const Draw* draw : subpass.step->draws()) {
      for (const Texture& each : draw->textures)
        encoder.transition(images_.of_view(each.view), kAsTexture);
    }
  }
  if (path_.read() != Read::texture) return;
  for (const Attachment& each : scope.pass->attachments) {
    if (scope.is_copied(each.view)) {
      copy_image(encoder, images_.of_view(each.view), images_.stand_in_for(each.view));
      encoder.transition(images_.stand_in_for(each.view), kAsTexture);
    } else if (scope.reads(each.view) && !scope.attachment(each.view)) {
      encoder.transition(images_.of_view(each.view), kAsTexture);
    }
  }
}

DeviceFrame::Descriptors DeviceFrame::descriptors_of(const Invocation& invocation) {
  Descriptors descriptors{job_.pipeline_of(invocation)->layout, invocation.buffer};
  uint32_t index = invocation.program.interface().first_texture();
  for (const auto [view, filter] : invocation.textures) {
    descriptors.images.push_back(
        {index++, images_.of_view(view).view(0, plan_.format_of(view)), kAsTexture, filter});
  }
  return descriptors;
}

DeviceFrame::Descriptors DeviceFrame::descriptors_of(const Scope& scope, const Step& step,
                                                     const Draw& draw) {
  Descriptors descriptors = descriptors_of(draw);
  if (!draw.program.interface().reads_attachments() || path_.read() == Read::tile)
    return descriptors;
  const std::vector<int> inputs = plan_.views_read(*scope.pass, step);
  for (uint32_t index = 0; index < inputs.size(); ++index) {
    const int view = inputs[index];
    if (view == kUnused) continue;
    const Surface surface =
        scope.is_copied(view) ? images_.stand_in_for(view) : images_.of_view(view);
    const Format format = plan_.format_of(view);
    descriptors.images.push_back(
        {index, surface.view(one_aspect(format), format), path_.input_layout(scope, step, view)});
  }
  return descriptors;
}

void DeviceFrame::bind(Encoder& encoder, const Descriptors& descriptors) const {
  const HostSpan buffer = descriptors.buffer == kUnused ? HostSpan{} : buffers_[descriptors.buffer];
  encoder.bind_descriptors(*descriptors.layout, buffer, descriptors.images);
}

void DeviceFrame::record_subpass(Encoder& encoder, const Scope& scope,
                                 const Scope::Subpass& subpass) {
  const Step& step = *subpass.step;
  const KnownFalseAlarm alarm(path_.misleads_sync_validation(scope, step),
                              {"SYNC-HAZARD-READ-AFTER-WRITE", "SYNC-HAZARD-WRITE-AFTER-READ"});
  bool has_unordered_read = false;
  Descriptors bound;
  for (const Command& command : subpass.commands) {
    const bool reads_own_target = step.reads_own_target(command);
    if (&command != subpass.commands.data() && (has_unordered_read || reads_own_target)) {
      path_.order_feedback(encoder);
    }
    has_unordered_read = reads_own_target;
    match(
        command,
        [&](const Draw& draw) {
          if (Descriptors wanted = descriptors_of(scope, step, draw); wanted != bound) {
            bind(encoder, bound = std::move(wanted));
          }
          encoder.draw(job_.pipeline_of(draw), draw);
        },
        [&](const ClearRect& clear) { record_clear(encoder, scope, step, clear); });
  }
}

void DeviceFrame::record_clear(Encoder& encoder, const Scope& scope, const Step& step,
                               const ClearRect& clear) {
  const Format format = plan_.format_of(clear.view);
  const VkClearAttachment what{one_aspect(format),
                               is_color(format) ? path_.color_index(scope, step, clear.view) : 0,
                               clear_value(format, clear.value)};
  const VkClearRect where{to_vulkan(clear.area), 0, 1};
  encoder.record(&DeviceTable::CmdClearAttachments, 1, &what, 1, &where);
}

Capture DeviceFrame::run_and_read_back(PassCache& passes, const StripReader& reader,
                                       const std::function<void(Encoder&)>& work) {
  const std::vector<Plane>& planes = job_.planes();
  Readback readback(resources_, reader);
  for (int i = 0; i < std::ssize(planes); ++i) {
    if (planes[i].image == kUnused || plan_.images[planes[i].image].transient) continue;
    readback.add(i, images_.of_plane(planes[i]), planes[i].format, job_.reader(i));
  }
  readback.run(device_, passes, work);

  Capture capture{std::vector<Image>(planes.size())};
  for (size_t i = 0; i < planes.size(); ++i) {
    if (planes[i].buffer == kUnused || !is_written_[planes[i].buffer]) continue;
    resources_.downloads.invalidate(buffers_[planes[i].buffer]);
    Image& into = capture.planes[i] = Image(planes[i].format, planes[i].size);
    std::memcpy(into.bytes.data(), buffers_[planes[i].buffer].data, into.bytes.size());
  }
  images_.add_lazy_memory(capture);
  return capture;
}

}  // namespace tileproof::gpu
