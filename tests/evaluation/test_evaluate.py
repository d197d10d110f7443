import hashlib
import json


def lines(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_pairs_are_counted_by_label_without_touching_the_users_store(cli, team, tmp_path):
    file = lines(
        tmp_path / "pairs.jsonl",
        {"a": "Lint before pushing", "b": "LINT before pushing", "label": "duplicate"},
        {"a": "Lint before pushing", "b": "Never lint before pushing", "label": "conflict"},
        {"a": "Lint before pushing", "b": "Backups run at night", "label": "different"},
    )
    labels = cli.json("evaluate", "pairs", file)["labels"]
    assert [labels[label]["held"] for label in labels] == [1, 1, 0]
    assert labels["duplicate"]["duplicate"] == labels["conflict"]["conflict"] == 1
    assert cli.json("list")["lessons"] == []


def test_a_bad_line_is_named(cli, tmp_path):
    file = lines(tmp_path / "pairs.jsonl", {"a": "x", "b": "y", "label": "same"})
    assert "line 1: label" in cli.error("evaluate", "pairs", file)["message"]


def test_search_is_scored_on_named_answers_and_on_absent_things(cli, tmp_path):
    texts = ("Pin the Node version", "Backups run at night", "Lint before pushing")
    lessons = lines(tmp_path / "lessons.jsonl", *({"text": text} for text in texts))
    node, backups, _ = (hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts)
    questions = lines(
        tmp_path / "questions.jsonl",
        {"question": "which node version", "sha256": node},
        {"question": "when is data copied", "sha256": backups},
        {"question": "weather"},
    )
    report = cli.json("evaluate", "search", questions, lessons, "--others", "0")
    assert report["methods"] == {"words": {"recall_at_5": 0.5, "mrr": 0.5, "empty": 1}}

    lines(questions, {"question": "who is on call", "source_id": "elsewhere"})
    assert "who is on call" in cli.error("evaluate", "search", questions, lessons)["message"]
