from serving.core.domain import Domain
from serving.privacy.routes import router
from serving.privacy.worker import keep_maintaining, keep_sweeping, measure

DOMAIN = Domain(routers=[router], worker_loops=[keep_sweeping, keep_maintaining], gauges=[measure])
