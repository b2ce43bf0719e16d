import csv
import json
import signal
import subprocess
import time
from functools import partial

import cv2
import pytest
from commands import command, refusal, succeeds
from scenes import scene, smile, stamp_ns, visit, write_bag, write_video


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("smile.png", smile())
    return tmp_path


def test_a_video_and_a_bag_give_the_same_output_every_time(folder):
    frames = visit()[35:55]
    inputs = write_video(folder / "clip.avi", frames), write_bag(folder / "bag", frames)
    succeeds("analyze", *inputs, "--output", "out.jsonl", "--annotate", "out.mp4")
    text = (folder / "out.jsonl").read_text()
    assert succeeds("analyze", *inputs) == text

    records = [json.loads(line) for line in text.splitlines()]
    assert [record["frame"] for record in records] == [*range(20)] * 2
    assert [len(record["faces"]) for record in records] == ([1] * 10 + [0] * 10) * 2
    assert {(face["id"], face["label"]) for each in records for face in each["faces"]} == {
        (1, "happy")
    }
    assert records[21]["stamp"] == stamp_ns(1) / 10**9
    assert cv2.VideoCapture("out.mp4").get(cv2.CAP_PROP_FRAME_COUNT) == 40


def test_csv_has_a_row_per_face_or_empty_frame_and_no_formula(folder):
    cv2.imwrite("=1+1, two.png", scene(("astronaut", 150, 200), ("hopper", 450, 200)))
    cv2.imwrite("nobody.png", scene(size=(99, 51)))
    succeeds("analyze", ".", "--output", "out.csv", "--annotate", "all.avi")
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["source"], row["id"]) for row in rows] == [
        ("./=1+1, two.png", "1"),
        ("./=1+1, two.png", "2"),
        ("nobody.png", ""),
        ("smile.png", "1"),
    ]
    assert rows[3]["happy"] == rows[3]["confidence"]
    assert float(rows[3]["x"]) + float(rows[3]["width"]) / 2 == pytest.approx(320, abs=10)
    assert cv2.VideoCapture("all.avi").get(cv2.CAP_PROP_FRAME_COUNT) == 3


def test_a_photo_is_annotated_at_its_box(folder):
    (face,) = json.loads(succeeds("analyze", "smile.png", "--annotate", "out.png"))["faces"]
    x, y, _, height = map(round, face["box"])
    blue, green, red = cv2.imread("out.png")[y + height // 2, x]
    assert green > max(blue, red) + 50


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["absent.mp4"], "absent.mp4 does not exist"),
        (["smile.png", "junk.jpg"], "junk.jpg"),
        (["junk.mp4"], "junk.mp4"),
        (["junk.mcap"], "junk.mcap"),
        (["junk.db3"], "junk.db3"),
        (["junk.txt"], "not an image, a video or a bag"),
        (["smile.png", "--model", "junk.txt"], "not a usable model"),
        (["smile.png", "--smoothing", "-1"], "smoothing must be"),
        (["smile.png", "--smoothing", "lots"], "invalid float"),
        (["smile.png", "--output", "out.xls"], ".jsonl or .csv"),
        (["smile.png", "--output", "absent/out.csv"], "no folder absent"),
        (["smile.png", "--annotate", "smile.png"], "among the inputs"),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(folder, arguments, complaint):
    for suffix in ("jpg", "mp4", "mcap", "db3", "txt"):
        (folder / f"junk.{suffix}").write_text("junk " * 500)
    before = sorted(folder.iterdir())
    assert complaint in refusal("analyze", "--output", "a.csv", "--annotate", "a.mp4", *arguments)
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(folder, interruption):
    line = command("fer-ros", "analyze", *["smile.png"] * 2000, "--output", "out.csv")
    # A shell's background job ignores SIGINT, and would pass that on.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, stderr=subprocess.PIPE, preexec_fn=listen) as process:
        while process.poll() is None and not list(folder.glob(".partial-*/*")):
            time.sleep(0.05)
        process.send_signal(interruption)
        assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == 130
    assert [file.name for file in folder.iterdir()] == ["smile.png"]
