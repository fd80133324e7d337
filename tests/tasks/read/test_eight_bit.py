import numpy as np
import pytest
from numpy.testing import assert_array_equal

from digitflow.tasks.read.eight_bit import parse_eight_bit


def test_every_value_is_parsed_beside_any_other():
    values = np.random.default_rng(0).integers(0, 256, (500, 40))
    assert_array_equal(parse_eight_bit([",".join(map(str, row)).encode() for row in values], 40), values)


@pytest.mark.parametrize(
    "cell", ["256", "300", "999", "1000", "0255", "", " 1", "-1", "1.0", "1e2", "x", "é"]
)
@pytest.mark.parametrize("place", range(4))
def test_any_other_cell_is_left_to_pyarrow(cell, place):
    cells = ["0", "255", "17", "3"]
    cells[place] = cell
    assert parse_eight_bit([",".join(row).encode() for row in (cells[:2], cells[2:])], 2) is None
