from serving.core.domain import Domain
from serving.swipes.reconciler import (
    IMPORTED,
    LIVE,
    keep_rechecking,
    keep_store_tidy,
    measure_backlog,
)
from serving.swipes.routes import router

DOMAIN = Domain(
    routers=[router],
    worker_loops=[LIVE.run, IMPORTED.run, keep_rechecking, keep_store_tidy],
    gauges=[measure_backlog],
)
