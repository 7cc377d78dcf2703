from serving.chat import review
from serving.chat.routes import SHORTCUTS, router
from serving.core.domain import Domain

DOMAIN = Domain(routers=[router, review.router], shortcuts=SHORTCUTS)
