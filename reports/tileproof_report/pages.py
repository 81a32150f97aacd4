"""Rendering the templates. HTML and Markdown each escape every value that they are given."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from tileproof_report import drivers, plots, text
from tileproof_report.case import PATHS
from tileproof_report.version import version

PATH_STATES = {
    "safe": "Safe",
    "conditional": "Needs a workaround",
    "unsafe": "Not safe",
    "partial": "Partly tested",
    "unsupported": "Not offered",
    "untested": "Not tested",
}

# With room for every field of each wrong function.
_LONGEST_VERDICT = 20_000

# What a page and its Markdown both say.
_NOTICES = {
    "ENGINE_SHADERS": "This small frame holds the engine's own shaders, because generated ones "
    "pass. Take care before sending it on, or the program exported from it.",
    "NO_FRAMES": "No frame was saved, as in results of format 1. Run the suite again with this "
    "release to have it explained.",
}


def script_json(value: object) -> Markup:
    """Without a "<", nothing in it can end its script element."""
    return Markup(to_json(value, inf_nan_mode="null").replace(b"<", b"\\u003c").decode())


def _amount(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.{digits}g}"


@cache
def _environment(is_html: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("tileproof_report"),
        autoescape=is_html,
        finalize=None if is_html else text.markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(
        amount=_amount,
        block=text.markdown_block,
        code=text.markdown_code,
        counted=text.counted,
        line=text.one_line,
        listed=text.listed,
        moment=text.moment,
        sentence_case=text.sentence_case,
        whole=lambda value: text.markdown(value, _LONGEST_VERDICT),
        device_title=drivers.device_title,
        driver_title=drivers.driver_title,
        gpu_ids=drivers.gpu_ids,
    )
    environment.globals.update(version=version(), PATHS=PATHS, PATH_STATES=PATH_STATES, plots=plots)
    environment.globals.update(_NOTICES)
    return environment


def render(template: str, **values: object) -> str:
    return _environment(template.endswith(".html")).get_template(template).render(values)
