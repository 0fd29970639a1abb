groups:
  - name: headroom
    rules:
      # The time of the last throttle, unlike increase(), also catches those in the history loaded at start.
      # 20 minutes allows for a record that CloudTrail delivers 15 minutes late.
      - alert: HeadroomThrottled
        expr: time() - headroom_last_throttle_timestamp_seconds < 20 * 60
        labels:
          severity: critical
        annotations:
          summary: "ECS throttled {{ $labels.bucket }} in {{ $labels.account }} {{ $labels.region }}"
          description: "Run `headroom report --region {{ $labels.region }}` for the cause and the fix."

      - alert: HeadroomThrottleForecast
        expr: headroom_seconds_to_throttle < 10 * 60 unless (time() - headroom_last_throttle_timestamp_seconds < 20 * 60)
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.bucket }} in {{ $labels.account }} {{ $labels.region }} will throttle in {{ $value | humanizeDuration }}"
          description: "Run `headroom report --region {{ $labels.region }}` to see who is draining it."

      - alert: HeadroomFeedStale
        expr: headroom_source_up == 0 or headroom_source_lag_seconds > 20 * 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "headroom gets no fresh data from {{ $labels.source }}"
          description: "Throttling may go unseen. Run `headroom doctor` with the same credentials."

      - alert: HeadroomAbsent
        expr: absent(headroom_source_up)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "No metrics from headroom"
          description: "`headroom serve` is not running, or Prometheus does not scrape it."
