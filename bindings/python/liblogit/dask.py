"""Fits and predictions on Dask arrays and data frames, with whichever scheduler is current.

The rows stay on the workers. Dask only carries the C library's questions and answers, and since
every task keeps its lineage, a lost worker's share is computed again.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
from dask.base import compute, is_dask_collection, persist
from dask.delayed import delayed
from dask.sizeof import sizeof

from . import _dataset, _partition
from ._coefficients import ModelHandle
from ._dataset import DatasetHandle
from ._errors import UsageError
from ._fit import fit_monitored
from ._labels import distinct_labels, outcomes
from ._library import encoded
from ._matrix import own_names
from ._model import Model
from ._options import OptionsHandle, make_options
from ._pairing import check_paired, shuffles
from ._path import Path, PathHandle, fit_path
from ._predict import Scale

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import DaskPathOptions, FitOptions, PredictOptions

__all__ = ["fit", "path", "predict"]

_FAN_IN = 16  # results that one task merges
_PER_ROW = ("y", "weights", "offset", "trials")


class _Part:
    """A partition on a worker. Its dataset is made once there, and does not travel with it."""

    def __init__(self, build: Callable[..., DatasetHandle], *arguments: Any) -> None:
        self.build, self.arguments = build, arguments

    @cached_property
    def rows(self) -> DatasetHandle:
        return self.build(*self.arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Part, (self.build, *self.arguments)

    def __sizeof__(self) -> int:
        """So that the scheduler sends tasks to the rows, and not the reverse."""
        return int(sizeof(self.arguments))


def _sum_over(parts: Sequence[Any], task: Callable[..., Any], merge: Callable[..., Any]) -> Any:
    """Merges task(part, number) in a fixed tree, so that the bits do not depend on the workers."""
    task, join = delayed(task), delayed(merge)
    results = [task(part, number) for number, part in enumerate(parts)]
    while len(results) > _FAN_IN:
        results = [join(*results[k : k + _FAN_IN]) for k in range(0, len(results), _FAN_IN)]
    return merge(*compute(*results, optimize_graph=False))


def _answer(question: bytes, threads: int, part: _Part, number: int) -> _partition.Answer:
    return _partition.answer(question, threads, part.rows, number)


def _ask(parts: Sequence[Any], threads: int, question: bytes) -> Any:
    return _sum_over(parts, partial(_answer, question, threads), _partition.merge_answers)


def _is_frame(values: Any) -> bool:
    return is_dask_collection(values) and hasattr(values, "map_partitions")


def _by_rows(X: Any) -> Any:
    if _is_frame(X):
        return X
    if not isinstance(X, da.Array) or X.ndim != 2:
        raise UsageError("X must be a Dask data frame, or a Dask array with rows and columns")
    if math.isnan(X.shape[1]):
        raise UsageError("X has an unknown number of columns; call compute_chunk_sizes()")
    return X.rechunk({1: -1})


def _known_chunks(values: Any) -> tuple[int, ...] | None:
    known = isinstance(values, da.Array) and not math.isnan(values.shape[0])
    return values.chunks[0] if known else None


def _count_blocks(values: Any) -> int:
    # Not npartitions: after a sort, that computes under a lock of Python 3.11's cached_property,
    # which a local cluster's scheduler may need as well.
    if _is_frame(values):
        return len(values.to_delayed(optimize_graph=False))
    return int(values.numblocks[0])


def _aligned(X: Any, values: Any, name: str) -> Any:
    """Values cut as X's rows are. Where sizes are unknown, each partition checks its own."""
    chunks = _known_chunks(X)
    if chunks and not _is_frame(values):
        values = da.asanyarray(values)
        if _known_chunks(values) and values.shape[0] != X.shape[0]:
            raise UsageError(f"{name} has {values.shape[0]} values for {X.shape[0]} rows")
        if _known_chunks(values):
            return values.rechunk({0: chunks})
    if not is_dask_collection(values) or _count_blocks(values) != _count_blocks(X):
        raise UsageError(f"{name} must be a Dask collection with the same partitions as X")
    return values


