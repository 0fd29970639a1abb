rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a throttle that is reported 15 minutes late fires, then clears
    interval: 1m
    input_series:
      - series: headroom_last_throttle_timestamp_seconds{account="111122223333",region="us-east-1",bucket="service-read"}
        values: _x16 60x30
    alert_rule_test:
      - { eval_time: 15m, alertname: HeadroomThrottled, exp_alerts: [] }
      - eval_time: 17m
        alertname: HeadroomThrottled
        exp_alerts:
          - exp_labels: { severity: critical, account: "111122223333", region: us-east-1, bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in 111122223333 us-east-1
              description: Run `headroom report --region us-east-1` for the cause and the fix.
      - { eval_time: 22m, alertname: HeadroomThrottled, exp_alerts: [] }

  - name: a forecast warns once it holds, and gives way to the throttle itself
    interval: 1m
    input_series:
      - series: headroom_seconds_to_throttle{account="111122223333",region="us-east-1",bucket="service-read"}
        values: Inf Inf 300 240 180 120 60 0 0 0
      - series: headroom_last_throttle_timestamp_seconds{account="111122223333",region="us-east-1",bucket="service-read"}
        values: _x8 420 420
    alert_rule_test:
      - { eval_time: 2m, alertname: HeadroomThrottleForecast, exp_alerts: [] }
      - eval_time: 3m
        alertname: HeadroomThrottleForecast
        exp_alerts:
          - exp_labels: { severity: warning, account: "111122223333", region: us-east-1, bucket: service-read }
            exp_annotations:
              summary: service-read in 111122223333 us-east-1 will throttle in 4m 0s
              description: Run `headroom report --region us-east-1` to see who is draining it.
      - { eval_time: 9m, alertname: HeadroomThrottleForecast, exp_alerts: [] }

  - name: a feed is stale when it is down or far behind, but not for a blip
    interval: 1m
    input_series:
      - { series: 'headroom_source_up{source="cloudtrail"}', values: 1 0x10 }
      - { series: 'headroom_source_up{source="cloudwatch"}', values: 1 0 0 1x10 }
      - { series: 'headroom_source_lag_seconds{source="cloudwatch"}', values: 180x10 }
      - { series: 'headroom_source_lag_seconds{source="logs:trail"}', values: 1500x10 }
    alert_rule_test:
      - { eval_time: 4m, alertname: HeadroomFeedStale, exp_alerts: [] }
      - eval_time: 7m
        alertname: HeadroomFeedStale
        exp_alerts:
          - exp_labels: { severity: warning, source: cloudtrail }
            exp_annotations:
              summary: headroom gets no fresh data from cloudtrail
              description: Throttling may go unseen. Run `headroom doctor` with the same credentials.
          - exp_labels: { severity: warning, source: "logs:trail" }
            exp_annotations:
              summary: headroom gets no fresh data from logs:trail
              description: Throttling may go unseen. Run `headroom doctor` with the same credentials.
      - { eval_time: 7m, alertname: HeadroomAbsent, exp_alerts: [] }

  - name: silence is not health
    interval: 1m
    input_series: []
    alert_rule_test:
      - eval_time: 6m
        alertname: HeadroomAbsent
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No metrics from headroom
              description: "`headroom serve` is not running, or Prometheus does not scrape it."
