"""Traits that a case implies and does not state, so that one bug has one cause in all tests."""

from tileproof_report.results import Case

# The `options` of a generated frame, in the words of the other cases. See cases/generator.cpp.
_TRAIT_OF_OPTION = {
    f"{option}={index}": (trait, value)
    for option, trait, values in (
        ("format", "format", ("rgba8", "srgb", "rgba8_uint", "rgb10a2", "rgba16f", "r8")),
        ("samples", "samples", ("1x", "4x")),
        ("effect", "obstacle", ("", "", "", "depth_output")),
        ("write", "write_mask", ("", "yes")),
        ("load", "load", ("clear", "load", "dont_care")),
        ("area", "render_area", ("", "yes")),
        ("resolve", "resolve", ("", "in_pass", "command")),
    )
    for index, value in enumerate(values)
    if value
}


def add_implied_traits(case: Case) -> None:
    traits = case.traits
    if "options" in case.metrics:
        traits.update(filter(None, map(_TRAIT_OF_OPTION.get, case.texts("options"))))
    # A case that crashed has only the traits of its name.
    if traits.get("samples", "1x") != "1x":
        traits["msaa"] = "yes"
    if "area" in traits:
        traits["render_area"] = "yes"
    if traits.get("decal") == "write_mask" or case.name.startswith("Decal.write_masks/"):
        traits["write_mask"] = "yes"
