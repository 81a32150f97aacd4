"""The four answers: is it safe, which path to ship, what to avoid, and what was not tested."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from tileproof_report.case import PATHS, Case, path_in
from tileproof_report.causes import (
    Cause,
    Condition,
    describe,
    find_causes,
    in_path_order,
    without_path,
)
from tileproof_report.features import (
    ENCODED_AVERAGE,
    FEATURE_OF_TOPIC,
    FEATURES,
    NORMAL_ROUNDING,
    OTHER,
    SAMPLED_PATH,
    SHADER_CONSTRUCTS,
    SMOOTH_HIGHLIGHTS,
    UNMERGED,
    UNORM_BITS,
    Feature,
    feature_of_trait,
)
from tileproof_report.merging import could_merge
from tileproof_report.packing import WrongFunction, was_rounded
from tileproof_report.record import Record
from tileproof_report.text import counted, listed, one_line, sentence_case
from tileproof_report.ways import WAY

PathState = Literal["safe", "conditional", "unsafe", "partial", "unsupported", "untested"]
Verdict = Literal["safe", "some_paths", "conditional", "unsafe", "failures", "unknown"]

# Those that can keep the G-buffer on chip come first, and then those that more devices have.
_PREFERRED = ("subpass", "local_read", "raster_order", "tile_image", "sampled", "dynamic")
_OFF_CHIP = ("sampled", "dynamic")
# The metrics of the cases that compare a lit scene with its golden, and that read packed bits back.
# Without a pass in their groups, a path has not been seen to render a packed G-buffer at all.
_LIT_SCENE = "golden_difference"
_PACKED_BITS = "stored_bytes"
# More separate things than this to avoid suggest a deeper fault.
_MOST_WORKAROUNDS = 4
# Of a path's cases. The least that Vulkan 1.1 allows skips a little over half.
_MOST_SKIPPED = 0.75

_FEATURE_OF_RULE = {
    "merging": UNMERGED,
    "half_range": SMOOTH_HIGHLIGHTS,
    "nearest_code": NORMAL_ROUNDING,
    "linear_average": ENCODED_AVERAGE,
}


@dataclass
class Avoid:
    """Something that an engine should leave out."""

    feature: Feature
    when: Condition
    cases: list[Case] = field(default_factory=list)
    # Only warnings call for it.
    is_legal: bool = True
    # Those that its cases stand for, beside their own.
    also_on: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        return in_path_order([*(case.path for case in self.cases), *self.also_on])

    @property
    def phrase(self) -> str:
        """As in "half precision (mediump) with MSAA"."""
        own = {term for term in self.when if term[1] <= self.feature.traits.get(term[0], set())}
        kinds = listed(sorted(value for _, values in own for value in values), "or")
        parts = self.feature.title, kinds and f"({kinds})", describe(self.when - own)
        return " ".join(filter(None, parts))

    @property
    def text(self) -> str:
        return sentence_case(self.phrase)

    @property
    def tally(self) -> str:
        kinds = Counter("failure" if case.failing else "warning" for case in self.cases)
        return listed(counted(count, kind) for kind, count in kinds.items())


@dataclass
class PathAdvice:
    name: str
    state: PathState
    reason: str
    failing: int = 0
    avoid: list[Avoid] = field(default_factory=list)


@dataclass
class Advice:
    verdict: Verdict
    headline: str
    summary: str
    ship: PathAdvice | None
    ship_reason: str
    paths: dict[str, PathAdvice]
    causes: list[Cause]
    avoid: list[Avoid]
    warnings: list[Avoid]
    not_tested: list[str]

    def paths_that_are(self, state: PathState) -> list[str]:
        return [name for name, path in self.paths.items() if path.state == state]

    @property
    def remedies(self) -> dict[str, str]:
        """By the feature's title, so that each is said once."""
        features = (each.feature for each in self.avoid + self.warnings)
        return {sentence_case(each.title): each.remedy for each in features if each.remedy}

    def where(self, avoid: Avoid) -> str:
        return _named(avoid.paths, self.paths.values())


def _named(names: list[str], paths: Iterable[PathAdvice]) -> str:
    tested = [path.name for path in paths if path.state not in ("unsupported", "untested")]
    return "every path tested" if names == tested and len(names) > 2 else listed(names)


