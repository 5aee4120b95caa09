"""The names of the rules, and a verdict on one."""

from typing import NamedTuple

from polyglot_parity.model.report import Finding, RuleStatus

# In the order in which they are reported: choices on labels inflate a score the most.
LABELS = "holdout labels decide nothing"
VALUES = "holdout values teach nothing"
LATE = "late columns are not used"
COUNT = "the holdout's size does not matter"
RUNS = "no run affects the next"
CONTROL = "the training rows matter"
ENTITY = "no entity is on both sides"
TIME = "the holdout comes after training"
DUPLICATES = "the holdout does not copy training"
PROXIES = "no feature gives the label away"
RULES = (LABELS, VALUES, LATE, COUNT, RUNS, CONTROL, ENTITY, TIME, DUPLICATES, PROXIES)


class Verdict(NamedTuple):
    rule: str
    status: RuleStatus
    detail: str = ""
    finding: Finding | None = None
