"""Parses the commonest rows, whole numbers from 0 to 255, several times as fast as pyarrow does."""

from collections.abc import Sequence

import numpy as np

_VALUES_AT_ONCE = 2**17  # Few enough for the work to stay in the cache.


def parse_eight_bit(rows: Sequence[bytes], length: int) -> np.ndarray | None:
    """Each row has `length` fields, parted by single bytes. None if any is not such a number."""
    step = max(1, _VALUES_AT_ONCE // length)
    values = np.empty((len(rows), length), np.uint8)
    for start in range(0, len(rows), step):
        if (some := _parse(rows[start : start + step], length)) is None:
            return None
        values[start : start + step] = some
    return values


def _parse(rows: Sequence[bytes], length: int) -> np.ndarray | None:
    digits = np.frombuffer(b"\n".join([b"\n\n", *rows, b""]), np.uint8) - ord("0")
    is_digit = digits < 10
    digits *= is_digit
    # Every byte is taken to end a field, with the three before it as the digits. The true ends are kept.
    is_end, has_ones, has_tens, has_hundreds = ~is_digit[3:], is_digit[2:-1], is_digit[1:-2], is_digit[:-3]
    hundreds, rest = digits[:-3] * has_tens, 10 * digits[1:-2] + digits[2:-1]
    is_bad = is_end & (~has_ones | (hundreds + (rest > 55) > 2))
    is_too_long = is_digit[3:] & has_ones & has_tens & has_hundreds
    if np.count_nonzero(is_end) != len(rows) * length or is_bad.any() or is_too_long.any():
        return None
    return np.compress(is_end, 100 * hundreds + rest).reshape(len(rows), length)
