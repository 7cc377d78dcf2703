import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[3]
PROMETHEUS = ROOT / "infra" / "deploy" / "prometheus"
RULES = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"][0]["rules"]
PANELS = json.loads((PROMETHEUS.parent / "grafana" / "dashboard.json").read_text())["panels"]
QUERIES = [rule["expr"] for rule in RULES]
QUERIES += [target["expr"] for panel in PANELS for target in panel["targets"]]

needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool")

# A sample a minute. Each entry is a series: as it goes when all is well, and when it is not.
TROUBLE = {
    "ProcessDown": {'up{job="matchdeck"}': ("1+0x90", "0+0x90")},
    "ServerErrors": {
        'matchdeck_request_seconds_count{status="200"}': ("0+1000x90", "0+1000x90"),
        'matchdeck_request_seconds_count{status="503"}': ("0+5x90", "0+20x90"),
    },
    "CursorLag": {"matchdeck_reconciler_lag_seconds": ("1+0x90", "0+60x90")},
    "OutboxAge": {"matchdeck_outbox_age_seconds": ("1+0x90", "0+60x90")},
    "DecksStale": {
        "matchdeck_deck_age_seconds_count": ("0+100x90", "0+100x90"),
        'matchdeck_deck_age_seconds_bucket{le="86400.0"}': ("0+95x90", "0+50x90"),
    },
    "DeckHitRateLow": {'matchdeck_deck_reads_total{outcome="miss"}': ("0+10x90", "0+100x90")},
    "DecksEmpty": {
        'matchdeck_deck_reads_total{outcome="hit"}': ("0+100x90", "0+100x90"),
        'matchdeck_deck_empty_total{reason="paused"}': ("0+50x90", "0+50x90"),
        'matchdeck_deck_empty_total{reason="nobody_nearby"}': ("0+5x90", "0+50x90"),
    },
    "RedisRefuses": {"matchdeck_redis_refusals_total": ("3+0x90", "0+2x90")},
    "ErasuresLate": {"matchdeck_erasure_age_seconds": ("80000+60x90", "300000+60x90")},
    "PushesDying": {'matchdeck_push_attempts_total{outcome="dead"}': ("3+0x90", "0+2x90")},
}


def promtool(*arguments):
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_alerts_and_panels_ask_only_for_what_the_api_exports(api, world):
    ann, bob = world.person(), world.person()
    for _ in range(2):
        assert api.get("/deck", headers=ann.headers).is_success
    api.post("/swipes", json={"target_id": str(bob.id), "decision": "like"}, headers=ann.headers)
    exported = api.get(api.base_url.join("/metrics")).text
    for query in QUERIES:
        for name, matchers in re.findall(r"(matchdeck_\w+)(\{.*?\})?", query):
            family = re.sub(r"_(bucket|count|sum)$", "", name)
            assert f"# TYPE {family} " in exported, name
            samples = " ".join(re.findall(rf"^{name}\{{.*", exported, re.MULTILINE))
            labels = re.findall(r"(\w+)[=!]", matchers)
            labels += ", ".join(re.findall(r"by \((.*?)\)", query)).replace(",", " ").split()
            assert not samples or all(f'{label}="' in samples for label in labels), query
    assert 'matchdeck_deck_age_seconds_bucket{le="86400.0"}' in exported


def test_every_alert_has_a_row_in_the_runbook():
    runbook = (ROOT / "docs" / "operations.md").read_text()
    assert [rule["alert"] for rule in RULES if f"| `{rule['alert']}` |" not in runbook] == []


@needs_promtool
def test_each_alert_fires_for_its_own_trouble_and_no_other(tmp_path):
    def case(broken):
        series = [
            {"series": name, "values": values[alert == broken]}
            for alert, inputs in TROUBLE.items()
            for name, values in inputs.items()
        ]
        firing = [{"labels": f'{{alertname="{broken}"}}', "value": 1}] if broken else []
        query = {"expr": "count by (alertname) (ALERTS{alertstate='firing'})", "eval_time": "80m"}
        return {"input_series": series, "promql_expr_test": [query | {"exp_samples": firing}]}

    cases = [{"interval": "1m"} | case(name) for name in [None, *(r["alert"] for r in RULES)]]
    suite = {"rule_files": [str(PROMETHEUS / "alerts.yml")], "tests": cases}
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(suite))
    promtool("test", "rules", tmp_path / "suite.yml")


@needs_promtool
def test_the_configuration_and_the_dashboards_queries_parse(tmp_path):
    promtool("check", "config", PROMETHEUS / "prometheus.yml")
    rules = [
        {"record": f"query_{n}", "expr": query.replace("$__rate_interval", "1m")}
        for n, query in enumerate(QUERIES)
    ]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "a", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules.yml")
