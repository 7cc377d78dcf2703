from serving.core.domain import Domain
from serving.profiles.routes import router

DOMAIN = Domain(routers=[router])
