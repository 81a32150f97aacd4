// Drivers that crash, hang or lose the device.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <random>

#include "intercept/intercept.h"
#include "pipeline.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool crash_if(bool trigger) {
  if (trigger) std::raise(SIGSEGV);
  return false;
}

[[noreturn]] void hang() {
  for (;;) pause();
}

bool offer_fault_details(Offer& offer) {
  offer.add(VK_EXT_DEVICE_FAULT_EXTENSION_NAME);
  return false;
}

bool enable_fault_details(VkBaseOutStructure& link) {
  if (auto* features = as<VkPhysicalDeviceFaultFeaturesEXT>(
          link, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT)) {
    features->deviceFault = VK_TRUE;
    features->deviceFaultVendorBinary = VK_FALSE;
  }
  return false;
}

VkResult get_fault_details(VkDevice, VkDeviceFaultCountsEXT* counts, VkDeviceFaultInfoEXT* out) {
  counts->vendorBinarySize = 0;
  if (out) std::snprintf(out->description, sizeof out->description, "Simulated tile memory fault");
  const VkResult addresses = enumerate<VkDeviceFaultAddressInfoEXT>(
      {{VK_DEVICE_FAULT_ADDRESS_TYPE_READ_INVALID_EXT, 0xDEAD0000, 0x1000}},
      &counts->addressInfoCount, out ? out->pAddressInfos : nullptr);
  const VkResult vendor = enumerate<VkDeviceFaultVendorInfoEXT>(
      {{"A draw read its own target", 0x58, 0x2A}}, &counts->vendorInfoCount,
      out ? out->pVendorInfos : nullptr);
  return addresses ? addresses : vendor;
}

bool hang_on_own_read(Submission& submission) {
  Recorder& recorded = submission.recorded;
  return set_if(recorded.totals.read_own_target, recorded.device.hung, true);
}

bool ignore_timeout(Device& device, uint64_t, VkResult&) {
  if (device.hung) hang();
  return false;
}

const Intercepts intercepts{{"vkGetDeviceFaultInfoEXT", get_fault_details, Origin::simulated}};

const Faults faults{
    {"crash_in_compile",
     fatal,
     "Creating a multisampled pipeline that reads an input attachment raises SIGSEGV.",
     {.pipeline =
          [](Pipeline& p) { return crash_if(p.multisampled() && !p.inputs_read().empty()); }}},

    {"rare_crash_in_compile",
     fatal,
     "Creating a multisampled pipeline raises SIGSEGV one time in four, at random.",
     {.pipeline =
          [](Pipeline& p) {
            return crash_if(p.multisampled() && std::random_device()() % 4 == 0);
          }}},

    {"crash_at_submit",
     fatal,
     "Submitting a multisampled draw that reads an input attachment raises SIGSEGV.",
     {.submit = [](Submission& s) { return crash_if(s.recorded.totals.read_multisampled_input); }}},

    {"crash_once",
     fatal,
     "The first submitted draw raises SIGSEGV; no later one does, in any process.",
     {.keeps_state = true,
      .submit =
          [](Submission& s) {
            if (s.recorded.totals.draws == 0 || marked()) return false;
            mark();
            return crash_if(true);
          }}},

    {"device_lost",
     fatal,
     "A draw that reads its own target loses the device, and VK_EXT_device_fault says why.",
     {.offer = offer_fault_details,
      .query = enable_fault_details,
      .submit =
          [](Submission& s) {
            return set_if(s.recorded.totals.read_own_target, s.recorded.device.lost, true);
          }}},

    {"device_stays_dead",
     fatal,
     "After the loss of `device_lost`, vkCreateDevice fails in every later process.",
     {.with = "device_lost",
      .keeps_state = true,
      .create_device =
          [](DeviceRequest& request) {
            return set_if(marked(), request.result, VK_ERROR_DEVICE_LOST);
          },
      .submit =
          [](Submission& s) {
            if (s.recorded.device.lost) mark();
            return s.recorded.device.lost;
          }}},

    {"wait_times_out",
     fatal,
     "A draw that reads its own target never ends, and waits return VK_TIMEOUT when they should.",
     {.submit = hang_on_own_read,
      .waited =
          [](Device& device, uint64_t timeout, VkResult& result) {
            if (!device.hung) return false;
            const timespec span{static_cast<time_t>(timeout / 1'000'000'000),
                                static_cast<long>(timeout % 1'000'000'000)};
            nanosleep(&span, nullptr);
            result = VK_TIMEOUT;
            return true;
          }}},

    {"hang_in_wait",
     fatal,
     "A draw that reads its own target never ends, and waits ignore their timeout.",
     {.submit = hang_on_own_read, .waited = ignore_timeout}},

    {"hang_always",
     fatal,
     "No draw ever ends, and waits ignore their timeout.",
     {.submit =
          [](Submission& s) {
            return set_if(s.recorded.totals.draws > 0, s.recorded.device.hung, true);
          },
      .waited = ignore_timeout}},

    {"hang_in_create_device",
     fatal,
     "vkCreateDevice never returns.",
     {.create_device = [](DeviceRequest&) -> bool { hang(); }}},
};

}  // namespace
}  // namespace tileproof::layer
