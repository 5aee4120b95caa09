"""A suite's `audit` table, as it is written."""

from msgspec import Struct


class Declaration(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Holdout(Declaration, frozen=True):
    input: str
    column: str | None = None
    equals: str | None = None


class Predictions(Declaration, frozen=True):
    table: str
    column: str


class Feature(Declaration, frozen=True):
    range: tuple[float, float] | None = None
    categories: str | tuple[str, ...] | None = None
    nullable: bool = False


class Audit(Declaration, frozen=True):
    holdout: Holdout
    label: str
    predictions: Predictions
    id: str | None = None
    fitted: tuple[str, ...] = ()
    features: dict[str, Feature] = {}
    entity: str | None = None
    time: str | None = None
