#include "plan/plan.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/visit.h"

namespace tileproof {
namespace {

int aspect_count(const ImageSpec& image) { return has_two_aspects(image.format) ? 2 : 1; }

int planes_before(const Plan& plan, size_t image) {
  int count = 0;
  for (const ImageSpec& each : std::span(plan.images).first(image)) {
    count += each.levels * each.layers * aspect_count(each);
  }
  return count;
}

template <class Wanted, class Commands>
std::vector<Wanted*> draws_among(Commands& commands) {
  std::vector<Wanted*> found;
  for (auto& each : commands)
    match(each, [&](Wanted& draw) { found.push_back(&draw); }, [](const ClearRect&) {});
  return found;
}

template <class Wanted, class Operations>
std::vector<Wanted*> passes_among(Operations& operations) {
  std::vector<Wanted*> found;
  for (auto& each : operations) {
    match(
        each, [&](Wanted& pass) { found.push_back(&pass); }, [](const ViewTransfer&) {},
        [](const Dispatch&) {});
  }
  return found;
}

}  // namespace

Size ImageSpec::size_of_level(int level) const {
  return {std::max(size.width >> level, 1), std::max(size.height >> level, 1)};
}

bool reads_attachments(const Command& command) {
  return match(
      command, [](const Draw& draw) { return draw.program.interface().reads_attachments(); },
      [](const ClearRect&) { return false; });
}

int Step::only_output() const {
  return std::ssize(outputs) - std::ranges::count(outputs, kUnused) == 1 ? outputs.back() : kUnused;
}

bool Step::writes(int view) const { return view != kUnused && std::ranges::count(outputs, view); }

bool Step::reads(int view) const { return view != kUnused && std::ranges::count(inputs, view); }

bool Step::reads_own_target(const Command& command) const {
  return reads_attachments(command) &&
         std::ranges::any_of(inputs, [&](int input) { return writes(input); });
}

bool Step::reads_own_target() const {
  return std::ranges::any_of(commands, [&](const Command& each) { return reads_own_target(each); });
}

std::vector<const Draw*> Step::draws() const { return draws_among<const Draw>(commands); }

std::vector<Draw*> Step::draws() { return draws_among<Draw>(commands); }

std::vector<int> Pass::view_indices() const {
  if (view_mask == 0) return {0};
  std::vector<int> indices;
  for (int index = 0; view_mask >> index; ++index) {
    if ((view_mask >> index) & 1) indices.push_back(index);
  }
  return indices;
}

const Attachment* Pass::attachment(int view) const {
  const auto found = std::ranges::find(attachments, view, &Attachment::view);
  return found == attachments.end() ? nullptr : &*found;
}

bool Pass::resolves_into(int view) const {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return std::ranges::count(step.resolves, view, &StepResolve::to) > 0;
  });
}

bool Pass::reorders(std::vector<int> views) const {
  std::erase(views, kUnused);
  return !std::ranges::is_sorted(views, {}, [&](int view) { return attachment(view); });
}

size_t Pass::draw_count() const {
  size_t count = 0;
  for (const Step& step : steps) count += step.draws().size();
  return count;
}

bool Pass::changes_depth_direction() const {
  std::set<int> directions;
  for (const Step& step : steps) {
    for (const Draw* draw : step.draws()) {
      if (draw->depth.write) directions.insert(direction_of(draw->depth));
    }
  }
  return directions.contains(-1) && directions.contains(1);
}

void Plan::leave_uncommitted() {
  for (ImageSpec& image : images) {
    if (image.transient) image.poison = Poison::none;
  }
}

int Plan::add_image(ImageSpec image) {
  const auto first_view = static_cast<int>(views.size());
  const auto index = static_cast<int>(images.size());
  image.name = unused_name(image.name);
  views.push_back(
      {.name = image.name, .image = index, .is_stencil = image.format == Format::S8_UINT});
  if (has_two_aspects(image.format)) {
    views.push_back(
        {.name = unused_name(image.name == "depth" ? "stencil" : image.name + " stencil"),
         .image = index,
         .is_stencil = true});
  }
  images.push_back(std::move(image));
  return first_view;
}

