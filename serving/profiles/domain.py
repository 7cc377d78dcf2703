from serving.core.domain import Domain
from serving.profiles import others, routes

DOMAIN = Domain(routers=[routes.router, others.router])
