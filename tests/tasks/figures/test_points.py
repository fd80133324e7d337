import numpy as np

from digitflow.tasks.figures.points import bulk, spotlights


def test_the_box_ignores_a_far_outlier_and_never_collapses():
    points = np.stack([np.append(np.linspace(0, 1, 999), 1e6), np.zeros(1000)], axis=1)
    low, high = bulk(points)
    assert low[0] < 0 and 1 < high[0] < 1.1 and low[1] < 0 < high[1]


def test_a_spotlight_shows_its_own_points_the_right_way_up():
    points = np.array([[0.0, 0], [1, 1]])
    (plot,) = spotlights(points, [np.array([False, True])], 200)
    rows, columns = np.nonzero(np.asarray(plot)[..., 0] < 100)
    assert len(rows) and rows.max() < 20 and columns.min() > 180
