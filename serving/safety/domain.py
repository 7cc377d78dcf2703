from serving.core.domain import Domain
from serving.safety.routes import router

DOMAIN = Domain(routers=[router])
