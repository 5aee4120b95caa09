"""Checks that the parts of a configuration fit together, and resolves its paths."""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from msgspec import structs

from polyglot_parity.config.audit import resolve_audit
from polyglot_parity.config.document import Document, KeyPath
from polyglot_parity.config.shape import CaseSection, ColumnSection, SuiteSection, TableSection
from polyglot_parity.model.project import Case, Edit, Implementation, Project, Suite
from polyglot_parity.model.schema import Column, ColumnType, Schema
from polyglot_parity.wording import nearest

NAME = re.compile(r"\w[\w.+-]{0,99}")
BRACED = re.compile(r"\{(\w+)(?:\.([\w.+-]+))?\}")
PLAIN_PLACEHOLDERS = ("python", "request", "output", "suite")
NAMED_PLACEHOLDERS = ("input", "param")


def resolve(document: Document) -> Project:
    content = document.content
    _check_names(document, ("implementations",), content.implementations)
    _check_names(document, ("suites",), content.suites)
    implementations = {name: _implementation(document, name) for name in content.implementations}
    suites = {name: _suite(document, name, section) for name, section in content.suites.items()}
    return Project(document.root, tuple(document.files), implementations, suites)


def _check_names(document: Document, key: KeyPath, names: Iterable[str]) -> None:
    """Names become file names, on file systems that ignore letter case too."""
    seen: dict[str, str] = {}
    for name in names:
        if not NAME.fullmatch(name):
            problem = "a name has at most 100 letters, digits, '_', '-', '+' or '.'. Rename it."
            raise document.error((*key, name), problem)
        if (other := seen.setdefault(name.casefold(), name)) != name:
            raise document.error((*key, name), f'differs from "{other}" only in letter case. Rename one.')


def _implementation(document: Document, name: str) -> Implementation:
    key, section = ("implementations", name), document.content.implementations[name]
    for argument in section.command:
        for word, detail in BRACED.findall(argument):
            valid = NAMED_PLACEHOLDERS if detail else PLAIN_PLACEHOLDERS
            if word in NAMED_PLACEHOLDERS and not detail:
                raise document.error((*key, "command"), f"{{{word}}} needs a name, as in {{{word}.NAME}}.")
            if word not in valid and (meant := nearest(word, valid, cutoff=0.8)):
                raise document.error(
                    (*key, "command"), f'unknown placeholder "{word}". Did you mean "{meant}"?'
                )
            if word in valid and word != "python" and section.warm:
                problem = (
                    f"a warm worker serves many cases, so it cannot take {{{word}}}: it is sent a request."
                )
                raise document.error((*key, "command"), problem)
    if section.fork and not section.warm:
        raise document.error((*key, "fork"), "needs warm = true.")
    return Implementation(name=name, sources_folder=document.origin(key).parent, **structs.asdict(section))


def _suite(document: Document, name: str, section: SuiteSection) -> Suite:
    key = ("suites", name)
    if not section.implementations or len(set(section.implementations)) < len(section.implementations):
        raise document.error((*key, "implementations"), "must name at least one implementation, each once.")
    for implementation in section.implementations:
        declared = document.content.implementations
        document.require((*key, "implementations"), implementation, declared, "a declared implementation")
    golden_from = section.golden_from or section.implementations[0]
    document.require((*key, "golden_from"), golden_from, section.implementations, "in this suite")
    if not section.tables:
        raise document.error((*key, "tables"), "declares no table, so nothing would be compared.")
    if not section.cases and not section.audit:
        raise document.error((*key, "cases"), "declares no case, so nothing would run. Add `baseline = {}`.")
    _check_names(document, (*key, "tables"), section.tables)
    _check_names(document, (*key, "cases"), section.cases)
    suite = Suite(
        name=name,
        declared_in=document.origin((*key, "implementations")),
        implementations=section.implementations,
        golden_from=golden_from,
        inputs=_inputs(document, key, section.inputs),
        params=_params(document, key, section.params),
        tables={
            table: _schema(document, (*key, "tables", table), raw) for table, raw in section.tables.items()
        },
        cases={},
        audit=None,
    )
    if section.audit and not section.audit.cases:
        _check_placeholders(document, key, suite, suite.inputs, suite.params)
    cases = {case: _case(document, suite, case, raw) for case, raw in section.cases.items()}
    suite = structs.replace(suite, cases=cases)
    return structs.replace(suite, audit=section.audit and resolve_audit(document, suite, section.audit))


