from datetime import timedelta
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from infra.settings.group import Group

# Whoever can change keys on their way to us can sign in as anyone.
SECURE_URL = r"^(https://[^/\s]+|http://(127\.0\.0\.1|localhost)(:\d+)?)(/\S*)?$"


class PeopleSettings(Group):
    """People"""

    app: Path | None = None
    """The path of your [app file](your-app.md). Without it, the last one used stays in force."""

    signing_key: str | None = Field(default=None, min_length=32, repr=False)
    """Signs `matchdeck token`'s tokens and photo URLs. Give every API machine the same one.
    Without it, a random key is kept in the home folder."""

    oidc_issuer: str | None = Field(default=None, pattern=SECURE_URL)
    """Your identity provider, exactly as its tokens spell `iss`."""

    oidc_audience: str | None = None
    """The `aud` of your app's tokens, or their `azp` if they have none. Separate several with
    commas. Needed with an issuer."""

    oidc_jwks_url: str | None = Field(default=None, pattern=SECURE_URL)
    """Where the provider's keys are. Without it, the issuer's discovery document is asked."""

    oidc_admin_claim: str = "admin"
    """The claim that makes an admin: a name whose value is `true`, or `name=value`, such as
    `realm_access.roles=admin`. It must be one that people cannot set for themselves."""

    photo_store_url: str | None = Field(default=None, pattern=r"^s3://\S+$")
    """A private bucket for photos, as `s3://bucket/prefix`, reached with the standard `AWS_*`
    variables. Without it, photos are kept in the home folder."""

    photo_origin: str = Field(default="", pattern=r"^(https?://\S*[^/\s])?$")
    """What photo URLs start with, such as `https://cdn.example.com` for a CDN in front of the
    API. Without it, they are paths on the API's own host."""

    safety_retention: timedelta = Field(default=timedelta(days=180), ge=timedelta(0))
    """How long a resolved report, with its evidence, and an entry of the audit log are kept."""

    pass_retention: timedelta | None = Field(default=None, ge=timedelta(days=1))
    """Passes older than this are deleted from Postgres, and those people can be shown again. If
    there is a lake, they are copied to it first. Without this setting, every pass stays."""

    @model_validator(mode="after")
    def _issuer_has_an_audience(self) -> Self:
        if self.oidc_issuer and not self.oidc_audience:
            raise ValueError("MATCHDECK_OIDC_ISSUER needs MATCHDECK_OIDC_AUDIENCE")
        return self
