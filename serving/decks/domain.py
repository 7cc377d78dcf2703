from serving.core.domain import Domain
from serving.decks.builds import refill_decks
from serving.decks.dormancy import keep_marking_dormant
from serving.decks.rankers import follow_registry
from serving.decks.routes import router

DOMAIN = Domain(
    routers=[router], api_loops=[follow_registry, refill_decks], worker_loops=[keep_marking_dormant]
)