def advise(record: Record) -> Advice:
    cases = list(record.cases.values())
    causes = find_causes(cases)
    if record.dry_run:
        return _advice_on_a_dry_run(record, causes)
    if record.is_of_a_frame:
        return _advice_on_a_frame(record, causes)
    function = record.wrong_function
    avoid = _things_to_avoid(causes)
    essential = {c.group for c in cases if _LIT_SCENE in c.metrics or _PACKED_BITS in c.metrics}
    by_path: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_path[case.path].append(case)
    for_all = _shader_tests_of_one_path(cases)
    paths = {
        name: _judge_path(name, by_path[name], record, causes, avoid, essential, for_all)
        for name in in_path_order([*PATHS, *by_path])
    }
    for each in avoid:
        if any(case.test in for_all for case in each.cases):
            each.also_on = [name for name, path in paths.items() if path.failing]
    ship = next(
        (paths[n] for s in ("safe", "conditional") for n in _PREFERRED if paths[n].state == s), None
    )
    verdict, headline, summary = _verdict(record, list(paths.values()), ship, causes)
    ship_reason = _ship_reason(ship, record) if ship else _why_none(paths)
    if function:
        verdict, headline, summary = _verdict_on_function(function, causes, verdict)
        ship_reason = "Correct the function, build the layout and run again."
    return Advice(
        verdict,
        headline,
        summary,
        ship,
        ship_reason,
        paths,
        causes,
        avoid,
        _merge_warnings(_warnings(cases, function), avoid),
        _not_tested(record, paths),
    )


def _shader_tests_of_one_path(cases: list[Case]) -> set[str]:
    """Their programs read no attachment, so one path's compiler stands for that of all."""
    paths: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        if case.topic == SHADER_CONSTRUCTS.id:
            paths[case.test].add(case.path)
    return {test for test, own in paths.items() if len(own) == 1}


def _advice_on_a_frame(record: Record, causes: list[Cause]) -> Advice:
    outcomes = listed(f"{case.status} on {case.path}" for case in record.cases.values())
    return Advice(
        verdict="unknown",
        headline="Not known: only a saved frame ran",
        summary=f"Its result: {outcomes or 'none'}.",
        ship=None,
        ship_reason="Run the suite to choose.",
        paths={name: PathAdvice(name, "untested", "No case of the suite ran") for name in PATHS},
        causes=causes,
        avoid=[],
        warnings=[],
        not_tested=["The whole suite: --frame runs none of its cases"],
    )


def _advice_on_a_dry_run(record: Record, causes: list[Cause]) -> Advice:
    def of_path(name: str) -> PathAdvice:
        if record.device and name not in record.device.paths:
            return PathAdvice(name, "unsupported", "The device lacks it")
        own = [case for case in started if case.path == name]
        failing = sum(case.failing for case in own)
        tally = f"{len(own) - failing:,} ran" + f", {failing:,} broke down" * bool(failing)
        return PathAdvice(name, "untested", f"{tally}; none was judged", failing)

    started = [case for case in record.cases.values() if case.status != "skip"]
    paths = {name: of_path(name) for name in in_path_order([*PATHS, *(c.path for c in started)])}
    broken = [case for case in started if case.failing]
    return Advice(
        verdict="failures" if any(case.faults_driver for case in broken) else "unknown",
        headline="Cases broke down in a dry run" if broken else "Not known: this was a dry run",
        summary=f"Broke down: {len(broken):,} of {counted(len(started), 'case')}. "
        "No picture was judged.",
        ship=None,
        ship_reason="Run without --dry-run to choose.",
        paths=paths,
        causes=causes,
        avoid=[],
        warnings=[],
        not_tested=["Every picture: a dry run judges none", *_not_tested(record, paths)],
    )


def _way_round(cause: Cause, case: Case) -> tuple[Feature, Condition] | None:
    """The feature whose absence avoids this failure, and the terms that narrow it."""
    if not case.faults_driver:
        return None
    if case.on_path:
        return (SAMPLED_PATH, frozenset()) if case.on_path == "sampled" else None
    # One flake may as well have struck any other case.
    if case.status == "flake" and not cause.general:
        return None
    terms = without_path(cause.condition) if cause.exact or cause.general else frozenset()
    # Each way of recording is a feature of its own, also where several of them fail.
    terms = frozenset(
        (trait, frozenset([case.traits[WAY]]) if trait == WAY else values)
        for trait, values in terms
    )
    if was_rounded(case):
        return UNORM_BITS, terms
    # Whole paths are broken, and no feature is to blame.
    if cause.general and not terms:
        return None
    of_test = FEATURE_OF_TOPIC.get(case.topic)
    of_terms = [feature for term in terms if (feature := feature_of_trait(*term))]
    of_term = min(of_terms, key=FEATURES.index, default=None)
    feature = (of_term or of_test) if cause.general else (of_test or of_term)
    if feature is None:
        return None
    # A term that is the feature's only value for its trait adds nothing to the feature's name.
    return feature, frozenset(t for t in terms if len(t[1]) > 1 or t[1] != feature.traits.get(t[0]))


def _things_to_avoid(causes: list[Cause]) -> list[Avoid]:
    found: dict[tuple[Feature, Condition], Avoid] = {}
    for cause in causes:
        for case in cause.cases:
            if way := _way_round(cause, case):
                found.setdefault(way, Avoid(*way, is_legal=False)).cases.append(case)
    return list(found.values())


