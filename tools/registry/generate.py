"""Writes C++ lists of Vulkan's commands, results, formats and providers from the registry, vk.xml.

Each list is a macro that applies its argument to every row.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

LEVEL_OF_HANDLE = {
    "VkInstance": "INSTANCE",
    "VkPhysicalDevice": "INSTANCE",
    "VkDevice": "DEVICE",
    "VkQueue": "DEVICE",
    "VkCommandBuffer": "DEVICE",
}


def macro(comment: str, name: str, rows: Iterable[str]) -> str:
    lines = [f"#define TILEPROOF_{name}(X)", *(f"  X({row})" for row in rows)]
    return f"// {comment}\n" + " \\\n".join(lines) + "\n\n"


def is_for_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def core_header_owners(registry: Element) -> Iterator[Element]:
    """The versions and extensions that vulkan_core.h declares."""
    yield from filter(is_for_vulkan, registry.findall("feature"))
    for extension in registry.findall("extensions/extension"):
        if is_for_vulkan(extension, "supported") and not extension.get("platform"):
            yield extension


def core_header_parts(registry: Element) -> Iterator[Element]:
    for owner in core_header_owners(registry):
        yield from filter(is_for_vulkan, owner.findall("require"))


def commands(registry: Element) -> str:
    parts = list(core_header_parts(registry))
    declared = {each.get("name") for part in parts for each in part.findall("command")}
    levels: dict[str, str] = {}
    aliases = []
    for command in filter(is_for_vulkan, registry.findall("commands/command")):
        name = command.get("name", command.findtext("proto/name", ""))
        if name not in declared or name == "vkGetInstanceProcAddr":
            continue
        if original := command.get("alias"):
            aliases.append((original, name))
        else:
            levels[name] = LEVEL_OF_HANDLE.get(command.findtext("param/type", ""), "GLOBAL")
    # It is itself found through the instance.
    levels["vkGetDeviceProcAddr"] = "INSTANCE"
    text = ""
    for level in ("GLOBAL", "INSTANCE", "DEVICE"):
        names = [name for name in levels if levels[name] == level]
        text += macro("X(name without vk)", f"{level}_COMMANDS", (name[2:] for name in names))
        text += macro(
            "X(name, the name that an extension gave it)",
            f"{level}_ALIASES",
            (f"{original[2:]}, {alias[2:]}" for original, alias in aliases if original in names),
        )
    return text


def results(registry: Element) -> str:
    found = registry.findall("enums[@name='VkResult']/enum")
    for part in core_header_parts(registry):
        found += part.findall("enum[@extends='VkResult']")
    names = dict.fromkeys(each.attrib["name"] for each in found if not each.get("alias"))
    return macro("X(enumerator)", "RESULTS", names)


def format_row(entry: Element, value: str) -> str | None:
    components = entry.findall("component")
    if entry.get("compressed") or "E5" in entry.attrib["name"]:
        return None
    widths = [int(each.attrib["bits"]) for each in components]
    places = {}
    for i, component in enumerate(components):
        # A packed format lists its highest bits first, and any other its lowest byte.
        offset = sum(widths[i + 1 :] if entry.get("packed") else widths[:i])
        places[component.attrib["name"]] = (offset, widths[i])
    first = next(each for each in components if each.get("name") in ("R", "D", "S"))
    columns = [entry.attrib["name"].removeprefix("VK_FORMAT_"), value]
    columns += [first.attrib["numericFormat"], entry.attrib["blockSize"]]
    columns += [str(number) for name in "RGBA" for number in places.get(name, (0, 0))]
    columns += [str(places.get(name, (0, 0))[1]) for name in "DS"]
    return ", ".join(columns)


def formats(registry: Element) -> str:
    values = {
        each.attrib["name"]: each.attrib["value"]
        for each in registry.findall("enums[@name='VkFormat']/enum")
    }
    rows = (
        format_row(entry, values[entry.attrib["name"]])
        for entry in registry.findall("formats/format")
        if entry.attrib["name"] in values
    )
    return macro(
        "Vulkan 1.0's formats with one number in each component. X(name, VkFormat's value,\n"
        "// numeric format, bytes, offset and bits of R, G, B and A, bits of depth and of stencil)",
        "FORMATS",
        filter(None, rows),
    )


def provided(registry: Element, tag: str) -> Iterator[tuple[str, str]]:
    """Each command or type, with the columns of each version or extension that brings it."""
    for owner in core_header_owners(registry):
        if owner.get("type") == "device":
            provider = f'0, "{owner.get("name")}"'
        else:
            # An instance's extension asks nothing of the device.
            version = owner.attrib["number"] if owner.tag == "feature" else "1.0"
            provider = f'VK_API_VERSION_{version.replace(".", "_")}, ""'
        for part in filter(is_for_vulkan, owner.findall("require")):
            yield from ((each.attrib["name"], provider) for each in part.findall(tag))


def providers(registry: Element) -> str:
    structure_types = {}
    aliases = {}
    for each in registry.findall("types/type[@category='struct']"):
        if "VkPhysicalDeviceFeatures2" in each.get("structextends", "").split(","):
            structure_types[each.attrib["name"]] = each.findall("member")[0].attrib["values"]
        if original := each.get("alias"):
            aliases[each.attrib["name"]] = original
    features = [
        f"{original}, {structure_types[original]}, {provider}"
        for name, provider in provided(registry, "type")
        if (original := aliases.get(name, name)) in structure_types
    ]
    command_rows = [f"{name[2:]}, {provider}" for name, provider in provided(registry, "command")]
    return macro(
        "A row for each version or device extension that brings a command.\n"
        '// X(name without vk, version or 0, extension or "")',
        "COMMAND_PROVIDERS",
        dict.fromkeys(command_rows),
    ) + macro(
        'The same for feature structures. X(type, sType, version or 0, extension or "")',
        "FEATURE_PROVIDERS",
        dict.fromkeys(features),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    registry = ElementTree.parse(arguments.registry).getroot()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, body in [
        ("commands", commands(registry) + results(registry)),
        ("formats", formats(registry)),
        ("providers", providers(registry)),
    ]:
        text = f"// Generated from vk.xml.\n#pragma once\n\n{body}"
        header = arguments.out / f"{name}.h"
        if not header.is_file() or header.read_text(encoding="utf-8") != text:
            header.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
