import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from digitflow.tasks.errors import DigitflowError
from sources import csv, digits, encoded, gzipped, kaggle_rows, parquet, read, texts, zipped

IMAGES, LABELS = digits(30)
FLAT = IMAGES.reshape(30, -1)
HEADED = kaggle_rows(IMAGES, LABELS)
BARE = HEADED[1:]
FRAME = pd.DataFrame(BARE, columns=HEADED[0])
ONE_HOT = np.eye(10, dtype=int)[LABELS]


def savetxt(values, **options):
    buffer = io.StringIO()
    np.savetxt(buffer, values, **options)
    return buffer.getvalue()


def label_last(rows):
    return [[*row[1:], row[0]] for row in rows]


TEXTS = {
    "header": lambda: csv(HEADED),
    "no header": lambda: csv(BARE),
    "label last": lambda: csv(label_last(HEADED)),
    "label last, no header": lambda: csv(label_last(BARE)),
    "label in the middle": lambda: csv([*row[1:400], row[0], *row[400:]] for row in HEADED),
    "label in capitals": lambda: csv(HEADED).replace("label", "LABEL"),
    "label under any name": lambda: csv(HEADED).replace("label", "Ziffer"),
    "tabs": lambda: csv(HEADED, "\t"),
    "spaces": lambda: csv(BARE, " "),
    "aligned": lambda: savetxt(BARE, fmt="%4d"),
    "comma and space": lambda: csv(HEADED, ", "),
    "numpy.savetxt": lambda: savetxt(BARE),
    "numpy.savetxt with a header": lambda: savetxt(BARE, delimiter=",", header=",".join(HEADED[0])),
    "header of numbers": lambda: pd.DataFrame(BARE).to_csv(index=False),
    "header of numbers and an index": lambda: pd.DataFrame(BARE).to_csv(),
    "numbered pixels": lambda: pd.DataFrame(FLAT).assign(target=LABELS).to_csv(index=False),
    "pandas index": lambda: FRAME.to_csv(),
    "pandas index saved twice": lambda: pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "id": lambda: FRAME.set_axis([f"img-{row}" for row in range(30)]).to_csv(index_label="Id"),
    "file names": lambda: FRAME.set_axis([f"{row}.png" for row in range(30)]).to_csv(index_label="filename"),
    "file names and no header": lambda: csv([f"{place}.png", *row] for place, row in enumerate(BARE)),
    "id and no header": lambda: FRAME.to_csv(header=False),
    "R's row names": lambda: FRAME.to_csv(index_label=False, quoting=2),
    "columns sorted as text": lambda: FRAME.sort_index(axis=1).to_csv(index=False),
    "columns named for x and y": lambda: csv(
        [["label", *(f"x{x}_y{y}" for y in range(28) for x in range(28))], *BARE]
    ),
    "labels as exponents": lambda: csv([f"{row[0]:.0E}", *row[1:]] for row in BARE),
    "title": lambda: "Digits, as exported on Monday\n\n" + csv(HEADED),
    "title in a spreadsheet": lambda: "Digits" + "," * 784 + "\n" + csv(BARE),
    "a line of counts": lambda: "30 785\n" + csv(BARE, " "),
    "blank rows": lambda: "\n" + csv(HEADED[:9]) + "\n" + "," * 784 + "\n" + csv(HEADED[9:]) + "\n\n",
    "BOM and CRLF": lambda: "\ufeff" + csv(HEADED).replace("\n", "\r\n"),
    "BOM and no header": lambda: "\ufeff" + csv(BARE),
    "CR": lambda: csv(HEADED).replace("\n", "\r"),
    "no last newline": lambda: csv(BARE).rstrip(),
    "quotes": lambda: FRAME.to_csv(index=False, quoting=1),
    "trailing separator": lambda: csv([*row, ""] for row in HEADED),
    "files joined end to end": lambda: csv(HEADED[:11]) + csv([HEADED[0], *HEADED[11:]]),
    "files with a BOM joined": lambda: "\ufeff" + csv(BARE[:10]) + "\ufeff" + csv(BARE[10:]),
    "decimal commas": lambda: FRAME.astype(float).to_csv(index=False, sep=";", decimal=","),
    "one-hot first": lambda: csv(np.hstack([ONE_HOT, FLAT])),
    "one-hot last": lambda: csv(np.hstack([FLAT, ONE_HOT])),
    "pandas.get_dummies": lambda: pd.get_dummies(FRAME, columns=["label"]).to_csv(index=False),
    "list column": lambda: pd.DataFrame({"label": LABELS, "pixels": FLAT.tolist()}).to_csv(index=False),
    "spaced pixels": lambda: csv([["emotion", "pixels"], *([r[0], " ".join(map(str, r[1:]))] for r in BARE)]),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_as_it_is_saved(tmp_path, form):
    read(tmp_path, {"digits.csv": TEXTS[form]()}).assert_holds(IMAGES, LABELS)


@pytest.mark.parametrize("name", ["zip.train", "digits.txt", "digits", "digits.dat.gz", "digits.csv.zip"])
def test_text_under_any_suffix(tmp_path, name):
    pack = {"gz": gzipped, "zip": lambda text: zipped({"digits.csv": text})}.get(name.split(".")[-1], str)
    read(tmp_path, {name: pack(csv(BARE, "\t"))}).assert_holds(IMAGES, LABELS)


def test_fractions_with_decimal_commas(tmp_path):
    text = csv(kaggle_rows((IMAGES / 255).round(4), LABELS), ";").replace(".", ",")
    got = read(tmp_path, {"digits.csv": text})
    assert_allclose(got.pixels, IMAGES / 255, atol=1e-4)
    assert got.understood == (
        "digits.csv: 30 train images; 28×28, labelled by the column “label”; "
        "separated by semicolons with decimal commas, a header."
    )


def test_lines_keep_their_numbers_in_a_file_of_several_chunks(tmp_path):
    images, labels = digits(5000)
    got = read(
        tmp_path, {"train.csv": "Title\r\n\r\n" + csv(kaggle_rows(images, labels)).replace("\n", "\r\n")}
    )
    got.assert_holds(images, labels)
    assert got.facts["origin"] == [f"train.csv line {line:,}" for line in range(4, 5004)]


def test_a_label_last_is_found_in_a_file_sorted_by_class(tmp_path):
    images, labels = digits(3000)
    order = np.argsort(labels, kind="stable")
    text = csv(label_last(kaggle_rows(images[order], labels[order])[1:]))
    read(tmp_path, {"sorted.csv": text}).assert_holds(images[order], labels[order])


@pytest.mark.parametrize("gap", ["", "nan"])
def test_a_first_row_of_gaps_is_neither_a_title_nor_a_header(tmp_path, gap):
    faults = read(tmp_path, {"a.csv": csv([[5] + [gap] * 784, *BARE])}).facts["fault"]
    assert faults == ["missing"] + [None] * 30


def test_a_line_break_inside_a_cell_is_named(tmp_path):
    text = FRAME.assign(label=["two\nlines", *LABELS[1:]]).to_csv(index=False)
    assert "line break inside a cell" in read(tmp_path, {"a.csv": text}).facts["detail"][0]


@pytest.mark.parametrize("arrays", [FLAT, IMAGES / 255])
def test_arrays_that_pandas_printed_into_cells_are_named(tmp_path, arrays):
    text = pd.DataFrame({"label": LABELS, "image": list(arrays)}).to_csv(index=False)
    with pytest.raises(DigitflowError, match=r"a\.csv: its arrays run over several lines"):
        read(tmp_path, {"a.csv": text})


def test_text_labels_stay_as_written(tmp_path):
    names = ["007", "7", "NA", "None", "true", "été", "a, b", 'say "hi"', "=1+1", "1e3", "1.10", "1,000"]
    labels = [names[row % len(names)] for row in range(30)]
    assert read(tmp_path, {"a.csv": FRAME.assign(label=labels).to_csv(index=False)}).facts["label"] == labels


def test_rs_na_among_numbers_is_a_missing_label(tmp_path):
    text = csv(kaggle_rows(IMAGES, ["NA", *LABELS[1:]]))
    assert read(tmp_path, {"a.csv": text}).facts["label"] == [None, *texts(LABELS[1:])]


def test_a_first_image_that_pandas_made_the_header(tmp_path):
    first = [0] * 730 + list(range(1, 56))  # Its 729 repeats, 0.1 to 0.729, would make a square.
    text = pd.read_csv(io.StringIO(csv([first, *BARE]))).to_csv(index=False)
    read(tmp_path, {"a.csv": text}).assert_holds(IMAGES, LABELS)


def test_a_label_column_that_could_be_either_end_needs_the_setting(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 4, (30, 65))
    with pytest.raises(DigitflowError, match=r"data\.label=first or --set data\.label=last"):
        read(tmp_path, {"a.csv": csv(pixels)})
    read(tmp_path, {"a.csv": csv(pixels)}, label="last").assert_holds(
        pixels[:, :64].reshape(-1, 8, 8), pixels[:, 64]
    )


def test_two_likely_label_columns_need_the_setting(tmp_path):
    files = {"a.csv": FRAME.rename(columns={"label": "fine"}).assign(coarse=LABELS % 2).to_csv(index=False)}
    with pytest.raises(DigitflowError, match=r"(?s)could be fine and coarse.*data\.label=NAME"):
        read(tmp_path, files)
    read(tmp_path, files, label="Coarse").assert_holds(IMAGES, LABELS % 2)


def test_a_misspelt_label_setting_names_the_nearest_column(tmp_path):
    with pytest.raises(DigitflowError, match=r"no such column\. Did you mean label"):
        read(tmp_path, {"a.csv": csv(HEADED)}, label="lable")


@pytest.mark.parametrize("rows, columns", [(slice(4, 24), slice(4, 22)), (slice(7, 21), slice(0, 28))])
def test_an_oblong_image_needs_its_shape(tmp_path, rows, columns):
    images = IMAGES[:, rows, columns]
    files = {"a.csv": csv(kaggle_rows(images, LABELS))}
    with pytest.raises(DigitflowError, match=r"data\.shape"):
        read(tmp_path, files)
    read(tmp_path, files, shape=images.shape[1:]).assert_holds(images, LABELS)


def test_an_oblong_image_with_a_square_count_of_pixels_is_not_taken_for_a_square(tmp_path):
    wide = np.pad(IMAGES[:, 6:22], ((0, 0), (0, 0), (4, 4)))
    with pytest.raises(DigitflowError, match="more like 16×36 than 24×24"):
        read(tmp_path, {"a.csv": csv(kaggle_rows(wide, LABELS))})


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_colour_rows_interleaved_or_in_planes(tmp_path, axes):
    colour = np.stack([IMAGES, IMAGES // 2, 255 - IMAGES], -1)
    read(tmp_path, {"a.csv": csv(kaggle_rows(colour.transpose(axes), LABELS))}).assert_holds(colour, LABELS)


def test_a_column_may_name_the_splits(tmp_path):
    usage = ["Training"] * 20 + ["PublicTest"] * 10
    got = read(tmp_path, {"fer.csv": FRAME.assign(Usage=usage).to_csv(index=False)})
    got.assert_holds(IMAGES, LABELS)
    assert got.facts["split"] == ["train"] * 20 + ["test"] * 10


@pytest.mark.parametrize("header", [True, False])
def test_labels_in_a_file_of_their_own(tmp_path, header):
    tables = {"X_train.csv": pd.DataFrame(FLAT), "y_train.csv": pd.DataFrame(LABELS)}
    files = {name: table.to_csv(index=False, header=header) for name, table in tables.items()}
    read(tmp_path, files).assert_holds(IMAGES, LABELS)


@pytest.mark.parametrize("images", ["X.csv", "train.csv"])
def test_a_labels_file_is_told_from_a_list_of_the_classes(tmp_path, images):
    files = {images: csv(FLAT), "labels.csv": csv(LABELS[:, None]), "classes.txt": csv(zip("abcdefghij"))}
    read(tmp_path, files).assert_holds(IMAGES, LABELS)


def test_two_labels_files_need_a_choice_and_predictions_are_not_one(tmp_path):
    labels = csv(LABELS[:, None])
    files = {"train.csv": csv(HEADED), "X_test.csv": csv(FLAT), "y_test_pred.csv": labels}
    assert read(tmp_path, files).facts["split"][-1] == "unlabelled"
    with pytest.raises(DigitflowError, match=r"could be test_labels\.csv and y_test\.csv"):
        read(tmp_path, files | {"y_test.csv": labels, "test_labels.csv": labels})


@pytest.mark.parametrize("index", [{}, {"index_label": "id"}])
def test_labels_in_another_order_are_matched_by_id(tmp_path, index):
    labels = pd.DataFrame({"digit": LABELS, "writer": LABELS % 3})[::-1]
    files = {
        "X_train.csv": FRAME.drop(columns="label").to_csv(**index),
        "y_train.csv": labels.to_csv(**index),
    }
    read(tmp_path, files).assert_holds(IMAGES, LABELS)


@pytest.mark.parametrize("mark", ",.")
def test_thousands_are_not_taken_for_decimals(tmp_path, mark):
    rows = [[label, *(f"{257 * value:,}".replace(",", mark) for value in row)] for label, *row in BARE]
    with pytest.raises(DigitflowError, match="either thousands or decimals"):
        read(tmp_path, {"a.csv": csv(rows, ";")})


def test_a_table_with_no_labels_cannot_be_trained_on(tmp_path):
    with pytest.raises(DigitflowError, match=r"(?s)a\.csv has no labels.*data\.label"):
        read(tmp_path, {"a.csv": csv(kaggle_rows(IMAGES))})


@pytest.mark.parametrize("placeholder", ["", "?", -1])
def test_a_test_file_may_fill_its_label_column_with_a_placeholder(tmp_path, placeholder):
    files = {"train.csv": csv(HEADED), "test.csv": csv(kaggle_rows(IMAGES[:5], [placeholder] * 5))}
    assert read(tmp_path, files).facts["split"] == ["train"] * 30 + ["unlabelled"] * 5


@pytest.mark.parametrize(
    "frame, options",
    [
        (FRAME, {"header": False}),
        (FRAME.set_axis(np.arange(30)[::-1] ** 2), {"header": False}),
        (FRAME.assign(writer=np.arange(30) % 3), {"index": False}),
    ],
    ids=["index", "shuffled index", "writer"],
)
def test_another_column_does_not_stand_in_for_a_test_files_label(tmp_path, frame, options):
    def labels(test):
        got = read(tmp_path, {"train.csv": frame.to_csv(**options), "test.csv": test.to_csv(**options)})
        assert_array_equal(got.pixels[30:], IMAGES[:5])
        return got.facts["label"][30:]

    assert labels(frame[:5].drop(columns="label")) == [None] * 5
    assert labels(frame[:5]) == texts(LABELS[:5])


def test_a_column_that_counts_a_test_files_rows_needs_the_setting(tmp_path):
    files = {"train.csv": csv(BARE), "test.csv": pd.DataFrame(FLAT[:10]).to_csv(header=False)}
    with pytest.raises(DigitflowError, match=r"(?s)test\.csv counts its rows.*data\.label=first"):
        read(tmp_path, files)
    assert read(tmp_path, files, label="first").facts["label"][30:] == texts(range(10))


def test_a_label_stated_by_its_place_is_not_sought_in_a_test_file_with_an_id(tmp_path):
    files = {"train.csv": csv(HEADED), "test.csv": FRAME.drop(columns="label").to_csv(index_label="id")}
    assert read(tmp_path, files, label="first").facts["split"] == ["train"] * 30 + ["unlabelled"] * 30


def test_ucis_suffixes_name_the_splits(tmp_path):
    got = read(tmp_path, {"optdigits.tra": csv(BARE[:20]), "optdigits.tes": csv(BARE[20:])})
    assert got.facts["split"] == ["train"] * 20 + ["test"] * 10


def test_a_table_that_was_downloaded_twice_is_read_once(tmp_path):
    read(tmp_path, dict.fromkeys(["a.csv", "a (1).csv", "a - Copy.csv"], csv(BARE))).assert_holds(
        IMAGES, LABELS
    )


def test_a_workbook_is_refused_with_the_way_to_save_it(tmp_path):
    with pytest.raises(DigitflowError, match=r"a\.xlsx.*CSV UTF-8"):
        read(tmp_path, {"a.xlsx": zipped({"xl/workbook.xml": ""})})


def test_kaggles_zip_whole(tmp_path):
    files = {
        "train.csv": csv(HEADED[:21]),
        "test.csv": csv(kaggle_rows(IMAGES[20:])),
        "sample_submission.csv": csv([["ImageId", "Label"], *([row, 0] for row in range(1, 11))]),
    }
    got = read(tmp_path, {"digit-recognizer.zip": zipped(files)})
    assert_array_equal(got.pixels, IMAGES)
    assert got.facts["label"] == texts(LABELS[:20]) + [None] * 10
    assert got.facts["split"] == ["train"] * 20 + ["unlabelled"] * 10
    layout = {"header": ["ImageId", "Label"], "ids": texts(range(1, 11)), "rows": list(range(20, 30))}
    assert got.json("read/submission.json") == layout


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_text_that_is_not_utf8_is_refused_with_the_way_to_save_it(tmp_path, encoding):
    text = csv(kaggle_rows(IMAGES, ["été", "hiver"] * 15))
    with pytest.raises(DigitflowError, match=r"a\.csv.*not UTF-8.*CSV UTF-8"):
        read(tmp_path, {"a.csv": text.encode(encoding)})


def test_an_unreadable_test_file_is_not_passed_over(tmp_path):
    with pytest.raises(DigitflowError, match=r"test\.csv"):
        read(tmp_path, {"train.csv": csv(HEADED), "test.csv": csv(HEADED).encode("utf-16")})


def test_shards_merge_but_two_datasets_do_not(tmp_path):
    halves = csv(BARE[:15]), csv(BARE[15:])
    read(tmp_path, {"part-2.csv": halves[0], "part-10.csv": halves[1]}).assert_holds(IMAGES, LABELS)
    with pytest.raises(DigitflowError, match=r"(?s)more than one dataset.*data\.files"):
        read(tmp_path, {"digits.csv": halves[0], "fashion.csv": halves[1]})


PARQUETS = {
    "columns": lambda: pa.Table.from_pandas(FRAME),
    "pandas index": lambda: pa.Table.from_pandas(FRAME.set_axis(np.arange(30)[::-1] ** 2)),
    "categories": lambda: pa.Table.from_pandas(FRAME.astype({"label": str}).astype({"label": "category"})),
    "list": lambda: pa.table({"id": range(30), "pixels": FLAT.tolist(), "label": LABELS}),
    "nested list": lambda: pa.table({"image": IMAGES.tolist(), "label": LABELS}),
    "tensor": lambda: pa.table({"x": pa.FixedShapeTensorArray.from_numpy_ndarray(IMAGES), "y": LABELS}),
    "one-hot list": lambda: pa.table({"pixels": FLAT.tolist(), "label": ONE_HOT.tolist()}),
    "picture bytes": lambda: pa.table({"png": list(map(encoded, IMAGES)), "label": LABELS}),
}


@pytest.mark.parametrize("form", PARQUETS)
def test_parquet_as_it_is_saved(tmp_path, form):
    read(tmp_path, {"a.parquet": parquet(PARQUETS[form](), row_group_size=16)}).assert_holds(IMAGES, LABELS)


def test_parquet_as_hugging_face_stores_it(tmp_path):
    names = list("abcdefghij")
    about = {"huggingface": json.dumps({"info": {"features": {"label": {"names": names}}}})}

    def shard(images, labels):
        pictures = [{"bytes": encoded(image), "path": None} for image in images]
        return parquet(pa.table({"image": pictures, "label": labels}, metadata=about))

    files = {
        "README.md": "# Digits",
        "data/train-00000-of-00002-0a1b2c3d4e5f6a7b.parquet": shard(IMAGES[:10], LABELS[:10]),
        "data/train-00001-of-00002-ffeeddccbbaa9988.parquet": shard(IMAGES[10:20], LABELS[10:20]),
        "data/test-00000-of-00001.parquet": shard(IMAGES[20:], [-1] * 10),
    }
    got = read(tmp_path, files)
    assert_array_equal(got.pixels, IMAGES)
    assert got.facts["label"] == [names[label] for label in LABELS[:20]] + [None] * 10
    assert got.facts["split"] == ["train"] * 20 + ["unlabelled"] * 10


def test_parquet_that_is_cut_short(tmp_path):
    with pytest.raises(DigitflowError, match=r"a\.parquet is damaged or cut short"):
        read(tmp_path, {"a.parquet": parquet(PARQUETS["list"]())[:-99]})


def test_parquet_whose_columns_share_a_name(tmp_path):
    with pytest.raises(DigitflowError, match="several columns named pixel"):
        read(tmp_path, {"a.parquet": parquet(pa.table([LABELS, *FLAT.T], names=["label"] + ["pixel"] * 784))})


def test_a_labels_file_keeps_names_with_spaces_whole(tmp_path):
    names = [("Ankle boot", "Long sleeved top", "Red bag")[label % 3] for label in LABELS]
    files = {"X_train.csv": csv(FLAT), "y_train.csv": csv(zip(names))}
    read(tmp_path, files).assert_holds(IMAGES, names)


def test_a_one_hot_labels_file_of_many_classes_is_not_images(tmp_path):
    files = {"X_train.csv": csv(FLAT), "y_train.csv": csv(np.eye(26, dtype=int)[LABELS])}
    read(tmp_path, files).assert_holds(IMAGES, LABELS)
