import json
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.main import get_command

from infra.local.programs import install
from infra.settings import PREFIX, Settings
from matchdeck.cli.main import app

DEPLOY = Path(__file__).parents[3] / "infra" / "deploy"
PASSWORDS = "POSTGRES_PASSWORD=p\nREDIS_PASSWORD=r\nGRAFANA_PASSWORD=g\n"


@pytest.fixture
def compose_config(tmp_path):
    """Compose's own reading of the file, which needs no Docker engine."""

    def read(dotenv):
        folder = shutil.copytree(DEPLOY, tmp_path / "deploy")
        (folder / ".env").write_text(dotenv)
        command = [install("docker-compose") / "bin" / "docker-compose", "config", "--format=json"]
        return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True)

    return read


def test_services_run_real_commands_and_publish_on_loopback_only(compose_config):
    services = json.loads(compose_config(PASSWORDS).stdout)["services"].values()
    ours = [service for service in services if "build" in service]
    assert len(ours) == 4
    for service in ours:
        name, *options = service["command"]
        get_command(app).commands[name].make_context(name, options)
        assert f" AS {service['build']['target']}\n" in (DEPLOY / "Dockerfile").read_text()
    assert {port["host_ip"] for each in services for port in each.get("ports", [])} == {"127.0.0.1"}
    mounts = [mount for each in services for mount in each.get("volumes", [])]
    assert all(Path(mount["source"]).exists() for mount in mounts if mount["type"] == "bind")


def test_there_are_no_default_passwords(compose_config):
    assert "set it in .env" in compose_config("").stderr


@pytest.mark.parametrize("is_set", [True, False])
def test_every_setting_that_names_a_file_leads_to_its_mount(compose_config, is_set):
    fields = Settings.model_fields.items()
    files = [name for name, field in fields if "Path" in str(field.annotation) and name != "home"]
    names = [f"{PREFIX}{name}".upper() for name in files]
    assert "MATCHDECK_APNS_KEY_FILE" in names
    dotenv = "".join(f"{name}=keys/{name}\n" for name in names if is_set)
    config = json.loads(compose_config(PASSWORDS + dotenv).stdout)
    for service in (service for service in config["services"].values() if "build" in service):
        mounts = {each["target"]: config["secrets"][each["source"]] for each in service["secrets"]}
        for name in names:
            inside = service["environment"][name]
            assert mounts[inside]["file"].endswith(f"/keys/{name}") if is_set else inside == ""
