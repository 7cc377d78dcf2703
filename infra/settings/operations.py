from infra.settings.group import Group


class OperationSettings(Group):
    """Operations"""
