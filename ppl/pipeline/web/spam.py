"""Joins a crawl with a spam ranking, such as Waterloo's of ClueWeb."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from ppl.pipeline import (
    Collection,
    Delimited,
    Keyed,
    Operation,
    PipelineError,
    Rows,
    Side,
    count,
    resolved,
)
from ppl.runtime.formats.warc.records import WarcRecord
from ppl.runtime.records.batches import records


class SpamScores(Delimited):
    """Lines of a percentile and a page's ID. The lower the percentile, the likelier it is spam."""

    def __init__(self) -> None:
        super().__init__(" ", names=["percentile", "id"], types={"percentile": float}, quote=None)


class ScoreOfPage(Operation):
    batched = native = True
    takes = "builtins.dict"
    gives = "builtins.tuple"

    def __call__(self, batch: Any) -> Keyed:
        rows = (
            batch
            if isinstance(batch, Rows)
            else Rows.of(pa.RecordBatch.from_pylist(records(batch)))
        )
        scored = pc.is_valid(rows["percentile"])
        return Keyed(rows["id"].filter(scored), rows["percentile"].filter(scored))


@dataclass
class NameOfPage:
    field: str

    def __call__(self, record: WarcRecord) -> str:
        return getattr(record, self.field) or ""


@dataclass
class DropSpam:
    above: float | Side[float]
    keep_unscored: bool

    def __call__(self, pair: tuple[str, tuple[WarcRecord, float | None]]) -> Iterator[WarcRecord]:
        _, (record, percentile) = pair
        count("pages_without_a_score", percentile is None)
        if self.keep_unscored if percentile is None else percentile > resolved(self.above):
            yield record


def drop_spam(
    crawl: Collection[WarcRecord],
    scores: Collection[dict[str, Any]],
    above: float | Side[float] = 70,
    *,
    by: Literal["id", "url"] = "id",
    keep_unscored: bool = False,
) -> Collection[WarcRecord]:
    """The records whose percentile is above the limit, in the order of their IDs or URLs."""
    if by not in ("id", "url"):
        raise PipelineError(f"pages are joined by 'id' or 'url', not by {by!r}")
    # A page that is listed twice must not come out twice.
    percentiles: Collection[tuple[str, float]] = scores.transform(ScoreOfPage).mean()
    joined = crawl.split(NameOfPage(by)).join(percentiles, "left")
    return joined.transform(DropSpam(above, keep_unscored))
