from infra.settings.group import Group


class PeopleSettings(Group):
    """People"""
