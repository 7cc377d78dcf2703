from serving.core.domain import Domain
from serving.events import hub
from serving.events.routes import router

DOMAIN = Domain(routers=[router], api_loops=[hub.subscribe, hub.sweep])
