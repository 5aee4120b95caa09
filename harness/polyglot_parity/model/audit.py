"""A suite's `audit` table, as it is written."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class Declaration(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Holdout(Declaration, frozen=True):
    """A whole input, or those of its rows in which `column` equals a value."""

    input: str
    column: str | None = None
    equals: str | int | bool | None = None


class Predictions(Declaration, frozen=True):
    """Where the pipeline's answer for each holdout row is. Every column of the table is watched."""

    table: str
    column: str
    id: str | None = None  # by default the column named like the input's id, or else the only key
    ignore: tuple[str, ...] = ()  # columns that are meant to follow the batch, such as a rank


class Folds(Declaration, frozen=True):
    """The column that assigns rows to the folds of a cross-validation."""

    input: str
    column: str
    predictions: Predictions | None = None
    only: tuple[str | int, ...] = ()  # the folds to probe; by default the first and the last


class Feature(Declaration, frozen=True):
    """The values that the pipeline accepts in one column. Probes stay within them."""

    range: tuple[float, float] | None = None
    categories: Literal["open"] | Annotated[tuple[str | int, ...], Meta(min_length=1)] | None = None
    nullable: bool = False


class Audit(Declaration, frozen=True):
    """What `audit` needs to change the holdout, and only the holdout."""

    label: str
    predictions: Predictions
    features: Annotated[dict[str, Feature], Meta(min_length=1)]
    holdout: Holdout | None = None
    folds: Folds | None = None
    train: str | None = None  # the training input, where the holdout is a file of its own
    id: str | None = None
    fitted: tuple[str, ...] = ()
    entity: str | None = None
    time: str | None = None
    late: tuple[str, ...] = ()  # columns known only after the outcome
    causal: bool = False
    random: bool = False
    tolerance: Annotated[float, Meta(gt=0, le=1e-3)] = 1e-6
    cases: tuple[str, ...] = ()  # by default the suite's own inputs and params

    @property
    def parts(self) -> dict[str, Holdout | Folds]:
        """The declared ways to hold rows out, by their keys."""
        return {key: part for key, part in (("holdout", self.holdout), ("folds", self.folds)) if part}
