"""Training elsewhere: examples out as Parquet, and a LightGBM model back in."""

from pathlib import Path
from urllib.parse import quote, unquote

import lightgbm
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from features import catalog
from features.ragged import Array
from infra.errors import MatchdeckError
from models.learning.examples import names
from models.scoring.model import Model


def write_examples(examples: Array, file: Path) -> None:
    """A feature's column has its name, with what LightGBM refuses in a name percent-encoded."""
    columns = {
        "swiper": examples["viewer"],
        "target": examples["candidate"],
        "swiped_at": pa.array((examples["at"] * 1e6).astype(np.int64), pa.timestamp("us", "UTC")),
        "liked": examples["liked"],
        **{quote(name, safe="="): examples["features"][name] for name in names(examples)},
    }
    file.touch(mode=0o600)  # it says who liked whom
    parquet.write_table(pa.table(columns), file)


def read_model(file: Path) -> Model:
    """From the text that `Booster.save_model` writes."""

    def refusal(reason: str) -> MatchdeckError:
        return MatchdeckError(f"Nothing was imported from {file.name}: {reason}.")

    text = file.read_text(encoding="utf-8", errors="replace")
    if not text.startswith("tree\n") or "\nend of trees" not in text:  # which could crash LightGBM
        raise refusal("give a whole model, as LightGBM's `save_model` writes it")
    try:
        booster = lightgbm.Booster(model_str=text)
    except (lightgbm.basic.LightGBMError, ValueError) as error:
        raise refusal(f"LightGBM cannot read it ({str(error).strip()})") from error

    summary = booster.dump_model(num_iteration=1)
    objective, _, slope = summary.get("objective", "").partition(" sigmoid:")
    if objective not in ("binary", "cross_entropy") or summary["average_output"]:
        raise refusal("it must be boosted with the binary objective, to give the chance of a like")
    features = tuple(map(unquote, booster.feature_name()))
    try:
        for name in features:
            catalog.get(name)
    except catalog.MissingFeatureError as error:
        raise refusal(f"{error}. Train on the exported features, under their names") from error
    return Model(booster.model_to_string(), features, slope=float(slope or 1))
