"""Likely causes: what failing variants share, and the passing variants of their tests do not.

A set of cases is an integer with one bit for each case, which keeps a fleet quick.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement, product
from operator import and_, or_

from tileproof_report.case import FORMAT_TRAIT, PATHS, SEVERITY, Blame, Case
from tileproof_report.features import COLOUR_FORMAT, feature_of_trait, phrase
from tileproof_report.text import listed, sentence_case
from tileproof_report.ways import RECORDED

# A trait and the values that it may have. A condition holds where all of its terms do.
Term = tuple[str, frozenset[str]]
Condition = frozenset[Term]

# Two name a variant and say nothing about it, and nearly every frame has the third.
_OPAQUE_TRAITS = {"seed", "habits", f"{FORMAT_TRAIT}R8G8B8A8_UNORM"}
# When more tests than this fail for no shared reason, listing them one by one helps nobody.
_MANY_TESTS = 8
# One test combines the ways of recording. So many of its variants count as several tests do.
_MANY_COMBINATIONS = 4

_TITLE_OF_BLAME: dict[Blame | None, str] = {
    "layout": "The layout's own functions disagree with it",
    "suite": "A fault in the suite or a layer, not in the driver",
    "host": "The machine ran out of memory or ended the run, which is not the driver's fault",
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


def without_path(condition: Condition) -> Condition:
    return frozenset(term for term in condition if term[0] != "path")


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
            (known[title] if (title := _stated_cause(case)) else wrong).append(case)
        elif case.status in ("pass", "warn", "ran"):
            right.append(case)
    causes = [Cause(title, members) for title, members in known.items()]
    if wrong:
        causes += _Search(wrong, right).causes()
    for cause in causes:
        cause.cases.sort(key=lambda case: -SEVERITY[case.status])
        mode, *others = {case.only_failing_mode for case in cause.cases}
        if mode and not others:
            cause.title += f", in {mode} rendering alone"
    return sorted(causes, key=lambda cause: -len(cause.cases))


def _stated_cause(case: Case) -> str:
    """Of a failure that its own traits have no part in."""
    partner = case.on_path and f"Compared with the {case.on_path} path, which is wrong"
    return _TITLE_OF_BLAME.get(case.blame, partner) if case.failing else ""


def _obscurity(term: Term) -> int:
    """Of terms that pick the same cases, the plainest name of a feature helps an engine most."""
    trait, values = term
    if trait == COLOUR_FORMAT:
        return 2
    if trait == "path" or feature_of_trait(trait, values):
        return 0 if values == {"yes"} else 1
    return 3


class _Search:
    def __init__(self, wrong: list[Case], right: list[Case]) -> None:
        self.cases = wrong + right
        self.wrong = (1 << len(wrong)) - 1
        self.right = (1 << len(self.cases)) - 1 - self.wrong
        self.with_trait: dict[str, dict[str, int]] = defaultdict(dict)
        tests: dict[str, int] = defaultdict(int)
        with_pair: dict[tuple[str, str], int] = defaultdict(int)
        for index, case in enumerate(self.cases):
            bit = 1 << index
            tests[case.test] |= bit
            with_pair["path", case.path] |= bit
            for pair in case.traits.items():
                # Not using a feature is no cause.
                if pair[1] != "no":
                    with_pair[pair] |= bit
        for (trait, value), members in with_pair.items():
            if trait in _OPAQUE_TRAITS:
                continue
            if trait.startswith(FORMAT_TRAIT):
                self.with_trait[COLOUR_FORMAT][trait.removeprefix(FORMAT_TRAIT)] = members
            else:
                self.with_trait[trait][value] = members
        # Of a case's several colour formats, the one that passes least is the suspect.
        self.rarest_first = [
            (trait, sorted(values.items(), key=lambda each: (each[1] & self.right).bit_count()))
            for trait, values in sorted(self.with_trait.items())
        ]
        self.tests = {name: members for name, members in tests.items() if members & self.wrong}

    def causes(self) -> list[Cause]:
        causes = []
        left = self.wrong
        has_ways = any(trait.startswith(RECORDED) for trait in self.with_trait)
        candidates = self._candidates() if len(self.tests) > 1 or has_ways else {}
        while condition := self._best_explanation(candidates, left):
            causes.append(self._cause(condition, left & candidates[condition], general=True))
            left &= ~candidates[condition]
        many = _MANY_TESTS if self.right else 1
        if left.bit_count() > self.right.bit_count() and self._tests_in(left) > many:
            title = "Most cases, whatever they use" if self.right else "Every case that ran"
            return [*causes, Cause(title, self._members(left), general=True)]

        alike: dict[tuple[Condition, str], int] = defaultdict(int)
        for members in self.tests.values():
            if members & left:
                condition = self._separating(members & left, members & self.right)
                example = self.cases[members.bit_length() - 1]
                topic = example.topic or example.group
                alike[condition, "" if without_path(condition) else topic] |= members & left
        return causes + [self._cause(key[0], each, general=False) for key, each in alike.items()]

    def _matching(self, condition: Iterable[Term]) -> int:
        each = (
            reduce(or_, (self.with_trait[trait][value] for value in values))
            for trait, values in condition
        )
        return reduce(and_, each, self.wrong | self.right)

    def _shared(self, members: int) -> list[Term]:
        """For each trait that all the members have, values that cover them."""
        terms = []
        for trait, values in self.rarest_first:
            chosen, left = [], members
            for value, cases in values:
                if cases & left:
                    chosen.append(value)
                    left &= ~cases
            if not left:
                terms.append((trait, frozenset(chosen)))
        return terms

    def _separating(self, wrong: int, right: int) -> Condition:
        """Few terms that hold for all of `wrong`, and for as little of `right` as can be."""
        terms = {term: self._matching([term]) for term in self._shared(wrong)}
        chosen = []
        while terms:
            # Of two terms that do as well, the rarer says more.
            best = min(
                terms,
                key=lambda t: ((terms[t] & right).bit_count(), terms[t].bit_count(), _obscurity(t)),
            )
            if terms[best] & right == right:
                break
            chosen.append(best)
            right &= terms.pop(best)
        return frozenset(chosen)

    def _candidates(self) -> dict[Condition, int]:
        """Conditions that may be a bug's trigger, with the cases that meet each."""
        found: set[Condition] = set()
        for members in self.tests.values():
            wrong = members & self.wrong
            found.add(self._separating(wrong, members & self.right))
            terms = [term for term in self._shared(wrong) if len(term[1]) == 1 or term[0] == "path"]
            found.update(map(frozenset, combinations_with_replacement(terms, 2)))
        # Single values tell two bugs apart where they meet in every test.
        for trait, values in self.with_trait.items():
            found.update(frozenset([(trait, frozenset([value]))]) for value in values)
        found.update(self._ways_with_a_trait())
        # The simplest comes first, and wins a tie.
        ordered = sorted(
            filter(None, found),
            key=lambda each: (len(each), sum(map(_obscurity, each)), describe(each)),
        )
        return {condition: self._matching(condition) for condition in ordered}

    def _ways_with_a_trait(self) -> Iterator[Condition]:
        """The ways are combined so freely that no test's failures need share the guilty one."""
        ways: list[tuple[Term, int]] = []
        others: list[tuple[Term, int]] = []
        for trait, values in self.with_trait.items():
            for value, cases in values.items():
                if (cases & self.wrong).bit_count() > 1:
                    term = trait, frozenset([value])
                    (ways if trait.startswith(RECORDED) else others).append((term, cases))
        for (way, recorded), (other, cases) in product(ways, others):
            both = recorded & cases
            if (both & self.wrong).bit_count() > (both & self.right).bit_count():
                yield frozenset([way, other])

    def _best_explanation(self, candidates: dict[Condition, int], left: int) -> Condition | None:
        """Most cases that meet it fail, in two tests or more, and far fewer of the others do."""
        best, best_score = None, 0
        for condition, matching in candidates.items():
            hits, misses = (left & matching).bit_count(), (self.right & matching).bit_count()
            if hits - misses <= best_score or not (others := self.right & ~matching):
                continue
            unexplained = (left & ~matching).bit_count()
            rate_outside = unexplained / (unexplained + others.bit_count())
            if hits / (hits + misses) <= 2 * rate_outside:
                continue
            has_a_way = any(trait.startswith(RECORDED) for trait, _ in condition)
            if (has_a_way and hits >= _MANY_COMBINATIONS) or self._tests_in(left & matching) > 1:
                best, best_score = condition, hits - misses
        return best

    def _tests_in(self, members: int) -> int:
        return sum(bool(test & members) for test in self.tests.values())

    def _members(self, members: int) -> list[Case]:
        return [self.cases[i] for i in range(members.bit_length()) if members >> i & 1]

    def _cause(self, condition: Condition, members: int, *, general: bool) -> Cause:
        cases = self._members(members)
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
