import json
import pathlib
import subprocess

import pytest

from assay import AssayError, load_run


def write_rows(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture
def run(tmp_path, binary):
    """A run of two problems, whose scorer fails on one reply."""
    problems = write_rows(
        tmp_path / "p.jsonl", *({"id": name, "question": "1+1?", "answer": "2"} for name in ("07", "b"))
    )
    replies = [("07", "\\boxed{2}\u2028"), ("07", "\\boxed{3}"), ("b", "outage")]
    generations = write_rows(tmp_path / "g.jsonl", *({"problem_id": p, "completion": c} for p, c in replies))
    scorer = """while read -r l; do case $l in *outage*) echo '{"error":"down"}';; *) echo '{"score":1}';; esac; done"""
    flags = ["--problems", problems, "--generations", generations, "--scorer=math", "--scorer=program=0.5"]
    done = subprocess.run([binary, "score", *flags, "--program.command", scorer, "--out", tmp_path / "run"])
    assert done.returncode == 3
    return tmp_path / "run"


def test_a_run_as_a_frame(run):
    frame = load_run(run)
    assert list(frame.problem_id) == ["07", "07", "b"]
    assert list(frame.reward[:2]) == [1.5, 0.5]
    assert list(frame["metrics.math"][:2]) == [1, 0]
    assert (frame.prompt[0], frame.answer[0], frame.completion[0]) == ("1+1?", "2", "\\boxed{2}\u2028")
    assert list(frame.unscored.isna()) == [True, True, False]
    assert "down" in frame.unscored[2]
    metrics = json.loads((run / "metrics.json").read_text())["results"]["all"]
    assert (frame.accepted.mean(), frame.reward.mean()) == (metrics["accuracy"], metrics["avg_score"])


def test_stored_runs_of_every_format_still_open():
    manifests = list((pathlib.Path(__file__).parents[2] / "cmd/assay/testdata").glob("format*/**/run.json"))
    assert manifests
    for run in (manifest.parent for manifest in manifests):
        verdicts = [json.loads(line) for line in (run / "verdicts.jsonl").read_text().splitlines()]
        assert sorted(load_run(run).reward.dropna()) == sorted(verdict["reward"] for verdict in verdicts)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 99}')
    with pytest.raises(AssayError, match="use a newer Assay"):
        load_run(tmp_path)


def test_a_run_under_way(run):
    (run / "verdicts.jsonl").write_text('{"problem_id": "07", "sam')
    assert list(load_run(run).unscored[:2]) == ["not scored yet"] * 2
    for journal in ("verdicts", "generations", "failures"):
        (run / f"{journal}.jsonl").unlink()
    assert load_run(run).accepted.empty


def test_damage_is_named(run):
    replies = (run / "generations.jsonl").read_text()
    for text, message in [
        ("{\n" + replies, "generations.jsonl line 1: not valid JSON"),
        ("[]\n" + replies, "line 1: field 'problem_id'"),
        (replies + replies, "is there twice"),
        (replies.replace("{3}", "{2}"), "not that of its stored reply"),
    ]:
        (run / "generations.jsonl").write_text(text)
        with pytest.raises(AssayError, match=message):
            load_run(run)
    with pytest.raises(AssayError, match="not a run directory"):
        load_run(run.parent)
