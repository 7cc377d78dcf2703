from fastapi import APIRouter

from serving.admin import accounts, attributes, audit, content, queue, reports, sanctions
from serving.core.domain import Domain

router = APIRouter(prefix="/admin", tags=["admin"])
for part in (queue, reports, content, sanctions, accounts, attributes, audit):
    router.include_router(part.router)

DOMAIN = Domain(routers=[router])