int Plan::add_view(int view, int level, int layer) {
  const auto first_view = static_cast<int>(views.size());
  for (int aspect = 0; aspect < aspect_count(image_of(view)); ++aspect) {
    View other = views[view + aspect];
    other.name = unused_name(text("{} level {} layer {}", other.name, level, layer));
    other.level = level;
    other.layer = layer;
    views.push_back(std::move(other));
  }
  return first_view;
}

std::string Plan::unused_name(const std::string& wanted) const {
  const std::vector<std::string> steps_named = step_names();
  std::string name = wanted;
  for (int number = 2;
       std::ranges::count(views, name, &View::name) ||
       std::ranges::count(images, name, &ImageSpec::name) || std::ranges::count(steps_named, name);
       ++number) {
    name = text("{} {}", wanted, number);
  }
  return name;
}

Format Plan::format_of(int view) const {
  if (views[view].is_stencil) return Format::S8_UINT;
  return views[view].format.value_or(image_of(view).format);
}

std::vector<Plane> Plan::planes() const {
  std::vector<Plane> all;
  for (int index = 0; index < std::ssize(images); ++index) {
    const ImageSpec& image = images[index];
    for (int level = 0; level < image.levels; ++level) {
      for (int layer = 0; layer < image.layers; ++layer) {
        all.push_back(
            {image.format, image.size_of_level(level), image.samples, index, level, layer});
        if (has_two_aspects(image.format))
          all.emplace_back(Plane(all.back())).format = Format::S8_UINT;
      }
    }
  }
  for (int index = 0; index < std::ssize(buffers); ++index) {
    const Size size{static_cast<int>(buffers[index].entries->size()), 1};
    all.push_back({.format = buffers[index].format, .size = size, .buffer = index});
  }
  return all;
}

int Plan::plane_of(int view, int layers_beyond) const {
  const View& seen = views[view];
  const ImageSpec& image = images[seen.image];
  return planes_before(*this, seen.image) +
         (seen.level * image.layers + seen.layer + layers_beyond) * aspect_count(image) +
         (seen.is_stencil && has_two_aspects(image.format));
}

std::vector<int> Plan::planes_of(const Texture& texture) const {
  constexpr int kFaces = 6;
  const View& first = views[texture.view];
  const ImageSpec& image = images[first.image];
  const bool has_levels = texture.kind == TextureKind::mipmapped;
  const int count = has_levels                           ? image.levels - first.level
                    : texture.kind == TextureKind::array ? image.layers - first.layer
                    : texture.kind == TextureKind::cube  ? kFaces
                                                         : 1;
  std::vector<int> all(count);
  for (int i = 0; i < count; ++i)
    all[i] = plane_of(texture.view, has_levels ? i * image.layers : i);
  return all;
}

std::vector<int> Plan::textures_of(const Invocation& invocation) const {
  std::vector<int> all;
  for (const Texture& each : invocation.textures)
    std::ranges::copy(planes_of(each), std::back_inserter(all));
  return all;
}

std::vector<int> Plan::planes_of(const Pass& pass) const {
  std::vector<int> all;
  for (const int index : pass.view_indices()) {
    for (const Attachment& each : pass.attachments) all.push_back(plane_of(each.view, index));
    for (const Step& step : pass.steps) {
      for (const StepResolve& resolve : step.resolves) {
        all.push_back(plane_of(resolve.to, index));
        if (has_two_aspects(format_of(resolve.to))) all.push_back(all.back() + 1);
      }
    }
  }
  return all;
}

int Plan::plane_of_buffer(int buffer) const { return planes_before(*this, images.size()) + buffer; }

std::string Plan::name_of_plane(int plane) const {
  for (int view = 0; view < std::ssize(views); ++view) {
    if (plane_of(view) == plane) return views[view].name;
  }
  const Plane unseen = planes()[plane];
  if (unseen.buffer != kUnused) return buffers[unseen.buffer].name;
  return text("{}{} level {} layer {}", images[unseen.image].name,
              unseen.format == Format::S8_UINT ? " stencil" : "", unseen.level, unseen.layer);
}

