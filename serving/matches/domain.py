from serving.core.domain import Domain
from serving.matches.routes import router

DOMAIN = Domain(routers=[router])
