from serving.core.domain import Domain
from serving.swipes.reconciler import IMPORTED, LIVE, measure_backlog
from serving.swipes.routes import router

DOMAIN = Domain(
    routers=[router],
    worker_loops=[LIVE.run, IMPORTED.run],
    gauges=[measure_backlog],
)
