"""Compares whole outcomes, and describes them."""

from polyglot_parity.compare import compare
from polyglot_parity.errors import Exit
from polyglot_parity.model.outcome import Answered, Crashed, Outcome, Rejected, Result
from polyglot_parity.model.project import Suite
from polyglot_parity.model.report import GOLDEN, Comparison, Finding
from polyglot_parity.wording import listed


def compare_results(suite: Suite, parties: dict[str, Result], left: str, right: str) -> Comparison:
    """Over the tables that both have, in the order of the stages. Only a golden can lack one."""
    a, b = parties[left], parties[right]
    if isinstance(a, Answered) and isinstance(b, Answered):
        shared = [name for name in suite.tables if name in a.tables and name in b.tables]
        tables = {name: compare(suite.tables[name], a.tables[name], b.tables[name]) for name in shared}
        return Comparison(left, right, True, tables)
    both_refuse = isinstance(a, Rejected) and isinstance(b, Rejected)
    return Comparison(left, right, both_refuse and fault_places(a) == fault_places(b))


def agree(suite: Suite, a: Outcome, b: Outcome) -> bool:
    """Two errors are never agreement."""
    if isinstance(a, Crashed) or isinstance(b, Crashed):
        return False
    return compare_results(suite, {"a": a, "b": b}, "a", "b").equal


def fault_places(result: Result) -> list[tuple[str, int | None, str | None]]:
    """What is compared of a refusal. The runner has sorted its faults."""
    return [fault[:3] for fault in result.faults] if isinstance(result, Rejected) else []


def party(name: str) -> str:
    return "the golden" if name == GOLDEN else name


def describe_outcome(outcome: Outcome) -> str:
    if isinstance(outcome, Crashed):
        return outcome.message
    return f"refuses the input ({listed(outcome.codes)})" if isinstance(outcome, Rejected) else "answers"


def reproduce(case_id: str, name: str) -> tuple[str, str]:
    return "Reproduce", f"polyglot-parity run {case_id} {name}"


def crash_finding(case_id: str, name: str, crash: Crashed) -> Finding:
    facts = (reproduce(case_id, name),)
    last_words = crash.log.rpartition("\n")[2]
    return Finding(
        "ERROR", Exit.UNVERIFIED, case_id, f"{name} {crash.message}", (), facts, crash.log, last_words
    )


def unstable_finding(case_id: str, name: str, warm: Outcome) -> Finding:
    facts = (
        ("Likely cause", "state left by an earlier case (a global, a cache), or unseeded randomness"),
        ("Fix", "reset that state for each request, or set warm = false; `--isolate` confirms it"),
    )
    title = f"{name} gives one result in a warm worker and another in a fresh process"
    return Finding("UNSTABLE", Exit.UNVERIFIED, case_id, title, facts=facts, log=warm.log)
