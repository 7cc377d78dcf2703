from serving.core.domain import Domain
from serving.privacy.deletion import keep_erasing
from serving.privacy.routes import router

DOMAIN = Domain(routers=[router], worker_loops=[keep_erasing])
