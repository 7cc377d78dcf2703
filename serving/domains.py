"""The domains that make up the API and the worker, busiest first: routes are tried in order."""

from serving.admin.domain import DOMAIN as ADMIN
from serving.chat.domain import DOMAIN as CHAT
from serving.decks.domain import DOMAIN as DECKS
from serving.events.domain import DOMAIN as EVENTS
from serving.matches.domain import DOMAIN as MATCHES
from serving.moderation.domain import DOMAIN as MODERATION
from serving.notifications.domain import DOMAIN as NOTIFICATIONS
from serving.photos.domain import DOMAIN as PHOTOS
from serving.plans.domain import DOMAIN as PLANS
from serving.privacy.domain import DOMAIN as PRIVACY
from serving.profiles.domain import DOMAIN as PROFILES
from serving.safety.domain import DOMAIN as SAFETY
from serving.stats.domain import DOMAIN as STATS
from serving.swipes.domain import DOMAIN as SWIPES

DOMAINS = (
    SWIPES,
    CHAT,
    DECKS,
    PROFILES,
    PHOTOS,
    PLANS,
    MATCHES,
    EVENTS,
    NOTIFICATIONS,
    SAFETY,
    PRIVACY,
    ADMIN,
    STATS,
    MODERATION,
)
