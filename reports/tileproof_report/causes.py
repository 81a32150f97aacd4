"""Likely causes: what failing variants share, and the passing variants of their tests do not.

A set of cases is an integer with one bit for each case, which keeps a fleet quick.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement
from operator import and_, or_

from tileproof_report.features import feature_of_test, phrase
from tileproof_report.results import PATHS, SEVERITY, Case
from tileproof_report.text import listed, sentence_case

# A trait and the values that it may have. A condition holds where all of its terms do.
Term = tuple[str, frozenset[str]]
Condition = frozenset[Term]

# These name a variant and say nothing about it.
_OPAQUE_TRAITS = {"seed"}

SUITE_FAULT = "A fault in the suite or a layer, not in the driver"
WRONG_PARTNER = "Compared with the sampled path, which is wrong"
_TITLE_BY_MESSAGE = {
    "a fault in tileproof": SUITE_FAULT,
    "validation: ": SUITE_FAULT,
    "on the sampled path, ": WRONG_PARTNER,
}


@dataclass
class Cause:
    title: str
    cases: list[Case]
    condition: Condition = frozenset()
    # The condition parts the failing variants from the passing ones without exception.
    exact: bool = False
    # Several tests point to it.
    general: bool = False
    # Passing variants of the same tests that the condition rules out.
    contrast: int = 0

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(case.test for case in self.cases))


def in_path_order(paths: Iterable[str]) -> list[str]:
    return sorted(set(paths), key=lambda path: ((*PATHS, path).index(path), path))


def describe(condition: Iterable[Term]) -> str:
    """As in "with MSAA, on subpass"."""
    terms = dict(condition)
    paths = terms.pop("path", None)
    parts = [f"with {listed(phrase(*term) for term in sorted(terms.items()))}"] if terms else []
    return ", ".join(parts + ([f"on {listed(in_path_order(paths))}"] if paths else []))


def find_causes(
    cases: Iterable[Case], is_wrong: Callable[[Case], bool] = lambda case: case.failing
) -> list[Cause]:
    """Puts each wrong case under exactly one cause. The largest cause comes first."""
    known: dict[str, list[Case]] = defaultdict(list)
    wrong: list[Case] = []
    right: list[Case] = []
    for case in cases:
        if is_wrong(case):
            titles = (t for start, t in _TITLE_BY_MESSAGE.items() if case.message.startswith(start))
            (known[title] if (title := next(titles, None)) else wrong).append(case)
        elif case.status in ("pass", "warn"):
            right.append(case)
    causes = [Cause(title, members) for title, members in known.items()]
    if wrong:
        causes += _Search(wrong, right).causes()
    for cause in causes:
        cause.cases.sort(key=lambda case: -SEVERITY[case.status])
    return sorted(causes, key=lambda cause: -len(cause.cases))


class _Search:
    def __init__(self, wrong: list[Case], right: list[Case]) -> None:
        self.cases = wrong + right
        self.wrong = (1 << len(wrong)) - 1
        self.right = (1 << len(self.cases)) - 1 - self.wrong
        self.with_trait: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        tests: dict[str, int] = defaultdict(int)
        for index, case in enumerate(self.cases):
            bit = 1 << index
            tests[case.test] |= bit
            self.with_trait["path"][case.path] |= bit
            for trait, value in case.traits.items():
                # Not using a feature is no cause.
                if value != "no" and trait not in _OPAQUE_TRAITS:
                    self.with_trait[trait][value] |= bit
        self.tests = {name: members for name, members in tests.items() if members & self.wrong}

    def causes(self) -> list[Cause]:
        if not self.right and len(self.tests) > 1:
            return [Cause("Every case that ran", self.cases)]
        general = self._general_conditions()
        left = self.wrong & ~reduce(or_, general.values(), 0)
        for condition in general:
            # Tests that mix many options fail in only some of the variants that match.
            general[condition] |= left & self._matching(condition)
            left &= ~general[condition]
        while loose := self._loose_condition(left):
            general[loose] = general.get(loose, 0) | left & self._matching(loose)
            left &= ~general[loose]
        causes = [self._cause(condition, members, True) for condition, members in general.items()]

        alike: dict[tuple[Condition, str], int] = defaultdict(int)
        for name, members in self.tests.items():
            if members & left:
                condition = self._separating(members & left, members & self.right)
                feature = feature_of_test(name)
                topic = feature.id if feature else name.partition(".")[0]
                alike[condition, topic] |= members & left
        return causes + [self._cause(key[0], members, False) for key, members in alike.items()]

    def _matching(self, condition: Iterable[Term]) -> int:
        each = (sum(self.with_trait[trait][v] for v in values) for trait, values in condition)
        return reduce(and_, each, self.wrong | self.right)

    def _shared(self, members: int) -> list[Term]:
        """For each trait that all the members have, the values that they have."""
        terms = [
            (trait, frozenset(value for value, cases in values.items() if cases & members))
            for trait, values in sorted(self.with_trait.items())
        ]
        return [term for term in terms if not members & ~self._matching([term])]

    def _separating(self, wrong: int, right: int) -> Condition:
        """Few terms that hold for all of `wrong`, and for as little of `right` as can be."""
        terms = {term: self._matching([term]) for term in self._shared(wrong)}
        chosen = []
        while terms:
            # Of two terms that do as well, the rarer says more.
            best = min(terms, key=lambda t: ((terms[t] & right).bit_count(), terms[t].bit_count()))
            if terms[best] & right == right:
                break
            chosen.append(best)
            right &= terms.pop(best)
        return frozenset(chosen)

    def _general_conditions(self) -> dict[Condition, int]:
        """Covers failures greedily with conditions that hold exactly in two tests or more."""
        candidates: set[Condition] = set()
        for members in self.tests.values():
            wrong = members & self.wrong
            candidates.add(self._separating(wrong, members & self.right))
            candidates.update(frozenset([t]) for t in self._shared(wrong) if len(t[1]) == 1)
        # Single values tell two bugs apart where they meet in one test.
        for trait, values in self.with_trait.items():
            candidates.update(
                frozenset([(trait, frozenset([value]))])
                for value, members in values.items()
                if 2 * (members & self.wrong).bit_count() > members.bit_count()
            )
        explained = {
            condition: parts
            for condition in sorted(candidates, key=lambda each: (len(each), describe(each)))
            if condition and (parts := self._explained_by(condition))
        }
        chosen: dict[Condition, int] = {}
        left = self.wrong
        while explained := {
            condition: rest
            for condition, parts in explained.items()
            if len(rest := [part & left for part in parts if part & left]) > 1
        }:
            best = max(explained, key=lambda c: (sum(explained[c]).bit_count(), self._share(c)))
            chosen[best] = sum(explained[best])
            left &= ~chosen[best]
        return chosen

    def _loose_condition(self, left: int) -> Condition | None:
        """One or two terms under which most variants fail, and all that fail in two tests."""
        tests = [members & left for members in self.tests.values() if members & left]
        votes: Counter[Condition] = Counter()
        for wrong in tests:
            terms = [term for term in self._shared(wrong) if len(term[1]) == 1]
            votes.update(frozenset(pair) for pair in combinations_with_replacement(terms, 2))

        def merit(condition: Condition) -> tuple[int, float, int, str]:
            covered = (left & self._matching(condition)).bit_count()
            return covered, self._share(condition), -len(condition), describe(condition)

        likely = (
            condition
            for condition, count in votes.items()
            if count > 1 and self._share(condition) > 0.5 and self._stands_out(condition)
        )
        return max(likely, key=merit, default=None)

    def _stands_out(self, condition: Condition) -> bool:
        """A condition that nearly every case meets would explain anything."""
        matching = self._matching(condition)
        return (self.right & ~matching).bit_count() > (self.right & matching).bit_count()

    def _share(self, condition: Condition) -> float:
        matching = self._matching(condition)
        return (matching & self.wrong).bit_count() / matching.bit_count()

    def _explained_by(self, condition: Condition) -> list[int]:
        """The failures of each test in which all that matches fails, given some contrast."""
        matching = self._matching(condition)
        tests = [t for t in self.tests.values() if t & matching and not t & matching & self.right]
        has_contrast = sum(tests) & self.right
        if has_contrast or (self._stands_out(condition) and self._share(condition) > 0.5):
            return [members & matching for members in tests]
        return []

    def _cause(self, condition: Condition, members: int, general: bool) -> Cause:
        cases = [self.cases[i] for i in range(members.bit_length()) if members >> i & 1]
        siblings = sum(test for test in self.tests.values() if test & members) & self.right
        matching = self._matching(condition)
        cause = Cause("", cases, condition, not siblings & matching, general)
        cause.contrast = (siblings & ~matching).bit_count()
        only = f"only {describe(condition)}"
        if general:
            cause.title = sentence_case(only)
        else:
            cause.title = listed(cause.tests, most=3) + (f", {only}" if condition else "")
        return cause
