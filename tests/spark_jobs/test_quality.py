import pytest

from spark_jobs.load.quality import surprises

LAST = {"decks": 10_000, "empty_rate": 0.02, "mean_like": 0.3, "models": [4]}


@pytest.mark.parametrize(
    ("change", "viewers", "reason"),
    [
        ({"decks": 9000}, 10_000, "10000 viewers got 9000 decks"),
        ({"decks": 10_001}, 10_000, "10000 viewers got 10001 decks"),
        ({"decks": 4000}, 4000, "decks fell from 10000 to 4000"),
        ({"empty_rate": 0.4}, 10_000, "empty decks rose from 2% to 40%"),
        ({"mean_like": 0.1}, 10_000, "the same model's mean score moved from 0.3 to 0.1"),
    ],
)
def test_a_bad_run_gets_its_reason(change, viewers, reason):
    assert surprises(LAST | change, viewers, LAST) == [reason]


def test_a_new_model_a_first_run_and_a_tiny_installation_are_no_surprise():
    assert not surprises(LAST | {"mean_like": 0.1, "models": [5]}, 10_000, LAST)
    assert not surprises(LAST, 10_000, {})
    assert not surprises(LAST | {"decks": 2, "empty_rate": 1}, 2, LAST | {"decks": 9})
