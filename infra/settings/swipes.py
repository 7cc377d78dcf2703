from infra.settings.group import Group


class SwipeSettings(Group):
    """Swipes"""
