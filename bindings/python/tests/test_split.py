import numpy as np
import pandas as pd
import polars as pl
import pytest

import liblogit


def parts_of(result):
    return result.train, result.validation, result.test


@pytest.mark.parametrize("seed", range(20))
def test_each_part_has_its_share_of_rows_and_of_events(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(30, 600))
    data = {"y": rng.random(n) < 0.2, "site": rng.integers(0, 12, n), "x": rng.random(n)}
    shares = [0.7, 0.1, 0.2]
    result = liblogit.split(data, "y", shares=shares, strata="site", seed=seed)
    assert sorted(np.concatenate(parts_of(result))) == list(range(n))
    for rows, share in zip(parts_of(result), shares, strict=True):
        assert abs(len(rows) - share * n) < 1
        assert abs(data["y"][rows].sum() - share * data["y"].sum()) < 2
        assert abs((data["site"][rows] == 3).sum() - share * (data["site"] == 3).sum()) < 3


def test_every_row_is_as_likely_to_be_held_out():
    X, y = np.arange(40.0)[:, None], np.arange(40) % 4 == 0
    tests = [liblogit.split(X, y, shares=[0.7, 0.3], seed=seed).test for seed in range(1000)]
    counts = np.bincount(np.concatenate(tests))
    assert np.abs(counts - 300).max() < 4 * np.sqrt(1000 * 0.3 * 0.7)


@pytest.mark.parametrize("seed", range(10))
def test_a_patient_never_straddles_parts(seed):
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(np.arange(200), rng.geometric(0.25, 200)))
    y = (rng.random(200) < 0.2)[patient]
    result = liblogit.split(rng.random((len(y), 2)), y, cluster=[f"p{k}" for k in patient])
    assert sum(len(set(patient[rows])) for rows in parts_of(result)) == 200
    assert result.parts.clusters.sum() == 200
    for rows, share in zip(parts_of(result), [0.6, 0.2, 0.2], strict=True):
        assert len(rows) / len(y) == pytest.approx(share, abs=0.02)
        assert y[rows].sum() / y.sum() == pytest.approx(share, abs=0.04)


def test_identical_rows_on_both_sides_are_counted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.choice([0.0, -0.0, 1.5, np.nan, *range(2, 30)], 300),
            "day": pd.to_datetime("2020-01-01") + pd.to_timedelta(rng.integers(0, 2, 300), "D"),
            "y": rng.choice(["no", "yes"], 300),
        }
    )
    keys = list(frame.fillna({"x": -1}).itertuples(index=False))
    result = liblogit.split(frame.assign(id=range(300)), "y", ignore="id")
    seen, expected = set(), []
    for rows in parts_of(result):
        expected.append(sum(keys[i] in seen for i in rows))
        seen |= {keys[i] for i in rows}
    assert list(result.parts.identical) == expected
    assert result.n_distinct == len(seen)
    assert "flatter" in result.notes[0]
    together = liblogit.split(frame, "y", together=True)
    assert sum(len({keys[i] for i in rows}) for rows in parts_of(together)) == len(seen)


def test_a_file_and_a_frame_split_alike(tmp_path):
    frame = pl.DataFrame({"id": range(50), "y": [0, 1] * 25})
    frame.write_csv(tmp_path / "all.csv")
    liblogit.split(tmp_path / "all.csv", "y", prefix=tmp_path / "part", seed=4)
    written = pl.read_csv(tmp_path / "part-test.csv")["id"].to_list()
    assert written == list(liblogit.split(frame, "y", seed=4).test)


def test_refusals():
    data = {"y": [0, 1] * 5, "id": [1, 2, None] + [3] * 7}
    with pytest.raises(liblogit.DataError, match="row 3, column 'id'"):
        liblogit.split(data, "y", cluster="id")
    with pytest.raises(liblogit.DataError, match="row 3"):
        liblogit.split(data, "y", cluster=np.array(data["id"], "M8[D]"))
    with pytest.raises(liblogit.DataError, match="only 2 clusters"):
        liblogit.split(data, "y", cluster=[1] * 5 + [2] * 5)
    with pytest.raises(liblogit.UsageError, match="overwrite"):
        liblogit.split(data, "y", overwrite=True)
