# Each alert has a row in the runbook, docs/operations.md. A share is judged only above a floor of
# traffic, so that one reader at night pages nobody.
groups:
  - name: matchdeck
    rules:
      - alert: ProcessDown
        expr: up{job="matchdeck"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: ServerErrors
        expr: >
          sum(rate(matchdeck_request_seconds_count{status=~"5.."}[5m]))
            / (sum(rate(matchdeck_request_seconds_count[5m])) > 0.2) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail."

      - alert: CursorLag
        expr: max(matchdeck_reconciler_lag_seconds) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "The reconciler is {{ $value | humanizeDuration }} behind, so matches may be late."

      - alert: OutboxAge
        expr: max(matchdeck_outbox_age_seconds) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "An event has waited {{ $value | humanizeDuration }} to be delivered."

      - alert: DecksStale
        expr: >
          1 - sum(rate(matchdeck_deck_age_seconds_bucket{le="86400.0"}[30m]))
            / (sum(rate(matchdeck_deck_age_seconds_count[30m])) > 0.05) > 0.2
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of reads come from decks over a day old."

      - alert: DeckHitRateLow
        expr: >
          sum(rate(matchdeck_deck_reads_total{outcome=~"miss|short"}[10m]))
            / (sum(rate(matchdeck_deck_reads_total[10m])) > 0.05) > 0.3
        for: 15m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of deck reads need a live build."

      - alert: DecksEmpty
        expr: >
          sum(rate(matchdeck_deck_empty_total{reason!~"paused|all_held"}[30m]))
            / (sum(rate(matchdeck_deck_reads_total[30m])) > 0.05) > 0.2
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of deck reads give no card."

      - alert: PushesDying
        expr: sum by (platform) (increase(matchdeck_push_attempts_total{outcome="dead"}[15m])) > 10
        labels: {severity: ticket}
        annotations:
          summary: "Pushes through {{ $labels.platform }} are becoming dead letters."

      - alert: RedisRefuses
        expr: sum(rate(matchdeck_redis_refusals_total[5m])) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "Redis answers, but refuses our commands."

      - alert: ErasuresLate
        expr: max(matchdeck_erasure_age_seconds) > 3 * 86400
        labels: {severity: ticket}
        annotations:
          summary: "An account deleted {{ $value | humanizeDuration }} ago is not yet erased."
