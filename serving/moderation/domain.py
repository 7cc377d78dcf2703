from serving.core.domain import Domain
from serving.moderation.site import router

DOMAIN = Domain(pages=[router])
