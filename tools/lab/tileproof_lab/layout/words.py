"""What the tables of a layout file share: words in any case, and shorthands."""

import difflib
from collections.abc import Callable, Collection, Mapping
from typing import Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict

_LIKE = 0.7  # Takes in a slip or two, and leaves out `float` for `flags`.


def suggestion(word: str, known: Collection[str]) -> str:
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=_LIKE)
    if close:
        return f"did you mean '{by_folded[close[0]]}'?"
    return f"choose from {', '.join(known)}" if known else "there are none"


def one_of(
    what: str,
    known: Collection[str],
    prefix: str = "",
    hints: Mapping[str, str] | None = None,
    suggest: Callable[[str, Collection[str]], str] = suggestion,
) -> AfterValidator:
    """`hints` has what to say of words that engines use, by those words with spaces between."""

    def choose(word: str) -> str:
        bare = word.casefold().removeprefix(prefix)
        for name in known:
            if name.casefold() == bare:
                return name
        fitting = (hint for words, hint in (hints or {}).items() if bare in words.split())
        raise ValueError(f"{word!r} is not {what}; {next(fitting, suggest(bare, known))}")

    return AfterValidator(choose)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def shorthand_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


OneOrMore = BeforeValidator(_listed)


STRICT = ConfigDict(extra="forbid", strict=True)
