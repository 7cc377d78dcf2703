"""The domains that make up the API and the worker."""

from importlib import import_module
from pathlib import Path

from serving.core.domain import Domain

DOMAINS: list[Domain] = [
    import_module(f"serving.{path.parent.name}.domain").DOMAIN
    for path in sorted(Path(__file__).parent.glob("*/domain.py"))
    if path.parent.name != "core"
]
