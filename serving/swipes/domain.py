from serving.core.domain import Domain
from serving.swipes.reconciler import IMPORTED, LIVE, measure_backlog
from serving.swipes.routes import SHORTCUTS, router
from serving.swipes.scripts import watch_redis

DOMAIN = Domain(
    routers=[router],
    shortcuts=SHORTCUTS,
    api_loops=[watch_redis],
    worker_loops=[LIVE.run, IMPORTED.run],
    gauges=[measure_backlog],
)
