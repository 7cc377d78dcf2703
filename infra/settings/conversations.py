from infra.settings.group import Group


class ConversationSettings(Group):
    """Conversations"""
