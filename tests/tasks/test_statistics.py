import numpy as np
import pytest
from scipy.stats import binomtest

from digitflow.tasks.statistics import paired_test, wilson_interval


@pytest.mark.parametrize(("right", "count"), [(0, 5), (5, 5), (1, 2), (9956, 10_000)])
def test_the_interval_is_wilsons(right, count):
    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert wilson_interval(right, count) == pytest.approx((expected.low, expected.high))


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 1), (0, 6), (7, 7), (30, 14), (20_000, 20_500)])
def test_the_paired_test_is_exact_and_ignores_agreement(only_a, only_b):
    a, b = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [only_a, only_b, 500, 40], axis=1)
    paired = paired_test(a, b)
    assert (paired.only_a, paired.only_b) == (only_a, only_b)
    assert paired.p_value == pytest.approx(binomtest(only_a, only_a + only_b).pvalue)


def test_models_that_always_agree_do_not_differ():
    assert paired_test(np.ones(9), np.ones(9)).p_value == 1
