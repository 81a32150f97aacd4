"""The true triggers of the layer's faults, and what is wrong with a cause that is held to one."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.programs import CHECKOUT

TRIGGERS = CHECKOUT / "tools/layer/triggers.toml"

Choice = frozenset[str]


@dataclass(frozen=True)
class Trigger:
    """An entry of triggers.toml, whose head explains the members."""

    needs: list[Choice]
    may: list[Choice]
    ops: list[Choice]
    spares: frozenset[str]
    strikes: str
    implies: Mapping[str, list[str]]

    @property
    def has_cause(self) -> bool:
        return self.strikes not in ("once", "at_opening")

    @property
    def traits(self) -> set[str]:
        """All that a right cause could name."""
        return self.with_implied(trait for choice in self.needs + self.may for trait in choice)

    def with_implied(self, traits: Iterable[str]) -> set[str]:
        closed = set(traits)
        while more := {each for trait in closed for each in self.implies.get(trait, [])} - closed:
            closed |= more
        return closed

    def missed(self, found: Iterable[str]) -> list[str]:
        return _unmet(self.needs, self.with_implied(found))

    def missed_ops(self, values: Iterable[str]) -> list[str]:
        return _unmet(self.ops, set(values))

    def extra(self, found: Iterable[str]) -> list[str]:
        """The fewest that are left once each choice has accounted for one."""
        named = set(found)
        held = self.with_implied(named)
        options = [sorted(choice & held) for choice in self.needs + self.may if choice & held]
        return min(
            (sorted(named - self.with_implied(picks)) for picks in product(*options)), key=len
        )


def _unmet(choices: list[Choice], held: set[str]) -> list[str]:
    return ["|".join(sorted(choice)) for choice in choices if not choice & held]


def read_triggers(path: Path = TRIGGERS) -> dict[str, Trigger]:
    try:
        file = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    implies = {need: traits.split() for need, traits in file["implies"].items()}

    def choice(word: str) -> Choice:
        shared = file["choices"]
        parts = (choice(shared[name]) if name in shared else {name} for name in word.split("|"))
        return frozenset().union(*parts)

    def choices(words: str) -> list[Choice]:
        return [choice(word) for word in words.split()]

    def trigger(
        needs: str = "", may: str = "", ops: str = "", spares: str = "", strikes: str = "always"
    ) -> Trigger:
        paths = frozenset().union(*choices(spares))
        return Trigger(choices(needs), choices(may), choices(ops), paths, strikes, implies)

    return {name: trigger(**entry) for name, entry in file["faults"].items()}
