#include "base/picture.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <memory>

#include "base/errors.h"
#include "base/text.h"

namespace tileproof {

std::vector<uint8_t> encode_png(const Picture& picture) {
  std::vector<uint8_t> png;
  const auto append = [](void* context, void* data, int size) {
    auto& bytes = *static_cast<std::vector<uint8_t>*>(context);
    bytes.insert(bytes.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + size);
  };
  if (!stbi_write_png_to_func(append, &png, picture.width, picture.height, 3, picture.rgb.data(),
                              picture.width * 3)) {
    throw std::bad_alloc();
  }
  return png;
}

Picture decode_png(std::span<const uint8_t> png) {
  Picture picture;
  const std::unique_ptr<uint8_t, void (*)(void*)> pixels(
      stbi_load_from_memory(png.data(), static_cast<int>(png.size()), &picture.width,
                            &picture.height, nullptr, 3),
      stbi_image_free);
  if (!pixels) throw BadInput(text("not a readable PNG image: {}", stbi_failure_reason()));
  picture.rgb.assign(pixels.get(), pixels.get() + picture.width * picture.height * 3);
  return picture;
}

}  // namespace tileproof
