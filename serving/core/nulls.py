"""Many mobile JSON encoders write null for a field that was not set."""

from typing import Any

from pydantic import BaseModel, model_validator


class NullIsAbsent(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, body: Any) -> Any:
        if isinstance(body, dict):
            return {name: value for name, value in body.items() if value is not None}
        return body
