#include "gpu/trace/trace.h"

#include "gpu/choose_device.h"
#include "gpu/renderer.h"
#include "gpu/trace/needs.h"

namespace tileproof::gpu {

Tracer::Tracer(const std::string& device) : device_(choose_device(list_devices(), device)) {}

Trace Tracer::trace_of(const Plan& plan, Path path, const Recording& recording,
                       Fetching fetching) const {
  const Instance instance(false);
  const Errand errand{instance, instance.devices().at(device_.index), plan, path, recording,
                      fetching};
  const Capabilities capabilities(instance.table(), errand.physical);
  Trace trace = notes_on(errand);
  trace.device = device_;
  trace.needs = needs_of(errand, capabilities, trace);
  for (uint32_t i = 0; i < capabilities.memory.memoryTypeCount; ++i)
    trace.memory_types.push_back(capabilities.memory.memoryTypes[i].propertyFlags);
  return trace;
}

}  // namespace tileproof::gpu
