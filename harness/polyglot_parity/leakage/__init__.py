"""The leakage audit: change only the holdout, run again, and require that nothing learnt has moved."""

import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from polyglot_parity.leakage.behaviour import Examiner
from polyglot_parity.leakage.declared import declared_verdicts
from polyglot_parity.leakage.experiment import Experiment
from polyglot_parity.leakage.findings import Reporter
from polyglot_parity.leakage.probes import Probes
from polyglot_parity.leakage.rules import RULES, Verdict
from polyglot_parity.leakage.signs import sign_verdicts
from polyglot_parity.leakage.split import Split, splits_of
from polyglot_parity.model.project import Suite
from polyglot_parity.model.report import AuditResult, RuleResult, status_of
from polyglot_parity.runner import Runner
from polyglot_parity.sheet import fold
from polyglot_parity.wording import listed

GRAVITY = ("not checked", "held", "warning", "inconclusive", "broken")
UNSEEN = (
    "a threshold or feature list that someone chose after a look at the holdout",
    "statistics from a side file, or data prepared before it reached the pipeline",
    "a leak within an inner cross-validation that no table reports",
    "a leak that only one particular holdout sets off, such as a guess at units from the batch's maximum",
)


def audit_suite(runner: Runner, suite: Suite) -> AuditResult:
    assert suite.audit
    started = time.perf_counter()
    splits = splits_of(runner.project, suite, suite.audit)
    verdicts: dict[tuple[str, str | None], list[tuple[Split, Verdict]]] = defaultdict(list)
    probes = [cache(partial(Probes, split)) for split in splits]
    experiments = {
        name: [Experiment(runner, name, each) for each in probes] for name in suite.implementations
    }
    pool = ThreadPoolExecutor(len(experiments))
    try:
        pending = {name: pool.submit(_examine, runner, each) for name, each in experiments.items()}
        for split in splits:
            for verdict in (*declared_verdicts(split), *sign_verdicts(split)):
                verdicts[verdict.rule, None].append((split, verdict))
        for name, future in pending.items():
            for split, verdict in future.result():
                verdicts[verdict.rule, name].append((split, verdict))
    finally:
        pool.shutdown(wait=False)  # after Ctrl-C its threads end only when the runner has closed

    gravest = {key: _gravest(found) for key, found in verdicts.items()}
    order = [
        (rule, name) for rule in RULES for name in (*suite.implementations, None) if (rule, name) in gravest
    ]
    rules = tuple(RuleResult(rule, name, *gravest[rule, name][1:3]) for rule, name in order)
    findings = tuple(dict.fromkeys(finding for key in order if (finding := gravest[key].finding)))
    unseen = (*UNSEEN, *_left_out(suite, splits))
    runs = {name: sum(experiment.runs for experiment in each) for name, each in experiments.items()}
    names = tuple(split.name or "the holdout" for split in splits if split.name or splits[1:])
    seconds = time.perf_counter() - started
    return AuditResult(suite.name, status_of(findings), rules, findings, unseen, runs, seconds, names)


def _examine(runner: Runner, experiments: list[Experiment]) -> list[tuple[Split, Verdict]]:
    for experiment in experiments:
        experiment.start_reference()
    return [
        (each.split, verdict)
        for each in experiments
        for verdict in Examiner(each, Reporter(runner.project.root, each.split, each.name)).verdicts()
    ]


def _gravest(found: list[tuple[Split, Verdict]]) -> Verdict:
    """One split speaks for all. Where they agree it is the last, which is a fold if there are any."""
    split, verdict = max(reversed(found), key=lambda pair: GRAVITY.index(pair[1].status))
    if len(found) == 1 or verdict.status in ("held", "not checked"):
        return verdict
    return verdict._replace(detail=f"{verdict.detail} ({split.name or 'the holdout'})")


def _left_out(suite: Suite, splits: list[Split]) -> Iterator[str]:
    """What this suite's declarations keep from the probes."""
    watched = {name for split in splits for name in (*split.fitted, split.predictions.table)}
    others = {name: None for name in suite.tables if name not in watched}
    others |= {f"{s.predictions.table}.{name}": None for s in splits for name in s.predictions.ignore}
    if others:
        yield f"in {suite.name}, a choice that shows only in {listed(others)} (not in `fitted`)"
    entity = fold(splits[0].audit.entity or "")
    columns = {
        name: None for s in splits for name in (*s.undeclared, entity) if name and name not in s.domains
    }
    if columns:
        yield f"in {suite.name}, what needs new values in {listed(columns)} (not in `features`)"
