#include "gpu/device_frame.h"

#include <cstring>

#include "base/visit.h"
#include "gpu/blit_by_dispatch.h"
#include "gpu/drawing.h"
#include "gpu/pass_recorder.h"
#include "gpu/poison.h"
#include "gpu/readback.h"
#include "gpu/secondaries.h"
#include "gpu/transfers.h"
#include "gpu/translate.h"

namespace tileproof::gpu {

constexpr VkAccessFlags kShaderAccesses = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;

DeviceFrame::DeviceFrame(const Device& device, FrameResources& resources, const FrameJob& job)
    : device_(device),
      resources_(resources),
      job_(job),
      plan_(job.plan()),
      own_images_(std::make_unique<FrameImages>(device, resources.images, plan_, job.path().read(),
                                                job.ways())),
      images_(*own_images_),
      supplies_(resources.uploads, job),
      queries_(device, resources.downloads, plan_) {
  add_buffers();
}

DeviceFrame::DeviceFrame(const FrameJob& job, const DeviceFrame& other)
    : device_(other.device_),
      resources_(other.resources_),
      job_(job),
      plan_(job.plan()),
      images_(other.images_),
      supplies_(resources_.uploads, job),
      queries_(device_, resources_.downloads, plan_) {
  add_buffers();
}

void DeviceFrame::add_buffers() {
  for (int i = 0; i < std::ssize(plan_.buffers); ++i) {
    const std::vector<Codes>& entries = *plan_.buffers[i].entries;
    buffers_.push_back(job_.is_written(i) ? resources_.downloads.copy_of(
                                                entries.data(), entries.size() * sizeof(Codes))
                                          : supplies_.read_buffer(i));
  }
  resources_.downloads.flush();
}

void DeviceFrame::record_poison(Encoder& encoder) {
  encoder.labelled("poison", [&] { poison_images(encoder, job_, images_); });
}

void DeviceFrame::record_fresh_start(Encoder& encoder) {
  encoder.full_barrier();
  images_.forget_accesses();
  record_poison(encoder);
  for (int i = 0; i < std::ssize(buffers_); ++i) {
    if (!job_.is_written(i)) continue;
    copy_buffer(encoder,
                resources_.uploads.copy_of(plan_.buffers[i].entries->data(), buffers_[i].size),
                buffers_[i]);
    encoder.barrier({VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, kShaderAccesses});
  }
}

void DeviceFrame::record_operations(Encoder& encoder) {
  supplies_.record_uploads(encoder);
  queries_.record_reset(encoder);
  const auto outside_passes = [&](const auto& operation) {
    const auto work = [&](Encoder& own) {
      own.labelled(operation.name, [&] { record(own, operation); });
    };
    if (!job_.ways().has_secondaries()) return work(encoder);
    execute(encoder, record_secondaries(encoder, {{.record = work}}));
  };
  for (const Operation& operation : plan_.operations) {
    match(
        operation,
        [&](const Pass& pass) {
          if (&operation != plan_.operations.data()) encoder.split(job_.recording().split);
          for (const Scope& scope : job_.scopes_of(pass))
            PassRecorder(*this, scope).record(encoder);
          for (const Attachment& each : pass.attachments)
            encoder.signal_written(images_.of_view(each.view, pass.view_mask));
        },
        [&](const Copy& copy) { outside_passes(copy); },
        [&](const Blit& blit) { outside_passes(blit); },
        [&](const Resolve& resolve) { outside_passes(resolve); },
        [&](const Dispatch& dispatch) { outside_passes(dispatch); });
  }
  queries_.record_copies(encoder);
  if (!job_.draws_store()) return;
  encoder.barrier({VK_PIPELINE_STAGE_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
                   VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT});
}

std::pair<Surface, Surface> DeviceFrame::ends_of(const ViewTransfer& transfer) {
  std::pair ends{images_.of_view(transfer.from), images_.of_view(transfer.to)};
  ends.first.layer_count = ends.second.layer_count = transfer.layers;
  return ends;
}

void DeviceFrame::record(Encoder& encoder, const Copy& copy) {
  const auto [from, to] = ends_of(copy);
  copy_image(encoder, from, to, plan_.region_of(copy, copy.region),
             one_aspect(plan_.format_of(copy.from)));
}

void DeviceFrame::record(Encoder& encoder, const Blit& blit) {
  const auto [from, to] = ends_of(blit);
  if (blit.by_dispatch) return blit_by_dispatch(encoder, job_.pipeline_of(blit), from, to);
  blit_image(encoder, from, to, plan_.region_of(blit, blit.region), blit);
}

void DeviceFrame::record(Encoder& encoder, const Resolve& resolve) {
  const auto [from, to] = ends_of(resolve);
  resolve_image(encoder, from, to, plan_.region_of(resolve, resolve.region));
}

void DeviceFrame::record(Encoder& encoder, const Dispatch& dispatch) {
  constexpr Barrier kAfterDispatch{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                                   VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, kShaderAccesses};
  prepare_textures(encoder, dispatch, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
  // An earlier dispatch may have written the same buffer.
  encoder.barrier(kAfterDispatch);
  Arguments arguments = arguments_of(dispatch);
  if (dispatch.target != kUnused) {
    const Surface target = images_.of_view(dispatch.target);
    encoder.transition(target, kAsStorageImage);
    arguments.images[dispatch.program.interface().storage_image_number()] = {
        VK_NULL_HANDLE, target.view(), kAsStorageImage.layout};
  }
  bind_for_dispatch(encoder, job_.of(dispatch).pipeline, dispatch, arguments);
  const KnownFalseAlarm descriptors = minding_lost_descriptors(job_.ways());
  const auto [across, down, deep] = dispatch.groups;
  if (job_.recording().dispatches_in_parts) {
    const uint32_t left = across / 2;
    const uint32_t top = down / 2;
    encoder.record(&DeviceTable::CmdDispatchBase, 0, 0, 0, left, down, deep);
    for (const auto& [first_row, rows] : {std::pair{0U, top}, std::pair{top, down - top}}) {
      encoder.barrier(kAfterDispatch);
      encoder.record(&DeviceTable::CmdDispatchBase, left, first_row, 0, across - left, rows, deep);
    }
  } else if (job_.ways().is_indirect()) {
    const HostSpan groups = supplies_.groups_of(dispatch);
    encoder.record(&DeviceTable::CmdDispatchIndirect, groups.buffer, groups.offset);
  } else {
    encoder.record(&DeviceTable::CmdDispatch, across, down, deep);
  }
}

void DeviceFrame::prepare_textures(Encoder& encoder, const Invocation& invocation,
                                   VkPipelineStageFlags stage) {
  for (const Texture& each : invocation.textures) {
    encoder.transition(images_.of_texture(each),
                       as_texture(job_.ways(), plan_.format_of(each.view), stage));
  }
}

Arguments DeviceFrame::arguments_of(const Invocation& invocation) {
  Arguments arguments{.all_constants = supplies_.constants()};
  if (invocation.buffer != kUnused) arguments.buffer = buffers_[invocation.buffer];
  if (arguments.all_constants.size > 0)
    arguments.constants_offset = supplies_.offset_of(invocation);
  uint32_t index = invocation.program.interface().first_texture();
  for (const Texture& each : invocation.textures) {
    const Format format = plan_.format_of(each.view);
    arguments.images[index++] = {resources_.sampler(each),
                                 images_.of_texture(each).view(one_aspect(format), format),
                                 as_texture(job_.ways(), format, 0).layout};
  }
  return arguments;
}

Capture DeviceFrame::run_and_read_back(PassCache& passes, Turn& turn, const StripReader& reader,
                                       const std::function<void(Encoder&)>& work) {
  const std::vector<Plane>& planes = job_.planes();
  Readback readback(resources_, turn, reader);
  for (int i = 0; i < std::ssize(planes); ++i) {
    if (!job_.is_fetched(i)) continue;
    readback.add(i, images_.of_plane(planes[i]), planes[i].format, job_.reader(i),
                 job_.is_fetched_plainly(i));
  }
  // Reading a query may be what reports the loss of the device.
  if (!plan_.queries.empty()) turn.take();
  readback.run(device_, passes, job_.ways(), work);

  Capture capture{.planes = std::vector<Image>(planes.size()), .queries = queries_.counts()};
  for (size_t i = 0; i < planes.size(); ++i) {
    if (planes[i].buffer == kUnused || !job_.is_written(planes[i].buffer)) continue;
    resources_.downloads.invalidate(buffers_[planes[i].buffer]);
    if (device_.scribe) {
      device_.scribe->note_rows(
          buffers_[planes[i].buffer].data,
          {static_cast<int>(i), 0, planes[i].size.height, info(planes[i].format)});
    }
    Image& into = capture.planes[i] = Image(planes[i].format, planes[i].size);
    std::memcpy(into.bytes.data(), buffers_[planes[i].buffer].data, into.bytes.size());
  }
  images_.add_lazy_memory(capture);
  return capture;
}

}  // namespace tileproof::gpu
