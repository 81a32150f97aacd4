"""fleet.json, which an engine ships. It names no folder of the farm's."""

import json

from tileproof_report.drivers import IDENTIFIERS, driver_identity, driver_version
from tileproof_report.fleet import schema
from tileproof_report.fleet.builds import Driver
from tileproof_report.fleet.history import Course, History, Outcome
from tileproof_report.fleet.rows import Gpu
from tileproof_report.function_data import function_data
from tileproof_report.results import Device


def engine_json(gpus: list[Gpu]) -> str:
    """Simulated runs, dry runs and lone frames carry a real driver's IDs, and are left out."""
    real = [(gpu, gpu.device) for gpu in gpus if gpu.device and gpu.latest.is_for_engines]
    drivers = sorted(
        ((each, device) for gpu, _ in real for each in gpu.drivers if (device := each.device)),
        key=lambda pair: str((driver_identity(pair[1]), pair[0].standing.suite.layout)),
    )
    index_of = {driver: index for index, (driver, _) in enumerate(drivers)}
    fleet = schema.Fleet(
        format=1,
        devices=[_entry(*each) for each in drivers],
        gpus=[
            schema.Gpu(
                name=gpu.name,
                vendor_id=device.vendor_id,
                device_id=device.device_id,
                layout=schema.Layout(**gpu.latest.suite.layout.model_dump()),
                devices=[index_of[driver] for driver in gpu.drivers],
                history=_history(gpu.history),
            )
            for gpu, device in real
        ],
    )
    return json.dumps(fleet.model_dump(), indent=1) + "\n"


def _entry(driver: Driver, device: Device) -> schema.Entry:
    summary = driver.standing
    return schema.Entry(
        **device.model_dump(include=IDENTIFIERS),
        driver=driver_version(device),
        layout=schema.Layout(**summary.suite.layout.model_dump()),
        suite=schema.Suite(version=summary.suite.version, build=summary.suite.build),
        tested=summary.started,
        complete=summary.complete,
        verdict=summary.verdict,
        recommended_path=summary.ship,
        safe_paths=[name for name, state in summary.paths.items() if state == "safe"],
        conditional_paths=summary.path_workarounds,
        paths=summary.paths,
        avoid=summary.avoid,
        warnings=summary.warnings,
        wrong_functions=list(map(function_data, summary.wrong_functions)),
        unrelated_failures=len(summary.unrelated),
        merge_budget_bits=summary.merge_budget_bits,
        unfinished=driver.is_unfinished,
        hosts=[schema.Host(**host.model_dump()) for host in driver.hosts],
        history=_history(driver.history),
    )


def _run(run: Outcome | None) -> schema.Run | None:
    return schema.Run(started=run.started, driver=run.driver, build=run.build) if run else None


def _course(course: Course) -> schema.Course:
    return schema.Course(
        runs=course.runs,
        bad_runs=course.bad,
        flaky_runs=course.flaky,
        flake_rate=course.flake_rate,
        last_good=_run(course.last_good),
        first_bad=_run(course.first_bad),
        last_bad=_run(course.last_bad),
        first_good=_run(course.first_good),
    )


def _history(history: History) -> schema.History:
    return schema.History(
        **dict(_course(history.course)),
        failures=[
            schema.CaseHistory(**dict(_course(course)), cases=len(names), example=names[0])
            for names, course in history.cases
        ],
        more_failures=history.more_cases,
    )
