import numpy as np
import pytest

from infra.errors import MatchdeckError
from models import registry
from models.registry import Arm, InService


@pytest.fixture
def three(db):
    return [registry.add(db, f"model {number}", {}) for number in (1, 2, 3)]


def serving(db):
    return [arm.version for arm in registry.in_service(db).arms]


def test_with_nothing_promoted_the_simple_order_serves(db, three):
    assert registry.in_service(db) == InService((Arm(0, None),))
    with pytest.raises(MatchdeckError, match="nothing to roll back"):
        registry.roll_back(db)


def test_rollbacks_retrace_promotions_and_never_return_to_a_rejected_version(db, three):
    for version in (1, 2, 3, 2):
        registry.promote(db, version)
    assert registry.in_service(db).arms == (Arm(2, "model 2"),)
    registry.roll_back(db)
    assert [v.state for v in registry.versions(db)] == ["retired", "rolled back", "serving"]
    registry.roll_back(db)
    assert serving(db) == [1]
    registry.roll_back(db)
    assert serving(db) == [0]


def test_a_rollback_stands_until_any_version_is_promoted(db, three):
    assert not registry.rollback_stands(db)
    registry.promote(db, 1)
    registry.promote(db, 2)
    registry.roll_back(db)
    assert registry.rollback_stands(db)
    registry.promote(db, 1)
    assert not registry.rollback_stands(db)


def test_an_unchanged_in_service_is_the_same_object(db, three):
    registry.promote(db, 1)
    known = registry.in_service(db)
    assert registry.in_service(db, known) is known
    registry.start_experiment(db, 2, 0.5)
    assert registry.in_service(db, known).arms == (Arm(1, "model 1"), Arm(2, "model 2"))


@pytest.mark.parametrize("change", [registry.roll_back, lambda db: registry.promote(db, 3)])
def test_changing_the_control_ends_the_experiment(db, three, change):
    registry.promote(db, 1)
    registry.start_experiment(db, 2, 0.5)
    assert change(db).experiment == 1
    assert len(serving(db)) == 1


@pytest.mark.parametrize(
    ("version", "share", "message"),
    [(1, 0.5, "serving already"), (10**30, 0.5, "no model"), (2, 1, "share"), (2, np.nan, "share")],
)
def test_a_senseless_experiment_is_refused(db, three, version, share, message):
    registry.promote(db, 1)
    with pytest.raises(MatchdeckError, match=message):
        registry.start_experiment(db, version, share)


def test_one_experiment_runs_at_a_time(db, three):
    registry.start_experiment(db, 1, 0.5)
    with pytest.raises(MatchdeckError, match="is running"):
        registry.start_experiment(db, 2, 0.5)
    registry.stop_experiment(db)
    assert registry.start_experiment(db, 2, 0.5) == 2


def test_arms_take_their_share_and_are_independent_between_experiments():
    viewers = np.arange(10**18, 10**18 + 100_000)
    first, second = (InService(experiment=number, share=0.2).arm_of(viewers) for number in (1, 2))
    assert first.mean() == pytest.approx(0.2, abs=0.005)
    assert (first & second).mean() == pytest.approx(0.04, abs=0.003)
    assert not InService().arm_of(viewers).any()
