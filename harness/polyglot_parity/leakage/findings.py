"""Words for what the probes found, and the inputs that reproduce it."""

import os
import re
import shlex
from pathlib import Path

from polyglot_parity.errors import Exit
from polyglot_parity.judge.evidence import cell_grid, reshaped
from polyglot_parity.leakage.experiment import Movement, Undecided
from polyglot_parity.leakage.rules import CONTROL, RUNS, Verdict
from polyglot_parity.leakage.split import Split
from polyglot_parity.leakage.watch import OWN
from polyglot_parity.model.outcome import Job
from polyglot_parity.model.report import Finding, Grid
from polyglot_parity.wording import listed

KEPT_IN = ".parity"

CHANGES = {
    "agree": "only the holdout's labels, to follow the predictions",
    "disagree": "only the holdout's labels, to contradict the predictions",
    "swayed": "only the holdout's labels, to follow the weakest feature",
    "low": "the other holdout rows: low values, rare or new categories, nearly all the lowest label",
    "high": "the other holdout rows: high values, gaps where allowed, nearly all the highest label",
    "low_values": "the features of the other holdout rows: low values, and rare or new categories",
    "high_values": "the features of the other holdout rows: high values, and gaps where allowed",
    "late": "only the late columns of the holdout",
    "count": "the number of holdout rows, which was doubled",
    "reuse": "nothing in the input, only what had run before it",
}
KINDS = {
    "labels": (
        "a choice or a statistic made on holdout labels: a threshold, penalty, seed, model or encoding",
        "make it on training rows or a validation cohort, and lock it before the holdout is read",
    ),
    "own": (
        "a row's prediction depends on its own label, or a near row's",
        "drop the label before building features, and shift running statistics by one row",
    ),
    "statistics": (
        "statistics from all rows: a scaler, imputer, vocabulary or selection fitted before the split",
        "split first, fit on the training rows, and only apply the result to the holdout",
    ),
    "batch": (
        "fitting at prediction time, or statistics from all rows that no fitted table reports",
        "store what training learnt and reuse it: no row's prediction may depend on the rest of its batch",
    ),
    "folds": (
        "inside folds: a step is fitted before cross-validation, or carried from fold to fold",
        "fit every step afresh in each fold, on the other folds alone",
    ),
    "rows": (
        "between rows: a fill or window reaches into nearby holdout rows",
        "use earlier rows only, and then declare causal = true",
    ),
    "late": (
        "a column that is known only after the outcome reaches the prediction",
        "drop it before building features",
    ),
    "count": (
        "the number of all rows stands where the number of training rows should",
        "count after the split",
    ),
    "runs": (
        "between runs: a global, cache or file carries one run's data into the next",
        "start each fit from nothing",
    ),
}


class Reporter:
    def __init__(self, root: Path, split: Split, implementation: str) -> None:
        self._root, self._split, self._name = root, split, implementation

    def table_name(self, table: str) -> str:
        return self._split.predictions.table if table == OWN else table

    def leak(self, rule: str, kind: str, probe: str, movement: Movement) -> Verdict:
        if probe in ("low", "high") and not self._split.labelled:
            probe = f"{probe}_values"
        grid, places = self._evidence(movement)
        likely, fix = KINDS[kind]
        held_out = f" (fold {self._split.fold} stood as the holdout)" if self._split.fold else ""
        facts = [("Changed", CHANGES[probe] + held_out)]
        facts += [("Also moved", listed(places[1:]))] if places[1:] else []
        facts += [("Confirmed", movement.proof), ("Likely kind", likely), ("Usual fix", fix)]
        facts.append(self._reproduce(movement.jobs))
        title = f'{self._name} breaks the rule "{rule}"'
        finding = Finding(
            "LEAK", Exit.FINDING, self._split.title, title, (grid,), tuple(facts), kind=self._split.title
        )
        return Verdict(rule, "broken", f"{places[0]} moved in {probe}", finding)

    def inconclusive(self, rule: str, undecided: Undecided) -> Verdict:
        facts = [("Fix", undecided.fix)] if undecided.fix else []
        facts.append(self._reproduce({undecided.probe: undecided.job}))
        title = f"on the probe {undecided.probe}, {self._name} {undecided.problem}"
        return self._unverified(rule, f"no verdict on {undecided.probe}", title, facts, undecided.log)

    def unsteady(self) -> Verdict:
        fix = (
            "seed it in each run, or declare random = true.\n"
            "If its runs share a file, keep that in the output folder, or pass --jobs 1"
        )
        title = f"{self._name} gives different results for one input"
        return self._unverified(RUNS, "its results do not repeat", title, [("Fix", fix)])

    def unmoved(self) -> Verdict:
        title = f"{self._name} gave the same result when its training rows were changed, so no probe counts"
        fix = "make it fit on the input that it is given, and not on a fixed path or a saved model"
        return self._unverified(CONTROL, "changing them moved nothing", title, [("Fix", fix)])

    def _unverified(
        self, rule: str, detail: str, title: str, facts: list[tuple[str, str]], log: str = ""
    ) -> Verdict:
        finding = Finding("INCONCLUSIVE", Exit.UNVERIFIED, self._split.title, title, (), tuple(facts), log)
        return Verdict(rule, "inconclusive", detail, finding)

    def _evidence(self, movement: Movement) -> tuple[Grid, list[str]]:
        """The rows of the table that moved first, and the names of all that moved."""
        (left, before), (right, after) = movement.sights.items()
        diffs, name = before.differences(after), self.table_name(movement.table)
        places = [
            ".".join(filter(None, [self.table_name(table), column]))
            for table in sorted(diffs, key=lambda table: table != movement.table)
            for column in [column.name for column in diffs[table].differing] or [""]
        ]
        grid = Grid(f"Moved: {name}")
        if diff := diffs.get(movement.table):
            if phrases := reshaped(diff, left, right):
                grid = Grid(f"Moved: {name}: {'; '.join(phrases)}")
            else:
                tables = {side: seen.tables[movement.table] for side, seen in movement.sights.items()}
                prefix = (
                    "Moved: " if name in self._split.fitted else "Moved, in rows with unchanged features: "
                )
                schema = before.schemas[movement.table]
                grid = cell_grid(prefix, name, schema, tables, (left, right), diff, diff.differing[0])
        return grid, list(dict.fromkeys(places)) or [name]

    def _reproduce(self, jobs: dict[str, Job]) -> tuple[str, str]:
        split = self._split
        folder = self._root / KEPT_IN / "audit" / split.title / self._name
        if split.fold:
            folder /= re.sub(r"\W", "-", f"fold {split.fold[:40]}")
        commands = []
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (self._root / KEPT_IN / ".gitignore").write_text("*\n")
            for probe, job in jobs.items():
                command = ["polyglot-parity", "run", split.title, self._name]
                for name, source in job.inputs.items():
                    if source is not split.job.inputs[name]:
                        path = folder / f"{probe}-{name}{source.path.suffix}"
                        path.write_bytes(source.read())
                        command += ["--input", f"{name}={os.path.relpath(path)}"]
                commands.append(shlex.join(command))
        except OSError as error:
            return "Reproduce", f"the inputs could not be kept in {os.path.relpath(folder)}: {error.strerror}"
        return "Reproduce", "\n".join(commands)
