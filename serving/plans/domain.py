from serving.core.domain import Domain
from serving.plans.routes import router

DOMAIN = Domain(routers=[router])
