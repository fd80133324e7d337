import bz2
import io
import lzma
import stat
import struct
import tarfile
import zipfile

import pytest

from digitflow.tasks.errors import DigitflowError
from digitflow.tasks.unpacked import load_files
from sources import gzipped, prepare, tarred, zipped

FILES = {"set/3/a.png": b"three", "set/7/b.png": b"seven", "set/labels.csv": b"a,3\n"}


def unpacked(folder, files, **data):
    root = prepare(folder, files, "untar", **data).root
    source = {name: root / "source" / name for name in files}
    return {name: file.read() for name, file in load_files(source, root / "untar").items()}


def special(kind, target=""):
    entry = tarfile.TarInfo()
    entry.type, entry.linkname = kind, target
    return entry


@pytest.mark.parametrize(
    "name, content",
    [
        ("set.zip", zipped(FILES)),
        ("set.tar", tarred(FILES, "w")),
        ("set.tgz", tarred(FILES)),
        ("set.tar.bz2", tarred(FILES, "w:bz2")),
        ("set.tar.xz", tarred(FILES, "w:xz")),
        ("unpacked-by-a-browser.tar.gz", tarred(FILES, "w")),
        ("download", zipped(FILES)),
        ("windows.zip", zipped({name.replace("/", "\\"): content for name, content in FILES.items()})),
        ("dotted.tgz", tarred({f"./{name}": content for name, content in FILES.items()})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_gives_its_files(tmp_path, name, content):
    assert unpacked(tmp_path, {name: content}) == FILES


@pytest.mark.parametrize("suffix, pack", [("gz", gzipped), ("bz2", bz2.compress), ("xz", lzma.compress)])
def test_a_compressed_file_keeps_its_name(tmp_path, suffix, pack):
    assert unpacked(tmp_path, {f"a.csv.{suffix}": pack(b"1,2\n")}) == {f"a.csv.{suffix}": b"1,2\n"}


def test_an_archive_inside_another_becomes_a_folder(tmp_path):
    outer = zipped({"train.tgz": tarred({"3/a.png": b"three"}), "test.csv.gz": gzipped("1,2")})
    assert unpacked(tmp_path, {"all.zip": outer}) == {"train/3/a.png": b"three", "test.csv.gz": b"1,2"}


def test_clutter_is_not_data(tmp_path):
    clutter = ["set/.DS_Store", "__MACOSX/set/3/._a.png", "set/3/Thumbs.db", "set/.ipynb_checkpoints/a.png"]
    assert unpacked(tmp_path, {"set.zip": zipped(FILES | dict.fromkeys(clutter, b"x"))}) == FILES


def test_names_that_no_disk_could_hold_stay_apart(tmp_path):
    files = {"A/x.png": b"upper", "a/x.png": b"lower", "CON/a?.csv": b"reserved", "é" * 300 + ".csv": b"long"}
    assert unpacked(tmp_path, {"set.tgz": tarred(files)}) == files


def test_an_archive_beside_its_unpacked_copy_counts_once(tmp_path):
    pictures = {name: content for name, content in FILES.items() if name.endswith(".png")}
    assert unpacked(tmp_path, pictures | {"set.zip": zipped(pictures)}) == pictures
    with pytest.raises(DigitflowError, match=r"holds a second set/3/a\.png, and the two differ"):
        unpacked(tmp_path, pictures | {"set.zip": zipped({"set/3/a.png": b"edited"})})


def test_two_archives_that_differ_only_in_format_do_not_hide_each_others_files(tmp_path):
    with pytest.raises(DigitflowError, match=r"set/3/a\.png.*differ"):
        unpacked(tmp_path, {"set.zip": zipped({"3/a.png": b"one"}), "set.tgz": tarred({"3/a.png": b"two"})})


@pytest.mark.parametrize("pack", [tarred, zipped])
@pytest.mark.parametrize(
    "name", ["../out.csv", "a/../../out.csv", "..\\out.csv", "C:/out.csv", "{tmp}/out.csv"]
)
def test_a_member_cannot_lie_outside(tmp_path, pack, name):
    with pytest.raises(DigitflowError, match="would lie outside the archive's folder"):
        unpacked(tmp_path, {"set": pack({name.format(tmp=tmp_path): b"x"})})
    assert not list(tmp_path.rglob("out.csv"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
@pytest.mark.parametrize("target", ["../../private.csv", "{tmp}/private.csv"])
def test_a_link_cannot_lead_outside(tmp_path, kind, target):
    (tmp_path / "private.csv").write_text("private")
    with pytest.raises(DigitflowError, match=r"a\.csv is a link to .*private\.csv, outside the archive"):
        unpacked(tmp_path, {"set.tgz": tarred({"a.csv": special(kind, target.format(tmp=tmp_path))})})


def test_a_link_in_a_zip_cannot_lead_outside(tmp_path):
    entry = zipfile.ZipInfo("a.csv")
    entry.external_attr = stat.S_IFLNK << 16
    with pytest.raises(DigitflowError, match="outside the archive"):
        unpacked(tmp_path, {"set.zip": zipped({entry: "../private.csv"})})


def test_links_inside_stand_for_their_targets_and_devices_for_nothing(tmp_path):
    members = {
        "3/a.png": b"three",
        "3/soft.png": special(tarfile.SYMTYPE, "a.png"),
        "3/hard.png": special(tarfile.LNKTYPE, "3/a.png"),
        "three": special(tarfile.SYMTYPE, "3"),
        "loop": special(tarfile.SYMTYPE, "loop"),
        "pipe.csv": special(tarfile.FIFOTYPE),
    }
    names = ["3/a.png", "3/soft.png", "3/hard.png", "three/a.png"]
    assert unpacked(tmp_path, {"set.tgz": tarred(members)}) == dict.fromkeys(names, b"three")


@pytest.mark.parametrize(
    "name, content",
    [
        ("cut.tgz", tarred(FILES)[:-20]),
        ("cut.tar", tarred(FILES, "w")[:1100]),
        ("cut.zip", zipped(FILES)[:-30]),
        ("cut.csv.gz", gzipped("1,2\n" * 999)[:-9]),
        ("altered.tgz", tarred(FILES)[:-8] + bytes(8)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_archive_is_refused_and_not_read_in_part(tmp_path, name, content):
    with pytest.raises(DigitflowError, match=f"{name} is damaged or cut short"):
        unpacked(tmp_path, {name: content})


def test_a_zip_with_a_password_says_so(tmp_path):
    content = bytearray(zipped({"a.csv": "1"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(DigitflowError, match="needs a password"):
        unpacked(tmp_path, {"set.zip": bytes(content)})


def test_the_limit_on_files(tmp_path):
    assert len(unpacked(tmp_path, {"set.zip": zipped(FILES)}, max_files=3)) == 3
    with pytest.raises(DigitflowError, match=r"more than 2 files.*data\.max_files"):
        unpacked(tmp_path, {"set.zip": zipped(FILES)}, max_files=2)


def test_the_limit_on_size_holds_where_no_header_tells_the_size(tmp_path):
    with pytest.raises(DigitflowError, match=r"more than 0\.001 GB.*data\.max_gigabytes"):
        unpacked(tmp_path, {"a.csv.gz": gzipped(bytes(50_000_000))}, max_gigabytes=0.001)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.bin")) <= 1_000_000


def test_a_member_that_claims_to_be_huge_is_refused_unread(tmp_path):
    content = bytearray(zipped({"a.csv": "1"}))
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, 2**31)
    with pytest.raises(DigitflowError, match="more than 500 times its size"):
        unpacked(tmp_path, {"set.zip": bytes(content)})


def test_a_tar_header_that_claims_a_huge_name_is_refused_unread(tmp_path):
    entry = special(tarfile.GNUTYPE_LONGNAME)
    entry.size = 2**32
    with pytest.raises(DigitflowError, match="a header claims 4,294,967,296 bytes"):
        unpacked(tmp_path, {"set.tar": entry.tobuf(tarfile.GNU_FORMAT) + bytes(1024)})


def test_archives_nest_only_so_deep(tmp_path):
    content = b"1,2"
    for _ in range(5):
        content = zipped({"inner.zip": content})
    with pytest.raises(DigitflowError, match="inside 4 other archives"):
        unpacked(tmp_path, {"set.zip": content})


def test_a_zip_from_macos_keeps_its_accents(tmp_path):
    unflagged = zipped({"caf__/a.png": b"x"}).replace(b"caf__", "café".encode())
    assert zipfile.ZipFile(io.BytesIO(unflagged)).namelist() != ["café/a.png"]
    assert unpacked(tmp_path, {"set.zip": unflagged}) == {"café/a.png": b"x"}
