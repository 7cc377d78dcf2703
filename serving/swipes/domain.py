from serving.core.domain import Domain
from serving.swipes.groups import commit_groups
from serving.swipes.reconciler import IMPORTED, LIVE, measure_backlog
from serving.swipes.routes import SHORTCUTS, router

DOMAIN = Domain(
    routers=[router],
    shortcuts=SHORTCUTS,
    api_loops=[commit_groups],
    worker_loops=[LIVE.run, IMPORTED.run],
    gauges=[measure_backlog],
)
