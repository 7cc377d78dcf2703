import re

import pytest
from pydantic import ValidationError

from infra.settings import Settings
from serving.core import bodies

OURS, THEIRS = "https://app.example.com", "https://example.net"
ALLOWED = "Access-Control-Allow-Origin"


def preflight(api, origin):
    asks = {
        "Access-Control-Request-Method": "PUT",
        "Access-Control-Request-Headers": "authorization, content-type",
    }
    return api.options("/profile", headers={"Origin": origin} | asks)


@pytest.mark.settings(cors_origins=[OURS])
def test_listed_sites_can_read_every_reply_and_others_none(api, world):
    assert preflight(api, OURS).raise_for_status().headers[ALLOWED] == OURS
    assert ALLOWED not in preflight(api, THEIRS).headers
    ours = {"Origin": OURS}
    for reply in (
        api.get("/profile", headers=ours | world.person().headers),
        api.get("/profile", headers=ours),
        api.post("/swipes", content=bytes(bodies.MAX_BYTES + 1), headers=ours),
    ):
        assert reply.headers[ALLOWED] == OURS
        assert "Retry-After" in reply.headers["Access-Control-Expose-Headers"]


def test_an_origin_that_no_browser_would_send_is_refused():
    with pytest.raises(ValidationError):
        Settings(cors_origins=[f"{OURS}/"])


def test_by_default_no_site_is_allowed_and_the_docs_need_no_other_host(api):
    assert ALLOWED not in preflight(api, OURS).headers
    page = api.get(api.base_url.join("/docs")).text
    files = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(files) == 3 and "//" not in page
    assert all(api.get(api.base_url.join(file)).is_success for file in files)
