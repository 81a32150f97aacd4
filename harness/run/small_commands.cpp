#include <cstdio>

#include "base/archive.h"
#include "base/text.h"
#include "run/child.h"
#include "run/commands.h"
#include "run/console.h"
#include "run/device_text.h"
#include "run/evidence.h"
#include "run/json_text.h"
#include "run/selection.h"

namespace tileproof {

Exit devices_command(bool as_json, double timeout) {
  const std::string json = ask_child([] { return devices_to_json(list_devices()); }, timeout,
                                     "while listing its devices");
  if (as_json) {
    std::puts(json.c_str());
    return Exit::nothing_failing;
  }
  for (const DeviceInfo& device : devices_from_json(json)) {
    print_line(text("{}: {}", device.index, device_title(device)));
    print_line("   type:   " + device.type);
    print_line("   paths:  " + joined(device.paths));
    if (!device.layers.empty()) print_line("   layers: " + joined(device.layers));
    if (!device.simulation.empty()) print_line("   SIMULATED: " + device.simulation);
  }
  return Exit::nothing_failing;
}

Exit list_command(const Selection& selection) {
  const Suite suite(source_of(selection));
  for (const size_t index : select_cases(suite, selection)) print_line(suite.cases()[index].name);
  return Exit::nothing_failing;
}

Exit frames_command(const Selection& selection, const std::string& folder) {
  const Suite suite(source_of(selection));
  const std::vector<size_t> chosen = select_cases(suite, selection);
  make_folder(folder);
  write_file(folder + "/frame.schema.json", frame_file_schema());
  const DeviceInfo any_device;
  for (const size_t index : chosen) {
    const std::string stem = text("{}/{}", folder, file_name_of(suite.cases()[index].name));
    const size_t count = suite.frame_count(index, any_device);
    for (size_t frame = 0; frame < count; ++frame) {
      const std::string path = count == 1 ? stem + ".json" : text("{}.{}.json", stem, frame + 1);
      write_file(path, suite.frame_file(index, frame, any_device));
      print_line(path);
    }
  }
  return Exit::nothing_failing;
}

Exit commands_command(const Selection& selection, double timeout) {
  const Suite suite(source_of(selection));
  const std::vector<size_t> chosen = select_cases(suite, selection);
  const auto judge_all = [&] {
    Session session(selection.device.value_or(""), false);
    for (const size_t index : chosen) session.run(suite, index);
    return to_json(session.core_commands());
  };
  const auto commands = from_json<std::map<std::string, bool>>(ask_child(
      judge_all, timeout * static_cast<double>(chosen.size()), "while running the cases"));
  std::vector<std::string> missing;
  for (const auto& [name, is_recorded] : commands) {
    if (!is_recorded) missing.push_back(name);
  }
  print_line(text("Recorded: {} of {} core commands, in {} cases", commands.size() - missing.size(),
                  commands.size(), with_commas(chosen.size())));
  for (const std::string& name : missing) print_line("Missing:  " + name);
  return Exit::nothing_failing;
}

Exit golden_command(const std::string& folder) {
  make_folder(folder);
  for (const auto& [name, picture] : render_goldens()) {
    const std::string path = text("{}/{}.png", folder, name);
    write_png(path, picture);
    print_line(path);
  }
  return Exit::nothing_failing;
}

}  // namespace tileproof
