"""Checks that a suite's `audit` table fits the rest of the suite. Whether it fits the data is seen later."""

from msgspec import structs

from polyglot_parity.config.document import Document, KeyPath
from polyglot_parity.model.audit import Audit, Predictions
from polyglot_parity.model.project import Suite
from polyglot_parity.sheet import fold


def resolve_audit(document: Document, suite: Suite, audit: Audit) -> Audit:
    key = ("suites", suite.name, "audit")
    for case in audit.cases:
        document.require((*key, "cases"), case, suite.cases, "a case of this suite")
    for inputs in [suite.cases[case].inputs for case in audit.cases] or [suite.inputs]:
        for part, name in (
            {part: rows.input for part, rows in audit.parts.items()} | {"train": audit.train}
        ).items():
            if name is not None:
                document.require((*key, part), name, inputs, "an input of this suite")
    if not audit.parts:
        raise document.error(key, "needs `holdout`, `folds` or both, to know which rows to change.")
    if audit.holdout and (audit.holdout.column is None) != (audit.holdout.equals is None):
        raise document.error((*key, "holdout"), "`column` and `equals` go together.")
    if audit.train and (not audit.holdout or audit.holdout.column or audit.holdout.input == audit.train):
        raise document.error((*key, "train"), "applies only where the holdout is another, whole input.")
    parts = {f"{name}.{column}": name for name, table in suite.tables.items() for column in table.columns}
    for name in audit.fitted:
        document.require((*key, "fitted"), name, [*suite.tables, *parts], "a table, or table.column")
        if audit.predictions.table in (name, parts.get(name)):
            raise document.error(
                (*key, "fitted"), f'"{name}" holds the predictions, which follow the holdout.'
            )
    if audit.fitted and not audit.holdout:
        raise document.error((*key, "fitted"), "needs `holdout`: each fold trains the models of the others.")
    _check_features(document, key, audit)
    folds = audit.folds
    if folds:
        own = _predictions(document, (*key, "folds"), suite, audit, folds.predictions or audit.predictions)
        folds = structs.replace(folds, predictions=own)
    predictions = _predictions(document, key, suite, audit, audit.predictions)
    return structs.replace(audit, predictions=predictions, folds=folds)


def _check_features(document: Document, key: KeyPath, audit: Audit) -> None:
    roles = {"label": audit.label, "id": audit.id} | {part: rows.column for part, rows in audit.parts.items()}
    taken = {fold(name): role for role, name in roles.items() if name}
    for name, feature in audit.features.items():
        at = (*key, "features", name)
        if fold(name) in taken:
            raise document.error(at, f"is the column of `{taken[fold(name)]}` already. Remove one.")
        taken[fold(name)] = f"features.{name}"
        if (feature.range is None) == (feature.categories is None):
            raise document.error(
                at, 'needs either `range = [LOW, HIGH]` or `categories` (a list, or "open").'
            )
        if feature.range and not feature.range[0] < feature.range[1]:
            raise document.error((*at, "range"), "must be [LOW, HIGH], with LOW below HIGH.")


def _predictions(
    document: Document, key: KeyPath, suite: Suite, audit: Audit, predictions: Predictions
) -> Predictions:
    """With the column that holds the ids filled in."""
    key = (*key, "predictions")
    document.require(key, predictions.table, suite.tables, "a table of this suite")
    schema, what = suite.tables[predictions.table], f"a column of {predictions.table}"
    document.require(key, predictions.column, schema.columns, what)
    for name in predictions.ignore:
        document.require(
            (*key, "ignore"), name, schema.columns.keys() - {predictions.column}, "one of its other columns"
        )
    if audit.id is None:
        if predictions.id or [column.type for column in schema.key.values()] not in ([], ["int"]):
            problem = f"{predictions.table} has a key, so the audit needs `id`: the input's column for it."
            raise document.error(key, problem)
        return predictions
    alike = [name for name in schema.types if fold(name) == fold(audit.id)] or list(schema.key)
    if predictions.id is None and len(alike) != 1:
        raise document.error(
            key, f'which column of {predictions.table} holds "{audit.id}"? Add `id = "NAME"`.'
        )
    document.require(key, predictions.id or alike[0], schema.types, what)
    return structs.replace(predictions, id=predictions.id or alike[0])
