"""Collects `polyglot-parity.toml`. Every pytest run loads this file, so it imports nothing else."""

from pathlib import Path

import pytest

CONFIG_NAME = "polyglot-parity.toml"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("polyglot-parity")
    group.addoption(
        "--parity-without", action="append", default=[], metavar="IMPL", help="as check --without"
    )
    group.addoption("--parity-changed", action="store_true", help="as check --changed")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "parity: a case or an audit from polyglot-parity.toml")
    # `testpaths` would leave the suite out in silence.
    beside = config.rootpath / CONFIG_NAME
    if config.args_source == pytest.Config.ArgsSource.TESTPATHS and beside.is_file():
        config.args.append(str(beside))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != CONFIG_NAME:
        return None
    from polyglot_parity.pytest_items import ParityFile

    return ParityFile.from_parent(parent, path=file_path)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    absent = [
        name
        for report in reports
        for key, name in getattr(report, "user_properties", ())
        if key == "parity_not_run"
    ]
    for name in dict.fromkeys(absent):
        terminalreporter.line(f"polyglot-parity: not run: {name} (in {absent.count(name)} of the cases)")