def _warnings(cases: list[Case], function: WrongFunction | None) -> Iterator[Avoid]:
    warned = [case for case in cases if case.status == "warn"]
    # A wrong function's codes look like the device's rounding.
    if not function and (rounded := list(filter(was_rounded, warned))):
        yield Avoid(UNORM_BITS, frozenset(), rounded)
    examples = {case.test: case for case in warned if not was_rounded(case)}
    tests = tuple(examples)
    named = [case for case in cases if case.name.startswith(tests)] if tests else []
    for test, example in examples.items():
        variants = [case for case in named if case.test == test and not was_rounded(case)]
        feature = (
            _FEATURE_OF_RULE.get(example.rule_id)
            or FEATURE_OF_TOPIC.get(example.topic)
            or replace(OTHER, title=test)
        )
        for cause in find_causes(variants, lambda case: case.status == "warn"):
            yield Avoid(feature, without_path(cause.condition), cause.cases)


def _merge_warnings(warnings: Iterable[Avoid], avoid: list[Avoid]) -> list[Avoid]:
    """A warning joins any entry with its feature and condition. Returns those that are new."""
    entries = {(each.feature, each.when): each for each in avoid}
    for each in warnings:
        entries.setdefault((each.feature, each.when), replace(each, cases=[])).cases += each.cases
    return [each for each in entries.values() if each.is_legal]


def _judge_path(
    name: str,
    cases: list[Case],
    record: Record,
    causes: list[Cause],
    all_avoid: list[Avoid],
    essential: set[str],
    for_all: set[str],
) -> PathAdvice:
    passing = [case for case in cases if case.status in ("pass", "warn")]
    if not passing and not any(case.failing for case in cases):
        if record.device and name not in record.device.paths:
            return PathAdvice(name, "unsupported", "The device lacks it")
        return PathAdvice(name, "untested", "Every case was skipped" if cases else "No case ran")

    def bears_on_path(case: Case) -> bool:
        # The pack functions are tested on one path, and all paths use them.
        return case.path == name or "before_storage" in case.traits or case.test in for_all

    failing = [case for cause in causes for case in cause.cases if bears_on_path(case)]
    real = [case for case in failing if case.faults_driver]
    avoid = [each for each in all_avoid if any(map(bears_on_path, each.cases))]
    avoidable = {case.name for each in avoid for case in each.cases}
    coverage = record.coverage
    is_whole = bool(record.runs) and not (
        coverage.narrowed
        or coverage.missing_shards
        or (coverage.unfinished and not coverage.not_run)
        or any(path_in(case) == name for case in coverage.not_run)
    )
    skips = sum(case.status == "skip" for case in cases)
    seen = passing + [case for case in real if case.on_path]
    unproven = {group for group in essential if not any(case.group == group for case in seen)}
    is_lit = any(_LIT_SCENE in case.metrics for case in seen)
    tally = f"{counted(len(failing), 'case')} failing" if failing else f"{len(passing):,} pass"
    state: PathState
    if (
        any(case.name not in avoidable for case in real)
        or (is_whole and any(case.group in unproven for case in real))
        or (
            is_whole and not is_lit and len(real) == len(failing) and any(not c.topic for c in real)
        )
        or len({each.feature for each in avoid}) > _MOST_WORKAROUNDS
    ):
        state, reason = "unsafe", tally
    elif (
        not is_whole or unproven or not is_lit or len(real) < len(failing) or record.wrong_function
    ):
        state, reason = "partial", f"{tally}; the rest is unknown"
    elif skips > _MOST_SKIPPED * len(cases):
        state, reason = "partial", f"{tally}, but {skips:,} were skipped"
    else:
        state, reason = "conditional" if failing else "safe", tally
    return PathAdvice(name, state, reason, len(failing), avoid)


