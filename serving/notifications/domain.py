from serving.core.domain import Domain
from serving.core.services import Services
from serving.notifications import badges, choices, dead_letters, devices
from serving.notifications.pusher import send_pushes
from serving.notifications.relay import prune, relay


async def push_to_apns(services: Services) -> None:
    await send_pushes("apns", services)


async def push_to_fcm(services: Services) -> None:
    await send_pushes("fcm", services)


DOMAIN = Domain(
    routers=[badges.router, choices.router, devices.router, dead_letters.router],
    worker_loops=[relay, push_to_apns, push_to_fcm, prune],
)
