from serving.core.domain import Domain
from serving.stats.tally import keep_counting
from serving.stats.upkeep import keep_folding, measure_days

DOMAIN = Domain(api_loops=[keep_counting], worker_loops=[keep_folding], gauges=[measure_days])
