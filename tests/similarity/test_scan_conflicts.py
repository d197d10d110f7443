import pytest

from console.similarity.scan_conflicts import is_reported


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Keep a short timeout (30 s) on uploads", "Keep a short timeout (300 s) on uploads"),
        ("Call the client with retry(3)", "Call the client with retry(5)"),
        ("Wait 10 s and upload 5 MB at most", "Wait 30 s and upload 50 MB at most"),
        ("Enable the query cache in staging", "Disable the query cache in staging"),
    ],
)
def test_a_correction_is_reported(old, new):
    assert is_reported(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "Name the port that it listens on (e.g. 8080)",
            "Name the port that it listens on (e.g. 80)",
        ),
        ("A month costs 120 credits in 4 regions", "A month costs 900 credits in 6 regions"),
    ],
)
def test_other_examples_and_other_sums_are_not(old, new):
    assert not is_reported(old, new)
