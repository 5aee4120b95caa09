"""`audit`: the leakage rules."""

from polyglot_parity.errors import ParityError
from polyglot_parity.model.project import Suite
from polyglot_parity.model.report import AuditResult
from polyglot_parity.runner import Runner


def audit_suite(runner: Runner, suite: Suite) -> AuditResult:
    raise ParityError("This build cannot run an audit.")
