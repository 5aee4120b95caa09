"""Old and new values of a golden, for whoever reviews the change."""

from polyglot_parity.compare import compare
from polyglot_parity.judge.evidence import cell_grid, refusal_grid, reshaped
from polyglot_parity.judge.outcomes import fault_places
from polyglot_parity.model.outcome import Answered, Result
from polyglot_parity.model.report import Grid
from polyglot_parity.model.schema import Schema


def changed_values(
    schemas: dict[str, Schema], old: Result, new: Result, known: str | None = None
) -> list[Grid]:
    """Every change to an existing value or row. A new table or column changes none."""
    whose = f"known difference in {known}: " if known else ""
    if not (isinstance(old, Answered) and isinstance(new, Answered)):
        return (
            [] if fault_places(old) == fault_places(new) else [refusal_grid(whose, {"old": old, "new": new})]
        )
    grids = []
    for name, schema in schemas.items():
        if name in old.tables and name in new.tables:
            was, now = old.tables[name], new.tables[name]
            now = now.select(
                [column for column in now.column_names if column in [*was.column_names, *schema.key]]
            )
            # Exactly: a value that is replaced has changed, even where it moved within its tolerance.
            exact = schema.without_tolerance()
            diff = compare(exact, was, now)
            grids += [Grid(f"{whose}{name}: {phrase}") for phrase in reshaped(diff, "old", "new")]
            for column in diff.differing:
                grids.append(
                    cell_grid(whose, name, schema, {"old": was, "new": now}, ("old", "new"), diff, column)
                )
    return grids
