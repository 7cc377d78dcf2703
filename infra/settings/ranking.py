from infra.settings.group import Group


class RankingSettings(Group):
    """Ranking"""
