#include "gpu/readback.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/errors.h"
#include "gpu/drawing.h"
#include "gpu/transfers.h"
#include "gpu/translate.h"
#include "plan/carrier.h"
#include "program/library.h"

namespace tileproof::gpu {
namespace {

// No format reads it as 0 or 1, and no frame leaves it everywhere.
constexpr int kPoisonByte = 0xcd;

// How the download program lays out one sample.
struct SampleWords {
  FormatInfo carriers;
  bool is_own_layout = true;  // The carriers are the format's own channels, in their places.

  bool is_plain;  // Each has a word with its value.

  SampleWords(Format format, bool plainly) : carriers(info(format)), is_plain(plainly) {
    if (is_plain) {
      const Numeric numeric = carriers.is_integer() ? Numeric::uint : Numeric::sfloat;
      for (int c = 0; c < carriers.channel_count; ++c) carriers.channels[c] = {numeric, 32 * c, 32};
      carriers.bytes = sizeof(Codes);
      is_own_layout = false;
      return;
    }
    for (int c = 0; c < carriers.channel_count; ++c)
      is_own_layout &= carrier_of(carriers.channels[c]).numeric == carriers.channels[c].numeric;
    int end = 0;
    for (int c = 0; !is_own_layout && c < carriers.channel_count; ++c) {
      Channel& channel = carriers.channels[c] = carrier_of(carriers.channels[c]);
      channel.offset = std::exchange(end, end + channel.bits);
    }
    carriers.bytes = is_own_layout ? std::max(carriers.bytes, 4) : (end + 31) / 32 * 4;
  }
};

uint32_t code_from_value(const Channel& channel, uint32_t word) {
  if (channel.bits == 32 || channel.numeric == Numeric::uint) return word & all_ones(channel.bits);
  return channel.encode(std::bit_cast<float>(word));
}

void convert(const SampleWords& from, const uint8_t* sample, const FormatInfo& to, uint8_t* texel) {
  Codes carried{};
  std::memcpy(carried.data(), sample, from.carriers.bytes);
  Codes own{};
  for (int c = 0; c < to.channel_count; ++c) {
    const auto& [numeric, offset, bits] = from.carriers.channels[c];
    const Channel& channel = to.channels[c];
    const uint32_t code = carried[offset / 32] >> (offset % 32) & all_ones(bits);
    const uint32_t own_code =
        from.is_plain ? code_from_value(channel, code) : code_from_carrier(channel, code);
    own[channel.offset / 32] |= own_code << (channel.offset % 32);
  }
  std::memcpy(texel, own.data(), to.bytes);
}

template <class Narrow>
void keep_low_bytes(const uint8_t* words, std::vector<uint8_t>& texels) {
  const size_t count = texels.size() / sizeof(Narrow);
  uint8_t* to = texels.data();
  for (size_t i = 0; i < count; ++i)
    std::memcpy(to + i * sizeof(Narrow), words + 4 * i, sizeof(Narrow));
}

void keep_low_24_bits(std::span<const uint8_t> words, uint8_t* to) {
  const auto mask = [&]<class Word>(size_t at, Word kept) {
    Word word{};
    std::memcpy(&word, &words[at], sizeof word);
    word &= kept;
    std::memcpy(to + at, &word, sizeof word);
  };
  for (size_t at = 0; at + 8 <= words.size(); at += 8) mask(at, uint64_t{0x00ffffff00ffffff});
  mask(words.size() - 4, uint32_t{0x00ffffff});
}

}  // namespace

Program sample_reader(Format format, int samples, bool is_plain) {
  const Scalar type = info(format).is_integer() ? Scalar::integer : Scalar::real;
  const auto fits = [&](const Interface& each) {
    return each.textures[0] == type && each.multisampled == (samples > 1);
  };
  return common_programs().find({is_plain ? "read_samples" : "download"}, fits).value();
}

void Readback::add(int plane, Surface surface, Format format, const Pipeline& pipeline,
                   bool is_plain) {
  const int samples = surface.image->spec.samples;
  const auto [width, height] = surface.size();
  const int texel_bytes =
      pipeline ? SampleWords(format, is_plain).carriers.bytes : info(format).bytes;
  const VkDeviceSize row_bytes = static_cast<VkDeviceSize>(width) * samples * texel_bytes;
  const auto units = static_cast<int>(kBlockBytes / (row_bytes * reader_.row_unit));
  const int most_rows = std::max(units, 1) * reader_.row_unit;
  for (int row = 0; row < height; row += most_rows) {
    const int rows = std::min(most_rows, height - row);
    strips_.push_back({plane, surface, format, pipeline, is_plain, row, rows, rows * row_bytes});
  }
}

void Readback::run(const Device& device, PassCache& passes, const Ways& ways,
                   const std::function<void(Encoder&)>& work) {
  std::deque<Recorded> batches;
  const auto add_batch = [&] {
    Recorded& batch = batches.emplace_back(device, resources_, passes,
                                           VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, ways);
    if (batches.size() == 1) {
      work(batch.encoder);
      resources_.uploads.flush();
    }
    batch.encoder.labelled("read back", [&] { record(batch.encoder); });
    batch.submission.end();
  };
  add_batch();
  turn_.take();
  try {
    for (batches[0].submission.start(); !batches.empty(); batches.pop_front()) {
      if (next_ < strips_.size()) add_batch();
      batches[0].submission.finish();
      batches.size() > 1 ? batches[1].submission.start() : turn_.give_back();
      deliver();
    }
  } catch (const DeviceLost&) {
    throw;
  } catch (...) {
    if (turn_.is_held()) batches[0].submission.abandon();
    throw;
  }
}

void Readback::record(Encoder& encoder) {
  std::swap(windows_[0], windows_[1]);
  HostSpan& window = windows_[0];
  const std::span<Strip> left = std::span(strips_).subspan(next_);
  if (window.size == 0 && !left.empty()) {
    VkDeviceSize total = 0;
    for (const Strip& strip : left) total += HostArena::aligned(strip.bytes);
    const VkDeviceSize largest = std::ranges::max(left, {}, &Strip::bytes).bytes;
    window = resources_.downloads.take(std::max(largest, std::min(total, kBlockBytes)));
  }
  size_t count = 0;
  for (VkDeviceSize used = 0; count < left.size() && used + left[count].bytes <= window.size;
       ++count) {
    Strip& strip = left[count];
    strip.span = {window.buffer, window.offset + used, strip.bytes, window.data + used,
                  window.memory};
    used += HostArena::aligned(strip.bytes);
    poison(encoder, strip.span);
    strip.pipeline ? record_dispatch(encoder, strip) : record_copy(encoder, strip);
  }
  next_ += count;
  waiting_.emplace_back(left.first(count));
  encoder.barrier({VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                   VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT,
                   VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
}

// The last frame or strip left the right answer here, and the device may not replace it. It fills a
// large span itself, and the host only enough of that to show a submission that never ran.
void Readback::poison(Encoder& encoder, const HostSpan& span) const {
  constexpr VkDeviceSize kMostByHost = 256 << 10;
  constexpr VkDeviceSize kMarkStride = 4 << 10;
  constexpr VkDeviceSize kMarkBytes = 64;
  const bool is_large = span.size > kMostByHost;
  for (VkDeviceSize at = 0; at < span.size; at += is_large ? kMarkStride : span.size)
    std::memset(span.data + at, kPoisonByte,
                is_large ? std::min(kMarkBytes, span.size - at) : span.size);
  resources_.downloads.flush(span);
  if (!is_large) return;
  encoder.record(&DeviceTable::CmdFillBuffer, span.buffer, span.offset,
                 HostArena::aligned(span.size), 0x01010101U * kPoisonByte);
  encoder.barrier({VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                   VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                   VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT});
}

void Readback::record_copy(Encoder& encoder, const Strip& strip) {
  if (strip.first_row == 0)
    encoder.transition(strip.surface,
                       as_transfer_source(encoder.ways(), VK_PIPELINE_STAGE_2_COPY_BIT));
  download(encoder, strip.surface, one_aspect(strip.format),
           {0, strip.first_row, strip.surface.size().width, strip.rows}, strip.span);
}

void Readback::record_dispatch(Encoder& encoder, const Strip& strip) {
  const int samples = strip.surface.image->spec.samples;
  const FormatInfo carriers = SampleWords(strip.format, strip.is_plain).carriers;
  std::vector<double> forms(4);
  std::vector<double> offsets(4);
  for (int c = 0; c < carriers.channel_count; ++c) {
    forms[c] = form_of(carriers.channels[c]);
    offsets[c] = carriers.channels[c].offset;
  }
  Invocation invocation{.program = sample_reader(strip.format, samples, strip.is_plain),
                        .constants = {{"forms", forms},
                                      {"offsets", offsets},
                                      {"words", {carriers.bytes / 4.0}},
                                      {"first_row", {static_cast<double>(strip.first_row)}},
                                      {"rows", {static_cast<double>(strip.rows)}}}};
  if (strip.is_plain) invocation.constants.clear();
  const Access reading =
      as_texture(encoder.ways(), strip.format, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
  if (strip.first_row == 0) encoder.transition(strip.surface, reading);
  const VkDescriptorImageInfo source{encoder.resources().sampler({}),
                                     strip.surface.view(one_aspect(strip.format)), reading.layout};
  bind_for_dispatch(encoder, strip.pipeline, invocation, {strip.span, {{0, source}}});
  encoder.record(&DeviceTable::CmdDispatch, groups_over(strip.surface.size().width),
                 groups_over(strip.rows), samples);
}

std::span<const uint8_t> Readback::texels_of(const Strip& strip) {
  const FormatInfo& format = info(strip.format);
  const std::span<const uint8_t> read(strip.span.data, strip.bytes);
  if (!strip.pipeline) {
    if (format.channels[0].bits != 24) return read;
    // The top byte of 24-bit depth is undefined.
    converted_.resize(read.size());
    keep_low_24_bits(read, converted_.data());
    return converted_;
  }
  const SampleWords words(strip.format, strip.is_plain);
  const size_t stride = words.carriers.bytes;
  if (words.is_own_layout && words.carriers.bytes == format.bytes) return read;
  converted_.resize(read.size() / stride * format.bytes);
  if (words.is_own_layout) {
    format.bytes == 1 ? keep_low_bytes<uint8_t>(read.data(), converted_)
                      : keep_low_bytes<uint16_t>(read.data(), converted_);
    return converted_;
  }
  for (size_t i = 0; i < read.size() / stride; ++i) {
    const uint8_t* sample = &read[i * stride];
    uint8_t* texel = &converted_[i * format.bytes];
    // Most samples of a pixel are alike, and converting is slow.
    if (i > 0 && std::memcmp(sample, sample - stride, stride) == 0) {
      std::memcpy(texel, texel - format.bytes, format.bytes);
    } else {
      convert(words, sample, format, texel);
    }
  }
  return converted_;
}

void Readback::deliver() {
  for (const Strip& strip : waiting_.front()) {
    resources_.downloads.invalidate(strip.span);
    if (Scribe* scribe = resources_.commands.device.scribe) {
      scribe->note_rows(strip.span.data,
                        {strip.plane, strip.first_row, strip.rows,
                         strip.pipeline ? SampleWords(strip.format, strip.is_plain).carriers
                                        : info(strip.format)});
    }
    if (reader_.take) reader_.take(strip.plane, strip.first_row, texels_of(strip));
  }
  waiting_.pop_front();
}

}  // namespace tileproof::gpu
