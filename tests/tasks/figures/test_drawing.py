import matplotlib
import numpy as np
import pytest

from digitflow.tasks.figures.chart import chart
from digitflow.tasks.figures.examples import examples_of
from digitflow.tasks.figures.font import label_font
from digitflow.tasks.figures.names import fit_names
from digitflow.tasks.figures.sheet import GAP, sheet, tile_width
from digitflow.tasks.figures.tiles import picture, signed


def test_short_names_are_kept_and_need_no_key():
    assert fit_names(["3", "crème", "$x$"], 200) == (["3", "crème", "$x$"], {})


def test_a_name_takes_a_second_line_before_it_is_cut():
    labels, key = fit_names(["ankle boot", "golden_retriever", "a much longer name"], 120)
    assert labels == ["ankle\nboot", "golden_\nretriever", "a much\nlonger…"]
    assert key == {labels[2]: "a much longer name"}


def test_changed_names_fit_stay_distinct_and_are_in_the_key():
    names = [
        "hippopotamus",
        "the very same start, 1",
        "the very same start, 2",
        "猫",
        "שלום",
        "#4",
        " ",
        "a\nb",
        "ok",
    ]
    labels, key = fit_names(names, 100, lines=1)
    assert labels[0].startswith("hip") and labels[1:] == ["#2", "#3", "#4", "#5", "#6", "#7", "#8", "ok"]
    assert all(label_font().getlength(label) <= 100 for label in labels)
    assert [key.get(label, label) for label in labels] == names


def test_signed_tiles_share_a_scale_with_orange_for_positive():
    strong, weak = map(np.asarray, signed(np.array([[-1, 0, 1], [-0.1, 0, 0.1]]).reshape(2, 1, 3, 1)))
    (negative, zero, positive) = strong[0].astype(int)
    assert negative[2] > negative[0] and positive[0] > positive[2] and zero.min() > 240
    assert weak.min() > 200


def test_all_zero_weights_are_drawn_as_zero():
    assert np.asarray(signed(np.zeros((1, 2, 2, 3)))[0]).tolist() == [[[128] * 3] * 2] * 2


def test_a_sheet_keeps_its_tiles_in_reading_order():
    page = sheet([picture(np.full((4, 4, 1), grey / 255)) for grey in (10, 20, 30, 40)], columns=3)
    pitch = tile_width(3) + GAP
    assert [page.getpixel((x * pitch, y * pitch))[0] for y in (0, 1) for x in (0, 1, 2)] == [
        *(10, 20, 30),
        *(40, 255, 255),
    ]


def test_a_chart_ignores_and_keeps_the_users_matplotlib_settings():
    def draw(figure):
        figure.subplots().set_title(r"$\frac{$")

    plain = chart(draw)
    with matplotlib.rc_context({"axes.facecolor": "black", "text.usetex": True}):
        before = dict.copy(matplotlib.rcParams)
        assert chart(draw).tobytes() == plain.tobytes()
        assert dict.copy(matplotlib.rcParams) == before


@pytest.mark.parametrize(("label", "expected"), [(0, [0, 2, 5]), (1, [6]), (2, [])])
def test_examples_are_spread_over_the_class(label, expected):
    assert examples_of(np.array([0, 0, 0, 0, 0, 0, 1]), label, 3) == expected
