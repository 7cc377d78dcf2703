import pickle
import subprocess
import sys

import pytest

from features import catalog
from infra.errors import MatchdeckError
from infra.settings import load_settings

PLUGIN = """
from features.catalog import feature

@feature("candidate")
def {name}(people):
    return people.photo_count
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Writes a module that declares one feature, and returns its name."""
    monkeypatch.setattr(catalog, "FEATURES", dict(catalog.FEATURES))
    monkeypatch.syspath_prepend(tmp_path)

    def write(name):
        (tmp_path / f"declares_{name}.py").write_text(PLUGIN.format(name=name))
        return f"declares_{name}"

    return write


@pytest.mark.parametrize(("form", "names"), [("{}, {}", "ab"), ('["{}","{}"]', "cd")])
def test_settings_bring_their_plugins_into_any_process(plugin, monkeypatch, tmp_path, form, names):
    monkeypatch.setenv("MATCHDECK_PLUGINS", form.format(*map(plugin, names)))
    settings = load_settings()
    assert list(catalog.FEATURES)[-2:] == list(names)
    worker = (
        f"import pickle, sys; sys.path += {sys.path!r}; pickle.load(sys.stdin.buffer);"
        "from features.catalog import FEATURES; print(*FEATURES)"
    )
    known = subprocess.check_output([sys.executable, "-c", worker], input=pickle.dumps(settings))
    assert known.decode().split()[-2:] == list(names)


def test_a_second_feature_of_one_name_is_an_error(plugin, monkeypatch):
    ours = catalog.get("candidate_age")
    monkeypatch.setenv("MATCHDECK_PLUGINS", plugin("candidate_age"))
    with pytest.raises(MatchdeckError, match="already declares a feature named candidate_age"):
        load_settings()
    assert catalog.get("candidate_age") is ours


@pytest.mark.parametrize("name", ["MATCHDECK_PLUGINS", "MATCHDECK_LIGHTGBM_PARAMS"])
def test_a_setting_that_cannot_be_used_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "nothing_of_this_name")
    with pytest.raises(MatchdeckError, match=f"Fix {name}"):
        load_settings()