std::vector<int> Plan::colours_of(const Pass& pass) const {
  std::vector<int> colours;
  for (const Attachment& attachment : pass.attachments) {
    if (is_color(format_of(attachment.view))) colours.push_back(attachment.view);
  }
  return colours;
}

int Plan::depth_of(const Pass& pass) const {
  for (const Attachment& attachment : pass.attachments) {
    if (is_depth(format_of(attachment.view))) return attachment.view;
  }
  return kUnused;
}

int Plan::stencil_of(const Pass& pass) const {
  for (const Attachment& attachment : pass.attachments) {
    if (views[attachment.view].is_stencil) return attachment.view;
  }
  return kUnused;
}

int Plan::depth_or_stencil_of(const Pass& pass) const {
  const int depth = depth_of(pass);
  return depth == kUnused ? stencil_of(pass) : depth;
}

int Plan::samples_of(const Pass& pass, const Step& step) const {
  return pass.on_chip_samples.value_or(
      image_of(step.outputs.empty() ? depth_or_stencil_of(pass) : step.outputs.back()).samples);
}

bool Plan::attaches(const Step& step, int view) const {
  return is_color(format_of(view)) ? step.writes(view) : step.has_depth;
}

bool Plan::reads(const Step& step, int view) const {
  return is_depth(format_of(view)) ? step.reads_depth : step.reads(view);
}

bool Plan::may_write(const Step& step, const Command& command, int view) const {
  return match(
      command,
      [&](const Draw& draw) {
        if (views[view].is_stencil) return draw.writes_stencil();
        if (is_depth(format_of(view))) return draw.depth.write;
        const size_t location = std::ranges::find(step.outputs, view) - step.outputs.begin();
        return step.writes(view) && draw.target(location).mask != 0;
      },
      [&](const ClearRect& clear) { return clear.view == view; });
}

Region Plan::region_of(const ViewTransfer& transfer, const std::optional<Region>& region) const {
  return region.value_or(Region{whole(size_of(transfer.from)), whole(size_of(transfer.to))});
}

std::vector<int> Plan::views_read(const Pass& pass, const Step& step) const {
  std::vector<int> read = step.inputs;
  if (step.reads_depth) read.push_back(depth_of(pass));
  return read;
}

// A step that reads depth attaches the whole image, stencil and all.
bool Plan::uses(const Step& step, int view) const {
  return attaches(step, view) || (is_color(format_of(view)) ? step.reads(view) : step.reads_depth);
}

bool Plan::uses(const Pass& pass, int view) const {
  return std::ranges::any_of(pass.steps, [&](const Step& step) { return uses(step, view); });
}

std::vector<const Pass*> Plan::passes() const { return passes_among<const Pass>(operations); }

std::vector<Pass*> Plan::passes() { return passes_among<Pass>(operations); }

std::vector<const Step*> Plan::steps() const {
  std::vector<const Step*> all;
  for (const Pass* pass : passes()) {
    for (const Step& step : pass->steps) all.push_back(&step);
  }
  return all;
}

std::vector<const Invocation*> Plan::invocations() const {
  std::vector<const Invocation*> all;
  for (const Operation& operation : operations) {
    match(
        operation,
        [&](const Pass& pass) {
          for (const Step& step : pass.steps) std::ranges::copy(step.draws(), back_inserter(all));
        },
        [](const ViewTransfer&) {}, [&](const Dispatch& dispatch) { all.push_back(&dispatch); });
  }
  return all;
}

std::vector<std::string> Plan::step_names() const {
  std::vector<std::string> names;
  for (const Operation& operation : operations) {
    match(
        operation,
        [&](const Pass& pass) {
          for (const Step& step : pass.steps) names.push_back(step.name);
        },
        [&](const ViewTransfer& transfer) { names.push_back(transfer.name); },
        [&](const Dispatch& dispatch) { names.push_back(dispatch.name); });
  }
  return names;
}

ResolveMode usual_resolve_mode(Format format) {
  const bool averages = is_color(format) && !info(format).is_integer();
  return averages ? ResolveMode::average : ResolveMode::sample_zero;
}

}  // namespace tileproof
