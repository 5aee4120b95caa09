"""One self-contained page. It has no script, fetches nothing, and shows a bounded part of each list."""

from collections import defaultdict
from typing import NamedTuple

import jinja2

from polyglot_parity.model.report import GOLDEN, CaseResult, Report, Series
from polyglot_parity.report import outline, plot
from polyglot_parity.report.wording import VERDICTS, totals, unseen, who_ran
from polyglot_parity.wording import count

MOST = {
    "findings": 20,
    "headlines": 200,
    "groups": 200,
    "names": 5000,
    "columns": 100,
    "plots": 12,
    "cells": 12,
}


class Usage(NamedTuple):
    """One float column of a suite, in the case where each implementation is furthest from the golden."""

    suite: str
    worst: dict[str, tuple[CaseResult, Series]]

    @property
    def lead(self) -> tuple[CaseResult, Series]:
        return max(self.worst.values(), key=lambda pair: _extent(pair[1]))


def render(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: outline.clipped(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        outline=outline, plot=plot, count=count, panels=_panels, MOST=MOST, GOLDEN=GOLDEN
    )
    return environment.get_template("page.html").render(
        report=report,
        verdict=VERDICTS[report.exit_code],
        totals=totals(report),
        who_ran=who_ran(report),
        unseen=unseen(report),
        cases={case.id: case for case in report.cases},
        usages=_usages(report),
    )


def _usages(report: Report) -> list[Usage]:
    """The fullest first."""
    columns: dict[tuple[str, str, str], dict[str, tuple[CaseResult, Series]]] = defaultdict(dict)
    for case in report.cases:
        for series in case.series:
            worst = columns[case.id.partition("/")[0], series.table, series.column]
            if series.implementation not in worst or _extent(series) > _extent(
                worst[series.implementation][1]
            ):
                worst[series.implementation] = case, series
    usages = [Usage(suite, worst) for (suite, _, _), worst in columns.items()]
    return sorted(usages, key=lambda usage: -plot.used(usage.lead[1]))


def _extent(series: Series) -> tuple[float, int]:
    """Of cases that use as much, the one with more rows makes the better plot."""
    return plot.used(series), series.rows


def _panels(case: CaseResult, place: str | None) -> list[plot.Panel]:
    return plot.panels([series for series in case.series if f"{series.table}.{series.column}" == place])
