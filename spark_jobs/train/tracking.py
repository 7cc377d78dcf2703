"""A copy of each training run in MLflow. The registry in Postgres stays the truth."""

import os
from typing import Any

from models.scoring.model import Model

EXPERIMENT = "matchdeck"

DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",  # or a dead server holds the job for minutes
    "MLFLOW_ALLOW_FILE_STORE": "true",  # a folder is the one store that needs no other package
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # which is for --json
}


def log(version: int, model: Model, card: dict[str, Any]) -> str:
    """Returns the run's id, or why there is none: the model is registered either way."""
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    try:
        return _log(version, model, card)
    except Exception as error:  # its message could quote a URL that holds a password
        return f"not logged ({type(error).__name__}); check MLFLOW_TRACKING_URI"


def _log(version: int, model: Model, card: dict[str, Any]) -> str:
    import mlflow

    if not {"MLFLOW_EXPERIMENT_NAME", "MLFLOW_EXPERIMENT_ID"} & set(os.environ):
        mlflow.set_experiment(EXPERIMENT)
    tags = {"version": version, "promoted": card["promoted"], "verdict": card["verdict"]}
    with mlflow.start_run(run_name=f"version {version}", tags=tags) as run:
        mlflow.log_params({**card["parameters"], **card["data"], "features": card["features"]})
        mlflow.log_metrics({k: v for k, v in card["metrics"].items() if v is not None})
        mlflow.log_dict(card, "card.json")
        mlflow.log_text(model.encode(), "model.json")
    return run.info.run_id