def _check_same_order(X: Any, given: Mapping[str, Any]) -> None:
    """Two runs of a merge, a sort or a shuffle may order the rows differently."""
    own = shuffles(X)
    for name, values in given.items():
        if shuffles(values) != own:
            raise UsageError(
                f"{name} and the predictors come from different runs of a Dask merge, sort or "
                "shuffle, so their rows may be in different orders; give columns of one Dask data "
                "frame, or persist() that frame before making arrays of it"
            )


def _paired_blocks(X: Any, given: Mapping[str, Any]) -> Iterator[tuple[Any, ...]]:
    """Each block of X with those of the other collections, all to be computed in one graph.

    Dask would optimize each for its own columns, and so shuffle or partition it in its own way.
    """
    given = {name: _aligned(X, values, name) for name, values in given.items()}
    _check_same_order(X, given)
    blocks = (each.to_delayed(optimize_graph=False) for each in (X, *given.values()))
    return zip(
        *(each.ravel() if isinstance(each, np.ndarray) else each for each in blocks), strict=True
    )


def _from_arrays(names: Sequence[str], event: Any, X: Any, *columns: Any) -> DatasetHandle:
    per_row: dict[str, Any] = dict(zip(names, columns, strict=True))
    return _dataset.from_arrays(X, event=event, **per_row)


def _labels_of(event: Any, part: _Part, _: int) -> list[Any]:
    return distinct_labels(part.arguments[1], event)


def _join_labels(*lists: list[Any]) -> list[Any]:
    return list(dict.fromkeys(chain(*lists)))


def _array_parts(X: Any, keywords: dict[str, Any]) -> Sequence[Any]:
    given = {name: values for name in _PER_ROW if (values := keywords.pop(name, None)) is not None}
    if "y" not in given:
        raise UsageError("give the outcomes y with a matrix")
    event = keywords.pop("event", None)
    make = delayed(partial(_Part, partial(_from_arrays, tuple(given), event)))
    parts = list(persist(*(make(*blocks) for blocks in _paired_blocks(X, given))))
    kind = getattr(getattr(given["y"], "dtype", None), "kind", "O")
    if event is not None or kind not in "biuf":
        # A third label may show only when the partitions are taken together.
        outcomes(_sum_over(parts, partial(_labels_of, event), _join_labels), event)
    return parts


def _beside(names: Sequence[str], frame: Any, *columns: Any) -> Any:
    """A partition with further columns, which `assign` alone would join by their labels."""
    given = dict(zip(names, columns, strict=True))
    check_paired({"the data": frame, **{name.strip("()"): each for name, each in given.items()}})
    for name, values in given.items():
        if len(values) != len(frame):
            raise UsageError(f"{name.strip('()')} must have the same partitions as the data")
    return frame.assign(**{name: values.array for name, values in given.items()})


def _formula_parts(
    formula: str, data: Any, steps: str, keywords: dict[str, Any]
) -> tuple[Sequence[Any], DatasetHandle]:
    """The partitions, once they agree on a design, and an empty one to show its columns."""
    if not _is_frame(data):
        raise UsageError("a formula takes a Dask data frame")
    columns = _dataset.name_arrays(keywords)
    if not all(map(_is_frame, columns.values())):
        raise UsageError("with a formula, weights, offset and trials are names or Dask series")
    design = _partition.Design(formula, steps, {**keywords, "progress": None})
    needs = _dataset.formula_needs(
        encoded(formula), [*map(str, data.columns), *columns], design.options()
    )
    data = data[[column for column, need in zip(data.columns, needs, strict=False) if need]]
    if columns:
        join = partial(_beside, tuple(columns))
        given = {name.strip("()"): values for name, values in columns.items()}
        frames = persist(*(delayed(join)(*blocks) for blocks in _paired_blocks(data, given)))
        empty = join(data._meta, *(values._meta for values in columns.values()))
    else:
        frames, empty = persist(*data.to_delayed()), data._meta
    while not (design.agreed and design.agreed.is_final):
        design = replace(design, agreed=_sum_over(frames, design.survey, _partition.merge_surveys))
    like = design.dataset(empty, 0)
    make = delayed(partial(_Part, design.dataset))
    return persist(*(make(frame, number) for number, frame in enumerate(frames))), like


