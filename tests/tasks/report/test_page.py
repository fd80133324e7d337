from digitflow.tasks.report.page import duration, p_value, percent, points, share_of, shortened


def test_rounding_never_changes_the_meaning():
    assert [percent(share, 1) for share in (0, 1e-5, 0.5, 0.99999, 1, None)] == [
        *("0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%", "–")
    ]
    assert [p_value(p) for p in (0.0, 0.0499, 1.0)] == ["p < 0.001", "p = 0.049", "p = 1"]
    assert [duration(seconds) for seconds in (0.042, 12.34, 600)] == ["0.04 s", "12.3 s", "10.0 min"]


def test_few_images_earn_few_digits():
    assert [share_of(2 / 3, count) for count in (3, 300, 3000)] == ["67%", "66.7%", "66.67%"]
    assert [points(gap, 300) for gap in (-1 / 3, -1e-14)] == ["−0.3 points", "+0.0 points"]


def test_long_names_keep_the_ends_that_tell_them_apart():
    names = ("T-shirt/top", "species number 1", "species number 12")
    assert [shortened(name) for name in names] == ["T-shirt/top", "speci…ber 1", "speci…er 12"]
