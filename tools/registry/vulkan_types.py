"""Writes Vulkan's commands and types as a table, by which the runner reads the calls that it makes.

A line begins with its kind. Those of members and enumerators follow the line of their owner.

  sint, uint, real, handle, opaque        NAME BYTES
  enumeration, flags                      NAME BYTES
  enumerator                              NAME VALUE PROVIDERS
  structure, choice                       NAME STYPE PROVIDERS
  command                                 NAME RESULT PROVIDERS
  member                                  NAME TYPE in|out|- LENGTH ELEMENTS
  spirv                                   NAME - PROVIDERS
  extension                               NAME - DEPENDENCIES

BYTES is 0 for the size of a pointer. A provider is a version such as 1.2 or an extension, then a
colon and the name that it uses. What Vulkan 1.1 has needs none.

The file has the size of that text in four bytes, and then the text in zlib's format.
"""

import argparse
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from generate import core_header_owners, is_for_vulkan

NUMBERS = {
    "sint": {"char": 1, "int": 4, "int32_t": 4, "int64_t": 8},
    "uint": {"void": 1, "uint8_t": 1, "uint16_t": 2, "uint32_t": 4, "uint64_t": 8, "size_t": 0}
    | {"VkBool32": 4, "VkSampleMask": 4, "VkDeviceSize": 8, "VkDeviceAddress": 8},
    "real": {"float": 4},
}


def provider_of(owner: Element) -> str | None:
    """Empty where nothing is asked of the device, and None for what the runner has no use for."""
    name = owner.attrib["name"]
    if owner.tag == "feature":
        return "" if owner.attrib["number"] <= "1.1" else owner.attrib["number"]
    if not re.match("VK_(KHR|EXT|ARM)_(?!video)", name):
        return None
    return "" if owner.get("type") == "instance" else name


def value_of(enumerator: Element, extension: str) -> int:
    if "offset" in enumerator.attrib:
        block = int(enumerator.get("extnumber", extension)) - 1
        value = 1_000_000_000 + 1000 * block + int(enumerator.attrib["offset"])
        return -value if enumerator.get("dir") else value
    if "bitpos" in enumerator.attrib:
        return 1 << int(enumerator.attrib["bitpos"])
    return int(enumerator.attrib["value"], 0)


class Table:
    def __init__(self, registry: Element) -> None:
        self.registry = registry
        self.owners = [
            each for each in core_header_owners(registry) if provider_of(each) is not None
        ]
        self.originals = {
            each.attrib["name"]: each.attrib["alias"]
            for tag in ("type", "enum", "command")
            for each in registry.findall(f".//{tag}[@alias][@name]")
        }
        self.constants = {
            each.attrib["name"]: each.get("value", "")
            for each in registry.findall("enums[@name='API Constants']/enum")
        }
        self.enumerators: dict[str, dict[str, int]] = defaultdict(dict)
        for group in registry.findall("enums[@type]"):
            for each in group.findall("enum"):
                if group.get("type") != "constants" and not each.get("alias"):
                    self.enumerators[group.attrib["name"]][each.attrib["name"]] = value_of(each, "")
        self.providers: dict[str, dict[str, str]] = defaultdict(dict)
        for owner in self.owners:
            for part in filter(is_for_vulkan, owner.findall("require")):
                for each in filter(is_for_vulkan, part.findall("*[@name]")):
                    self.add_provided(owner, each)

    def original(self, name: str) -> str:
        return self.original(self.originals[name]) if name in self.originals else name

    def add_provided(self, owner: Element, item: Element) -> None:
        name = item.attrib["name"]
        self.providers[self.original(name)].setdefault(provider_of(owner) or "", name)
        if item.tag == "enum" and item.get("extends") and not item.get("alias"):
            self.enumerators[item.attrib["extends"]][name] = value_of(item, owner.get("number", ""))

    def providers_of(self, name: str) -> list[str]:
        found = self.providers.get(name, {})
        return [] if "" in found else [f"{provider}:{word}" for provider, word in found.items()]

    def members(self, owner: Element, tag: str) -> Iterator[list[object]]:
        for member in filter(is_for_vulkan, owner.findall(tag)):
            for comment in member.findall("comment"):
                member.remove(comment)
            words = "".join(member.itertext())
            sides = [int(self.constants.get(each, each)) for each in re.findall(r"\[(\w+)]", words)]
            is_pointer = "*" in words or (tag == "param" and bool(sides))
            yield [
                "member",
                member.findtext("name"),
                self.original(member.findtext("type", "")),
                "-" if not is_pointer else "in" if words.startswith("const") else "out",
                member.get("altlen", member.get("len", "-")).replace(" ", ""),
                math.prod(sides) if sides else 0,
            ]

    def values(self, group: str) -> Iterator[list[object]]:
        for name, value in self.enumerators[group].items():
            yield ["enumerator", name, value % 2**64, *self.providers_of(name)]

    def types(self) -> Iterator[list[object]]:
        for kind, sizes in NUMBERS.items():
            yield from ([kind, name, size] for name, size in sizes.items())
        wide = {each.get("name") for each in self.registry.findall("enums[@bitwidth='64']")}
        for entry in filter(is_for_vulkan, self.registry.findall("types/type")):
            name = entry.get("name") or entry.findtext(".//name") or ""
            category = None if entry.get("alias") else entry.get("category")
            if category == "handle":
                yield ["handle", name, 0 if entry.findtext("type") == "VK_DEFINE_HANDLE" else 8]
            elif category == "funcpointer":
                yield ["opaque", name, 0]
            elif category == "enum" and name not in wide:
                yield ["enumeration", name, 4]
                yield from self.values(name)
            elif category == "bitmask":
                yield ["flags", name, 8 if entry.findtext("type") == "VkFlags64" else 4]
                yield from self.values(
                    entry.attrib.get("requires") or entry.attrib.get("bitvalues") or ""
                )
            elif category in ("struct", "union") and name in self.providers:
                kind = "structure" if category == "struct" else "choice"
                yield [kind, name, entry[0].get("values", "-"), *self.providers_of(name)]
                yield from self.members(entry, "member")

    def commands(self) -> Iterator[list[object]]:
        for entry in filter(is_for_vulkan, self.registry.findall("commands/command[proto]")):
            name = entry.findtext("proto/name", "")
            if name in self.providers:
                yield ["command", name, entry.findtext("proto/type"), *self.providers_of(name)]
                yield from self.members(entry, "param")

    def extensions(self) -> Iterator[list[object]]:
        # Vulkan 1.1 has the rest, and each choice is between an extension and a version.
        wanted = {
            each.attrib["name"]: each.get("depends", "")
            for each in self.owners
            if each.get("type") == "device" and each.get("promotedto") != "VK_VERSION_1_1"
        }
        for name, depends in wanted.items():
            needed = [each for each in re.findall(r"\w+", depends) if each in wanted]
            yield ["extension", name, "-", *needed]
        for entry in self.registry.findall("spirvextensions/spirvextension"):
            found = [
                each.get("extension") or each.attrib["version"][-3:].replace("_", ".")
                for each in entry.findall("enable")
            ]
            providers = [] if "1.1" in found else [f"{each}:-" for each in found]
            yield ["spirv", entry.get("name"), "-", *providers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    table = Table(ElementTree.parse(arguments.registry).getroot())
    rows = [*table.types(), *table.commands(), *table.extensions()]
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    arguments.out.write_bytes(len(text).to_bytes(4, "little") + zlib.compress(text))


if __name__ == "__main__":
    main()
