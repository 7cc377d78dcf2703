from serving.core.domain import Domain
from serving.photos.routes import router

DOMAIN = Domain(routers=[router])
