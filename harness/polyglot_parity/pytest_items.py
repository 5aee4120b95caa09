"""One pytest item for each case, audit and orphan, with the command line's verdicts and messages."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
import pytest

from polyglot_parity.cases import job_for, require_inputs
from polyglot_parity.config import load_project
from polyglot_parity.errors import Exit, ParityError
from polyglot_parity.golden.stamps import Stamper
from polyglot_parity.golden.store import Store
from polyglot_parity.jobs.check import check_without, settle
from polyglot_parity.jobs.plan import orphan_finding, plan_case
from polyglot_parity.judge.confirm import repeat_first_cases
from polyglot_parity.leakage import audit_suite
from polyglot_parity.model.project import Case, Suite
from polyglot_parity.model.report import CaseResult, Finding, make_report, worst_exit
from polyglot_parity.report.terminal import findings_text
from polyglot_parity.report.wording import who_ran
from polyglot_parity.runner import Runner
from polyglot_parity.signals import unwind_on_termination


class ParityFile(pytest.File):
    """Owns the workers, which stay warm from one item to the next."""

    absent: list[str]  # the implementations that the latest item did not run

    def collect(self) -> Iterator[pytest.Item]:
        self.without = self.config.getoption("parity_without")
        try:
            self.project = load_project(self.path)
            check_without(self.project, self.without)
            if not self.project.suites:
                raise ParityError(f"{self.path.name} declares no suite, so there is nothing to verify.")
        except ParityError as error:
            raise self.CollectError(str(error)) from None
        self.store, self.stamper = Store(self.project), Stamper(self.project)
        for suite in self.project.suites.values():
            for case in suite.cases.values():
                yield self._item(case.id, partial(self._check, case), suite.implementations)
            if suite.audit:
                yield self._item(f"audit[{suite.name}]", partial(self._audit, suite), suite.implementations)
        for path in self.store.orphans():
            yield self._item(f"orphan[{path}]", partial(lambda orphan: [orphan_finding(orphan)], path), ())

    def _item(self, name: str, verify: Callable[[], Sequence[Finding]], needs: Sequence[str]) -> pytest.Item:
        return ParityItem.from_parent(self, name=name, verify=verify, needs=needs)

    def setup(self) -> None:
        chosen = [item for item in self.session.items if isinstance(item, ParityItem) and item.parent is self]
        workload = {name: 1 for item in chosen for name in item.needs if name not in self.without}
        unwind_on_termination()
        self._results: dict[str, CaseResult] = {}
        self._resources = contextlib.ExitStack()
        self._runner = self._resources.enter_context(Runner(self.project, workload))

    def teardown(self) -> None:
        with self._resources:
            before = dict(self._results)
            repeat_first_cases(self._runner, self._results)
        withdrawn = [result for name, result in self._results.items() if result is not before[name]]
        _fail_on([finding for result in withdrawn for finding in result.findings])

    def _check(self, case: Case) -> Sequence[Finding]:
        with self.store.reading():
            require_inputs(self.project, [case])
            changed = self.config.getoption("parity_changed")
            plan = plan_case(self.store, self.stamper, case, without=self.without, changed=changed)
            job = job_for(self.project, case)
            result = settle(
                self._runner, plan, job, {name: self._runner.submit(name, job) for name in plan.live}
            )
        self._results[case.id] = result
        self.absent = list(plan.absent)
        if result.status == "skipped":
            pytest.skip("; ".join(who_ran(make_report("check", cases=[result]))))
        return result.findings

    def _audit(self, suite: Suite) -> Sequence[Finding]:
        if absent := [name for name in suite.implementations if name in self.without]:
            pytest.skip(f"not audited: {', '.join(absent)} is not run")
        return audit_suite(self._runner, suite).findings


class ParityItem(pytest.Item):
    def __init__(self, *, verify: Callable[[], Sequence[Finding]], needs: Sequence[str], **node: Any) -> None:
        super().__init__(**node)
        self._verify, self.needs = verify, needs
        self.add_marker("parity")

    def runtest(self) -> None:
        assert isinstance(self.parent, ParityFile)
        self.parent.absent = []
        try:
            findings = self._verify()
        except ParityError as error:
            findings = [Finding("ERROR", error.exit_code, "", str(error))]
        self.user_properties += [("parity_not_run", name) for name in self.parent.absent]
        _fail_on(findings)
        if findings:
            self.warn(pytest.PytestWarning(click.unstyle(findings_text(findings))))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _fail_on(findings: Sequence[Finding]) -> None:
    if worst_exit(findings) != Exit.VERIFIED:
        pytest.fail(click.unstyle(findings_text(findings)), pytrace=False)
