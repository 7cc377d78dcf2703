from fastapi import APIRouter

from serving.admin import accounts, audit, bans, reports
from serving.core.domain import Domain

router = APIRouter(prefix="/admin", tags=["admin"])
for part in (reports, bans, accounts, audit):
    router.include_router(part.router)

DOMAIN = Domain(routers=[router])
