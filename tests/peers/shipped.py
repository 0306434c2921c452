"""Whether treestab's tree predicts as a fitted scikit-learn tree does, wherever they could part."""

import numpy as np
import pandas as pd


def hard_rows(estimator, table):
    """The training rows, and for each split one of its own rows moved to the edges of the rule.

    The edges are the threshold, its neighbours as doubles and as float32s, the doubles at which
    rounding to float32 changes sides, and a gap.
    """
    tree, cells = estimator.tree_, np.asarray(table, dtype=float)
    first_row = np.asarray(estimator.decision_path(table).argmax(axis=0)).ravel()
    moved = [cells]
    for node in np.flatnonzero(tree.children_left >= 0):
        single = _with_neighbours(np.float32([tree.threshold[node]])).astype(float)
        edges = np.array([tree.threshold[node], *single, *(single[1:] + single[:-1]) / 2])
        edges = _with_neighbours(edges[np.abs(edges) < 1e30])
        edges = np.append(edges, np.nan)
        rows = np.tile(cells[first_row[node]], (len(edges), 1))
        rows[:, tree.feature[node]] = edges
        moved.append(rows)
    rows = np.concatenate(moved)
    return pd.DataFrame(rows, columns=table.columns) if hasattr(table, "columns") else rows


def assert_predicts_alike(result, estimator, rows):
    if hasattr(estimator, "classes_"):
        assert result.classes == tuple(map(str, estimator.classes_))
        np.testing.assert_allclose(result.predict(rows), estimator.predict_proba(rows), 1e-9, 1e-12)
    else:
        np.testing.assert_allclose(result.predict(rows), estimator.predict(rows), 1e-9, 1e-12)


def _with_neighbours(values):
    far = values.dtype.type(np.inf)
    return np.concatenate([np.nextafter(values, -far), values, np.nextafter(values, far)])
