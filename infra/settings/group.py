from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """Related settings. The docstring under a field is its entry in the manual."""

    model_config = ConfigDict(
        use_attribute_docstrings=True, validate_default=True, defer_build=True, frozen=True
    )
