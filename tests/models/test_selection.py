import numpy as np

from features import attribute_features, traits
from features.vocabulary import DAY
from models.learning import examples, selection, training
from tests.support.crowd import NOW, crowd, packed

OFFERED = (
    *attribute_features.names("goal", "choice", list("abc")),
    *attribute_features.names("pet", "choice", list("abc")),
)


def swipes(count=4000):
    """People like those with their own goal, and mind nothing else."""
    rng = np.random.default_rng(0)
    goal, pet = rng.choice(list("abc"), (2, 1000))
    held = [
        [traits.option("goal", g), traits.option("pet", p)] for g, p in zip(goal, pet, strict=True)
    ]
    people, (viewer, other) = (
        crowd(1000, traits=packed(held, ">i8")),
        rng.integers(1000, size=(2, count)),
    )
    liked = rng.random(count) < np.where(goal[viewer] == goal[other], 0.6, 0.2)
    described = examples.describe(people[viewer], people[other], liked, examples.layout(OFFERED))
    described["at"] = NOW + rng.uniform(0, DAY, count)
    return described


def test_a_model_gets_the_attributes_that_help_and_can_face_one_that_had_others():
    all_swipes = swipes()
    assert selection.helpful(all_swipes, OFFERED) == ("same.goal",)
    assert selection.helpful(all_swipes[:10], OFFERED) == ()

    older = examples.in_order(all_swipes)[:2000]
    rival = training.train(examples.without(older, ["same.goal"]), {}).trained
    unhelpful = set(OFFERED) - {"same.goal"}
    outcome = training.train(all_swipes, {1: rival}, serving=1, for_rivals=unhelpful)
    assert outcome.wins and not unhelpful & set(outcome.trained.model.features)
