"""Train a model, register it, and promote it if it beats what is serving.

A model that loses, and a lake with too few swipes, are outcomes and not failures.
For `matchdeck model`, the job instead exports its swipes, or judges an imported model.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from features import catalog
from features.ragged import Array
from features.vocabulary import SIMPLE_ORDER
from infra.app.store import in_force
from infra.errors import MatchdeckError
from infra.store.postgres import Connection
from models import registry
from models.learning import exchange, selection, training
from models.learning.examples import in_order
from models.scoring.model import MissingFeatureError, Model
from spark_jobs.core.job import Job
from spark_jobs.train import tracking, training_set

WRITES = ()
RIVALS = 10  # the newest versions, measured on the same swipes for `model compare`
MOST_EXPORTED = 150  # features of attributes; of more, an export has only those that help


def run(job: Job) -> None:
    try:
        if job.options.export_to:
            _export(job, job.options.export_to)
        else:
            _train(job)
    except training.TooFewSwipesError as reason:
        job.counts["verdict"] = f"Too few swipes in the training window to train on: {reason}."
        if job.options.export_to or job.options.imported:
            raise MatchdeckError(job.counts["verdict"]) from reason


def _collect(job: Job, most: int, extra: Iterable[str]) -> Array:
    window, impressions = job.settings.training_window, registry.impressions(job.db)
    return training_set.collect(job.lake, window, most, tuple(extra), impressions)


def _examples(job: Job, extra: Iterable[str]) -> Array:
    examples = _collect(job, job.settings.training_swipes, extra)
    job.counts["swipes"] = len(examples)
    return examples


def _helpful_attributes(job: Job) -> tuple[str, ...]:
    """Of the features that the app's attributes offer, judged on a sample."""
    if not (offered := tuple(in_force(job.db).feature_names)):
        return ()
    most = min(selection.swipes_for(offered), job.settings.training_swipes)
    return selection.helpful(_collect(job, most, offered), offered)


def _export(job: Job, file: Path) -> None:
    """The test swipes are kept back, or a model could pass the gate by having learned them."""
    offered = in_force(job.db).feature_names
    extra = offered if len(offered) <= MOST_EXPORTED else _helpful_attributes(job)
    earlier, test = training.hold_out(in_order(_examples(job, extra)))
    exchange.write_examples(earlier, file)
    job.counts.update(exported=len(earlier), held_out=len(test))


def _train(job: Job) -> None:
    job.counts["promoted"] = False
    serving = registry.in_service(job.db).arms[0].version
    rivals = _rivals(job.db, serving)
    against = serving if serving in rivals else SIMPLE_ORDER
    imported = job.options.imported
    own = imported.features if imported else _helpful_attributes(job)
    theirs = {name for rival in rivals.values() for name in rival.model.features}
    for_rivals = sorted(theirs - {*catalog.FEATURES, *own})
    examples = _examples(job, [*own, *for_rivals])
    if imported:
        outcome = training.admit(imported, examples, rivals, against)
    else:
        overrides = job.settings.lightgbm_params
        outcome = training.train(examples, rivals, against, overrides, for_rivals)

    card, trained = outcome.card, outcome.trained
    card["data"].update(as_of=job.as_of.isoformat(), tables=job.lake.versions_read)
    with registry.changing(job.db) as in_service:
        obstacle = _obstacle(job, in_service, serving) if outcome.wins else ""
        card["promoted"] = outcome.wins and not obstacle
        card["verdict"] += obstacle
        version = registry.add(job.db, trained.model.encode(), card, trained.holdout.encode())
        if card["promoted"]:
            registry.promote(job.db, version)
    job.counts.update(
        version=version,
        promoted=card["promoted"],
        auc=round(card["metrics"]["auc"], 4),
        verdict=card["verdict"],
    )
    if os.environ.get("MLFLOW_TRACKING_URI"):
        job.counts["mlflow"] = tracking.log(version, trained.model, card)


def _rivals(db: Connection, serving: int) -> dict[int, training.Trained]:
    """One whose feature has left the catalog can no longer score, and is no rival."""
    rivals = {}
    for version, *artifacts in registry.recent(db, RIVALS, serving):
        with suppress(MissingFeatureError):
            rivals[version] = training.Trained(*map(Model.decode, artifacts))
    return rivals


def _obstacle(job: Job, in_service: registry.InService, judged_against: int) -> str:
    """Why a winner is not promoted, as the verdict's second sentence."""
    if not job.settings.auto_promote:
        return " Automatic promotion is off."
    if registry.rollback_stands(job.db):  # the same recipe would bring the same fault back
        return " After a rollback, it takes `matchdeck model promote`."
    if in_service.experiment:
        return " Promoting it would end the running experiment."
    if in_service.arms[0].version != judged_against:
        return " The serving version changed during training."
    return ""