def _inputs(document: Document, key: KeyPath, inputs: dict[str, str]) -> dict[str, Path]:
    _check_names(document, (*key, "inputs"), inputs)
    return {name: document.origin((*key, "inputs", name)).parent / path for name, path in inputs.items()}


def _params(document: Document, key: KeyPath, params: dict[str, Any]) -> dict[str, Any]:
    try:
        plain: dict[str, Any] = json.loads(
            json.dumps(params, allow_nan=False, default=lambda d: d.isoformat())
        )
    except ValueError:
        raise document.error((*key, "params"), "JSON has no nan or inf. Give it as a string.") from None
    return plain


def _schema(document: Document, key: KeyPath, section: TableSection) -> Schema:
    if key[-1].casefold() == "rejected":
        raise document.error(
            key, "rejected.csv is how an implementation refuses its input. Rename the table."
        )
    if not section.key and not section.columns:
        raise document.error(key, "declares no column, so nothing would be compared.")
    keys = {name: _column(document, (*key, "key", name), raw) for name, raw in section.key.items()}
    columns = {name: _column(document, (*key, "columns", name), raw) for name, raw in section.columns.items()}
    for name, column in keys.items():
        if column.allowance != "exact" or name in columns:
            raise document.error((*key, "key", name), "a key is exact, and is not listed in `columns` too.")
    for name, column in list(columns.items()):
        # An error column needs no declaration; a bare "float" says nothing more, and anything else misleads.
        if column.error and (column.error in keys or columns.pop(column.error, Column()) != Column()):
            problem = f'"{column.error}" would be stored and never compared, so it cannot be declared too.'
            raise document.error((*key, "columns", name, "error"), problem)
    return Schema(keys, columns, section.allow_empty)


def _column(document: Document, key: KeyPath, section: ColumnType | ColumnSection) -> Column:
    if isinstance(section, str):
        return Column(section)
    column = Column(**structs.asdict(section))
    if (column.error is None) != (column.cap is None):
        raise document.error(
            key, "`error` and `cap` go together: the cap bounds what a reported error allows."
        )
    if column.type != "float" and (column.allowance != "exact" or column.thresholds or not column.finite):
        raise document.error(key, f'"{column.type}" is always exact. Only a float takes a tolerance.')
    return column


def _case(document: Document, suite: Suite, name: str, section: CaseSection) -> Case:
    key = ("suites", suite.name, "cases", name)
    for part, given, defaults in (
        ("inputs", section.inputs, suite.inputs),
        ("params", section.params, suite.params),
    ):
        for new in given.keys() - defaults.keys():
            if meant := nearest(new, defaults, cutoff=0.8):
                problem = f'unknown key. Did you mean "{meant}"? If not, give the suite a default for it.'
                raise document.error((*key, part, new), problem)
    inputs = suite.inputs | _inputs(document, key, section.inputs)
    params = suite.params | _params(document, key, section.params)
    _check_placeholders(document, key, suite, inputs, params)
    for implementation in section.known:
        document.require((*key, "known"), implementation, suite.implementations, "in this suite")
    if len(section.known) == len(suite.implementations):
        raise document.error((*key, "known"), "names every implementation, so none could supply the golden.")
    edits = tuple(_edit(document, (*key, "edit"), edit, inputs) for edit in section.edit)
    rejects = (section.rejects,) if isinstance(section.rejects, str) else section.rejects
    return Case(suite.name, name, inputs, params, edits, rejects, section.known)


def _edit(document: Document, key: KeyPath, edit: Edit, inputs: dict[str, Path]) -> Edit:
    if edit.input is None and len(inputs) != 1:
        raise document.error(key, 'does not say which input to edit. Add `input = "NAME"`.')
    name = edit.input or next(iter(inputs))
    document.require(key, name, inputs, "an input of this case")
    return structs.replace(edit, input=name)


def _check_placeholders(
    document: Document, key: KeyPath, suite: Suite, inputs: Collection[str], params: Collection[str]
) -> None:
    available = {"input": inputs, "param": params}
    for name in suite.implementations:
        for word, detail in BRACED.findall(" ".join(document.content.implementations[name].command)):
            if detail and word in available:
                what = f"among the {word}s here, but implementations.{name}.command uses it"
                document.require(key, detail, available[word], what)
