"""The routes of a person's own profile. Each answers with the whole profile."""

from fastapi import APIRouter

from serving.auth.dependencies import Caller, Viewer
from serving.core.limits import RateLimit
from serving.core.services import App
from serving.profiles import store
from serving.profiles.schemas import Location, Preferences, Profile, ProfileIn, Visibility

router = APIRouter(prefix="/profile", tags=["profile"])

EDITS = RateLimit("edits", 300)


@router.put("")
async def save_profile(profile: ProfileIn, caller: Caller, app: App) -> Profile:
    """Create your profile, or replace it. The birth date cannot change."""
    if caller.person:
        await EDITS.spend(app, caller.person)
    return await store.save(app, caller, profile)


@router.get("")
async def read_profile(viewer: Viewer, app: App) -> Profile:
    """Your own profile."""
    return await store.read(app, viewer)


@router.put("/preferences")
async def set_preferences(preferences: Preferences, viewer: Viewer, app: App) -> Profile:
    """Choose whom you see. The next deck read follows it."""
    await EDITS.spend(app, viewer)
    await store.set_preferences(app, viewer, preferences)
    return await store.read(app, viewer)


@router.put("/location")
async def set_location(location: Location, viewer: Viewer, app: App) -> Profile:
    """Say where you are."""
    await EDITS.spend(app, viewer)
    await store.move(app, viewer, location.lat, location.lon)
    return await store.read(app, viewer)


@router.put("/visibility")
async def set_visibility(visibility: Visibility, viewer: Viewer, app: App) -> Profile:
    """Pause your profile, or show it again."""
    await EDITS.spend(app, viewer)
    await store.set_paused(app, viewer, visibility.paused)
    return await store.read(app, viewer)
