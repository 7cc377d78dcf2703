from serving.chat import review
from serving.chat.routes import router
from serving.core.domain import Domain

DOMAIN = Domain(routers=[router, review.router])