@contextmanager
def _distributed(
    step: str, X: Any, y: Any, data: Any, names: Iterable[str] | None, keywords: dict[str, Any]
) -> Iterator[tuple[DatasetHandle, OptionsHandle | None]]:
    keywords = dict(keywords)
    for option in ("cluster", "impute", "imputation"):
        if keywords.pop(option, None) is not None:
            raise UsageError(
                f"{option} needs all the rows at once, so it does not apply to Dask data"
            )
    keywords["threads"] = 1 if keywords.get("threads") is None else keywords["threads"]
    like: DatasetHandle | int
    data = _dataset.formula_data(X, y, data, names)
    if isinstance(X, str):
        step = f"design {step}"
        parts, like = _formula_parts(X, data, step, keywords)
    else:
        X, keywords["y"] = _by_rows(X), y
        names = own_names(X) if names is None else names
        parts, like = _array_parts(X, keywords), len(X.columns) if _is_frame(X) else int(X.shape[1])
    with _partition.partitioned(like, partial(_ask, parts, keywords["threads"])) as rows:
        if names is not None:
            _dataset.set_names(rows, names)
        yield rows, make_options(step, keywords)


def fit(
    X: Any,
    y: Any = None,
    weights: Any = None,
    offset: Any = None,
    *,
    data: Any = None,
    trials: Any = None,
    names: Iterable[str] | None = None,
    **options: Unpack[FitOptions],
) -> Model:
    """`liblogit.fit` for Dask collections: `fit(X, y)` or `fit("dead ~ sex + age", frame)`.

    The model is the one that all the rows in memory would give. The partitions in use are
    persisted until it returns. `threads` is for each task, and is 1 by default.
    """
    keywords: dict[str, Any] = dict(options, weights=weights, offset=offset, trials=trials)
    with _distributed("fit", X, y, data, names, keywords) as (rows, settings):
        return Model(ModelHandle.made_by(fit_monitored, rows, None, settings), keywords)


def path(X: Any, y: Any = None, **options: Unpack[DaskPathOptions]) -> Path:
    """`liblogit.path` for Dask collections, which are given as for `fit`."""
    keywords: dict[str, Any] = dict(options)
    data, names = keywords.pop("data", None), keywords.pop("names", None)
    with _distributed("path", X, y, data, names, keywords) as (rows, settings):
        return Path(PathHandle.made_by(fit_path, rows, settings), keywords)


def _predict_block(predictor: Callable[..., Any], X: Any, offset: Any = None) -> Any:
    return predictor(X, offset=offset)


def _predict_partition(predictor: Callable[..., Any], name: str, X: Any, offset: Any) -> Any:
    return X[[]].assign(**{name: predictor(X, offset=offset)})[name]


def predict(
    model: Model,
    X: Any,
    scale: Scale = "risk",
    *,
    offset: Any = None,
    **options: Unpack[PredictOptions],
) -> Any:
    """`Model.predict` for each partition: a lazy Dask array, or a series with the frame's index."""
    keywords: dict[str, Any] = dict(options)
    X = _by_rows(X)
    predictor = partial(model.predict, scale=scale, **{"threads": 1, **keywords})
    if not isinstance(offset, str | None):
        offset = _aligned(X, offset, "offset")
        _check_same_order(X, {"offset": offset})
    if _is_frame(X):
        task = partial(_predict_partition, predictor, scale)
        return X.map_partitions(task, offset, meta=(scale, np.float64), align_dataframes=False)
    others = [] if offset is None else [offset, "i"]
    return da.blockwise(
        partial(_predict_block, predictor),
        *("i", X, "ij", *others),
        concatenate=True,
        align_arrays=False,
        meta=np.empty(0),
    )