def _verdict(
    record: Record, paths: list[PathAdvice], ship: PathAdvice | None, causes: list[Cause]
) -> tuple[Verdict, str, str]:
    failing = sum(len(cause.cases) for cause in causes)
    checked = sum(case.status != "skip" for case in record.cases.values())
    affected = _named([path.name for path in paths if path.failing], paths)
    tally = (
        f"Failing: {failing:,} of {counted(checked, 'case')} checked, on {affected}."
        if failing
        else f"No failure in {counted(checked, 'case')} checked."
    )
    of_driver = sum(case.faults_driver for cause in causes for case in cause.cases)
    if of_driver < failing:
        tally += f" Not the driver's fault: {failing - of_driver:,}."
    if record.device is None and of_driver:
        return "unsafe", "The driver did not open the device", "It crashed or hung at every try."
    if ship and ship.state == "safe":
        if not failing and not record.coverage.unfinished:
            return "safe", "A packed G-buffer is safe on this device", tally
        safe = listed(path.name for path in paths if path.state == "safe")
        return "some_paths", f"A packed G-buffer is safe on {safe}", tally
    if ship:
        return "conditional", "A packed G-buffer is safe only with workarounds", tally
    if any(path.state == "unsafe" for path in paths):
        return "unsafe", "A packed G-buffer is not safe on this device", tally
    if not record.runs and not failing:
        return "unknown", "Not known: only measured", "There is no results.json to judge by."
    if not checked:
        return "unknown", "Not known: nothing was tested", "No case was checked."
    if of_driver:
        return "failures", "Not shown to be safe: a partial run has failures", tally
    if failing:
        return "unknown", "Not known: cases failed, but not by the driver's fault", tally
    if record.is_whole:
        return "unknown", "Not known: too many cases were skipped", tally
    return "unknown", "Nothing failed, but only part of the suite ran", tally


def _verdict_on_function(
    function: WrongFunction, causes: list[Cause], of_the_rest: Verdict
) -> tuple[Verdict, str, str]:
    blames = Counter(case.blame for cause in causes for case in cause.cases)
    summary = (
        f"It disagrees with the declared layout before anything is stored, which explains "
        f"{counted(blames['layout'], 'failure')}. That is no verdict on the driver; "
        "to judge it, run the layout without its [engine] table."
    )
    if others := blames.total() - blames["layout"]:
        summary += f" It does not explain {counted(others, 'other failure')}."
    return of_the_rest if blames["driver"] else "unknown", function.headline, summary


def _why_none(paths: dict[str, PathAdvice]) -> str:
    clean = [n for n in _PREFERRED if paths[n].state == "partial" and not paths[n].failing]
    if clean:
        return f"Nothing has failed on {listed(clean)} so far. Run the whole suite to choose."
    return "No path has been shown to be safe."


def _ship_reason(ship: PathAdvice, record: Record) -> str:
    proof = "It passed every case that the device can run."
    if ship.state == "conditional":
        proof = f"It passed every case that avoids {listed({a.phrase: 0 for a in ship.avoid})}."
    if ship.name in _OFF_CHIP:
        return f"{proof} It stores the G-buffer in memory, which costs a tiler bandwidth."
    passes = (c for c in record.cases.values() if "merge_statuses" in c.metrics and could_merge(c))
    merging = next(
        (c for c in passes if c.path == ship.name and c.traits.get("msaa") != "yes"), None
    )
    if merging and merging.status == "pass":
        return f"{proof} The driver merges its subpasses, so the G-buffer can stay on chip."
    if merging and merging.status == "warn":
        return f"{proof} The driver does not merge all its subpasses, so expect to save less."
    return f"{proof} It lets a tiler keep the G-buffer on chip."


def _not_tested(record: Record, paths: dict[str, PathAdvice]) -> list[str]:
    gaps = [] if record.runs else ["Conformance: there is no results.json"]
    coverage = record.coverage
    reasons = coverage.narrowed + coverage.unfinished + coverage.missing_shards
    gaps += [one_line(reason, 300) for reason in reasons]
    if coverage.not_run:
        gaps.append(f"{counted(len(coverage.not_run), 'selected case')} did not run")
    lacking = [name for name, path in paths.items() if path.state == "unsupported"]
    if lacking:
        gaps.append(f"{listed(lacking)}: the device lacks {'them' if lacking[1:] else 'this path'}")
    idle = [name for name, path in paths.items() if path.state == "untested"]
    if record.runs and idle and not record.dry_run:
        gaps.append(f"{listed(idle)}: no case was checked")
    skips = (c for c in record.cases.values() if c.status == "skip" and c.path not in lacking)
    gaps += _reasons_for(skips)
    if not record.measurements:
        gaps.append("Tile budget and costs: not measured")
    elif not record.measurements.complete:
        gaps.append("Tile budget and costs: measuring did not finish")
    return gaps


def _reasons_for(skips: Iterable[Case]) -> Iterator[str]:
    """The commonest first. Formats that lack the same use, such as 8x MSAA, share a line."""
    by_message: Counter[str] = Counter()
    formats_by_use: dict[str, Counter[str]] = defaultdict(Counter)
    for case in skips:
        if case.lacks and case.lacks.kind == "format" and case.lacks.use:
            formats_by_use[case.lacks.use][case.lacks.name] += 1
        else:
            by_message[case.message] += 1
    for use, formats in formats_by_use.items():
        which = listed((name for name, _ in formats.most_common()), "or", most=4)
        by_message[f"the device cannot use {which} for {use}"] += formats.total()
    for reason, count in by_message.most_common():
        yield f"{counted(count, 'case')}: {one_line(reason, 200)}"
