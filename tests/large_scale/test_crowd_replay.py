"""Replaying tables of labels."""

import csv

import numpy as np
import pytest

from omdp_lib.large_scale import crowd

ROWS = [
    ("a", 1, "cat"),
    ("a", 2, "cat"),
    ("a", 3, "dog"),
    ((0, 1), 1, "dog"),
    (7, 1, "cat"),
    (7, 2, "dog"),
]
TRUTH = {"a": "cat", (0, 1): "cat", 7: "dog"}


@pytest.mark.parametrize("policy", [*crowd.baselines().values(), crowd.learn(3, 6)])
def test_the_whole_budget_buys_every_row_once(policy):
    labels = crowd.Labels(ROWS, TRUTH)
    result = crowd.replay(policy, labels, budget=6, runs=20)
    assert (result.votes.no.T == [2, 0, 1]).all() and (result.votes.yes.T == [1, 1, 1]).all()
    assert (result.error[[0, -1]] == 1.5).all()
    assert result.doubt[-1] == pytest.approx(5 / 16 + 1 / 4 + 1 / 2)


def test_one_label_each_errs_as_often_as_the_rows_do():
    result = crowd.replay(crowd.RoundRobin(), crowd.Labels(ROWS, TRUTH), 3, runs=10_000)
    assert result.final_error == pytest.approx(1 / 3 + 1 + 1 / 2, abs=0.03)


def test_without_truth_the_majority_is_right_and_ties_are_not_scored():
    assert crowd.Labels(ROWS).truth.tolist() == [0, 1, -1]
    assert crowd.replay(crowd.OptKG(), ROWS, 6).final_error == 0


def test_arrays_and_csv_readers_give_one_table():
    lines = ["label,item,worker", "1,5,0", "0,5,1", "0,6,0"]
    array = np.array([[5, 0, 1], [5, 1, 0], [6, 0, 0]])
    for rows in [array, array.astype(float), map(tuple, array), csv.DictReader(lines)]:
        assert crowd.Labels(rows).counts.tolist() == [[1, 1], [0, 1]]


def test_data_frames():
    import pandas as pd

    frame = pd.DataFrame(ROWS, columns=["item", "worker", "label"])
    for rows in [frame, frame[["label", "item", "worker"]].assign(time=0), pd.DataFrame(ROWS)]:
        assert crowd.Labels(rows, pd.Series(TRUTH)).truth.tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match=r"rows\[1\] has <NA> as its worker"):
        crowd.Labels(frame.assign(worker=pd.array([1, None, 3, 1, 1, 2], "Int64")))


@pytest.mark.parametrize("names", ["worker task label", "Worker Item Label", "who item label"])
def test_a_named_column_is_never_taken_for_another(names):
    import pandas as pd

    frame = pd.DataFrame([(1, "a", 0), (2, "a", 0), (3, "b", 1)], columns=names.split())
    forms = [frame.to_dict("records"), frame.to_records(index=False), frame.itertuples(index=False)]
    for rows in [frame, *forms]:
        labels = crowd.Labels(rows)
        assert labels.items == ["a", "b"] and labels.counts.tolist() == [[2, 0], [0, 1]]
    with pytest.raises(ValueError, match=r"columns \['x', 'y', 'z', 'time'\]"):
        crowd.Labels(frame.set_axis(list("xyz"), axis=1).assign(time=0))
    indexed = frame.set_axis(["worker", "item", "label"], axis=1).set_index("item").assign(time=0)
    assert crowd.Labels(indexed).items == ["a", "b"]
    with pytest.raises(ValueError, match=r"which is which.*rename"):
        crowd.Labels(frame.set_axis(["annotator", "image", "label"], axis=1))
    with pytest.raises(ValueError, match="same name"):
        crowd.Labels(frame.set_axis(["item", "item", "label"], axis=1))


@pytest.mark.parametrize(
    ("rows", "truth", "message"),
    [
        ([*ROWS, ("a", 4, "fox")], None, r"rows\[6\] has a third label, 'fox'"),
        ([*ROWS, ("a", 4, None)], None, r"rows\[6\] has None as its label"),
        ([(np.nan, 4, 1)], None, r"rows\[0\] has nan as its item"),
        ([("a", " ", 1)], None, "as its worker, which is a gap"),
        ([([1], 2, 1)], None, "not hashable"),
        ([("a", 1)], None, r"rows\[0\] is"),
        ([], None, "empty"),
        ("labels.csv", None, "pandas or csv"),
        (ROWS, {"b": "cat"}, "no row labels"),
        (ROWS, {"a": "fox"}, r"truth\[0\] has a third label"),
        (ROWS, [("a", "cat"), ("a", "dog")], r"truth\[1\] contradicts"),
    ],
)
def test_bad_tables_are_refused_by_row(rows, truth, message):
    with pytest.raises(ValueError, match=message):
        crowd.Labels(rows, truth)


def test_the_budget_cannot_pass_the_table():
    with pytest.raises(ValueError, match=r"budget is 7.*from 0 to 6"):
        crowd.replay(crowd.Uniform(), ROWS, 7)
