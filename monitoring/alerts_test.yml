rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a throttle that is reported 15 minutes late fires, then clears
    interval: 1m
    input_series:
      - series: headroom_last_throttle_timestamp_seconds{instance="ops:9747",account="111122223333",region="us-east-1",bucket="service-read"}
        values: _x16 60x30
      - series: headroom_account_info{instance="ops:9747",account="111122223333",name="shop"}
        values: 1x46
    alert_rule_test:
      - { eval_time: 15m, alertname: HeadroomThrottled, exp_alerts: [] }
      - eval_time: 17m
        alertname: HeadroomThrottled
        exp_alerts:
          - exp_labels: { severity: critical, instance: "ops:9747", account: "111122223333", region: us-east-1, bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in shop us-east-1
              description: For the details, open http://ops:9747/?account=111122223333&region=us-east-1 or run `headroom report --region us-east-1`.
              report_url: http://ops:9747/?account=111122223333&region=us-east-1
      - { eval_time: 22m, alertname: HeadroomThrottled, exp_alerts: [] }

  - name: a throttle of an action with no published limit fires once
    interval: 1m
    input_series:
      - series: headroom_last_throttle_timestamp_seconds{instance="ops:9747",account="111122223333",region="us-east-1",bucket="DescribeDaemon"}
        values: 60x2
      - series: headroom_last_throttle_timestamp_seconds{instance="ops:9747",account="111122223333",region="us-east-1",bucket="(unmapped)"}
        values: 60x2
      - series: headroom_last_throttle_timestamp_seconds{instance="ops:9747",account="111122223333",region="us-west-2",bucket="(unmapped)"}
        values: 60x2
    promql_expr_test:
      - expr: count by (region, bucket) (ALERTS{alertname="HeadroomThrottled"})
        eval_time: 2m
        exp_samples:
          - { labels: '{region="us-east-1",bucket="DescribeDaemon"}', value: 1 }
          - { labels: '{region="us-west-2",bucket="(unmapped)"}', value: 1 }

  - name: a record's Region adds nothing to the suggested command or the link
    interval: 1m
    input_series:
      - series: headroom_last_throttle_timestamp_seconds{instance="ops:9747",account="111122223333",region="x; $(y)",bucket="service-read"}
        values: 60x2
    alert_rule_test:
      - eval_time: 2m
        alertname: HeadroomThrottled
        exp_alerts:
          - exp_labels: { severity: critical, instance: "ops:9747", account: "111122223333", region: "x; $(y)", bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in 111122223333 x; $(y)
              description: For the details, open http://ops:9747/?account=111122223333&region=x%3B+%24%28y%29 or run `headroom report --region xy`.
              report_url: http://ops:9747/?account=111122223333&region=x%3B+%24%28y%29

  - name: a forecast warns once it holds, and gives way to the throttle itself
    interval: 1m
    input_series:
      - series: headroom_seconds_to_throttle{instance="ops:9747",account="111122223333",region="us-east-1",bucket="service-read"}
        values: Inf Inf 300 240 180 120 60 0 0 0
      - series: headroom_last_throttle_timestamp_seconds{instance="ops:9747",account="111122223333",region="us-east-1",bucket="service-read"}
        values: _x8 420 420
    alert_rule_test:
      - { eval_time: 2m, alertname: HeadroomThrottleForecast, exp_alerts: [] }
      - eval_time: 3m
        alertname: HeadroomThrottleForecast
        exp_alerts:
          - exp_labels: { severity: warning, instance: "ops:9747", account: "111122223333", region: us-east-1, bucket: service-read }
            exp_annotations:
              summary: service-read in 111122223333 us-east-1 will throttle in 4m 0s
              description: For the details, open http://ops:9747/?account=111122223333&region=us-east-1 or run `headroom report --region us-east-1`.
              report_url: http://ops:9747/?account=111122223333&region=us-east-1
      - { eval_time: 9m, alertname: HeadroomThrottleForecast, exp_alerts: [] }

  - name: a forecast that no longer holds clears
    interval: 1m
    input_series:
      - series: headroom_seconds_to_throttle{instance="ops:9747",account="111122223333",region="us-east-1",bucket="service-read"}
        values: 60 60 60 Inf Inf
    alert_rule_test:
      - eval_time: 2m
        alertname: HeadroomThrottleForecast
        exp_alerts:
          - exp_labels: { severity: warning, instance: "ops:9747", account: "111122223333", region: us-east-1, bucket: service-read }
            exp_annotations:
              summary: service-read in 111122223333 us-east-1 will throttle in 1m 0s
              description: For the details, open http://ops:9747/?account=111122223333&region=us-east-1 or run `headroom report --region us-east-1`.
              report_url: http://ops:9747/?account=111122223333&region=us-east-1
      - { eval_time: 3m, alertname: HeadroomThrottleForecast, exp_alerts: [] }

  - name: a throttle on the launch path informs, gives way to the launches that it costs, and both clear
    interval: 1m
    input_series:
      - series: headroom_other_service_throttled{instance="ops:9747",account="111122223333",region="us-east-1",service="ssm",action="GetParameters"}
        values: 0 30 90 90 0
      - series: headroom_other_service_throttled{instance="ops:9747",account="111122223333",region="us-east-1",service="other",action="other"}
        values: 5x4
      - series: headroom_launches_lost{instance="ops:9747",account="111122223333",region="us-east-1",kind="secrets-throttle"}
        values: _ _ 12 12 stale
      - series: headroom_launches_lost{instance="ops:9747",account="111122223333",region="us-east-1",kind="other"}
        values: 3x4
    alert_rule_test:
      - { eval_time: 0m, alertname: HeadroomLaunchPathThrottled, exp_alerts: [] }
      - { eval_time: 1m, alertname: HeadroomLaunchesLost, exp_alerts: [] }
      - eval_time: 1m
        alertname: HeadroomLaunchPathThrottled
        exp_alerts:
          - exp_labels: { severity: info, instance: "ops:9747", account: "111122223333", region: us-east-1, service: ssm, action: GetParameters }
            exp_annotations:
              summary: ssm throttled GetParameters, which tasks need to start, in 111122223333 us-east-1
              description: For the details, open http://ops:9747/?account=111122223333&region=us-east-1 or run `headroom report --region us-east-1`.
              report_url: http://ops:9747/?account=111122223333&region=us-east-1
      - { eval_time: 2m, alertname: HeadroomLaunchPathThrottled, exp_alerts: [] }
      - eval_time: 2m
        alertname: HeadroomLaunchesLost
        exp_alerts:
          - exp_labels: { severity: warning, instance: "ops:9747", account: "111122223333", region: us-east-1, kind: secrets-throttle }
            exp_annotations:
              summary: 12 launches stopped by secrets-throttle in 111122223333 us-east-1
              description: For the details, open http://ops:9747/?account=111122223333&region=us-east-1 or run `headroom report --region us-east-1`.
              report_url: http://ops:9747/?account=111122223333&region=us-east-1
      - { eval_time: 4m, alertname: HeadroomLaunchesLost, exp_alerts: [] }
      - { eval_time: 4m, alertname: HeadroomLaunchPathThrottled, exp_alerts: [] }

  - name: a source is stale when it is down or far behind, but not for a blip
    interval: 1m
    input_series:
      - { series: 'headroom_source_up{source="cloudtrail",instance="ops:9747"}', values: 1 0x10 }
      - { series: 'headroom_source_up{source="cloudwatch"}', values: 1 0 0 1x10 }
      - { series: 'headroom_source_up{source="cloudwatch",instance="narrow-policy"}', values: 0x10 }
      - { series: 'headroom_source_optional_denied{source="cloudwatch",instance="narrow-policy"}', values: 1x10 }
      - { series: 'headroom_source_lag_seconds{source="cloudwatch"}', values: 180x10 }
      - { series: 'headroom_source_lag_seconds{source="logs:trail"}', values: 1500x10 }
    alert_rule_test:
      - { eval_time: 4m, alertname: HeadroomFeedStale, exp_alerts: [] }
      - eval_time: 7m
        alertname: HeadroomFeedStale
        exp_alerts:
          - exp_labels: { severity: warning, source: cloudtrail, instance: "ops:9747" }
            exp_annotations:
              summary: headroom gets no fresh data from cloudtrail
              description: Throttling may go unseen. Run `headroom doctor` with the same credentials.
              report_url: http://ops:9747/
          - exp_labels: { severity: warning, source: "logs:trail" }
            exp_annotations:
              summary: headroom gets no fresh data from logs:trail
              description: Throttling may go unseen. Run `headroom doctor` with the same credentials.
              report_url: ""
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

  - name: one serve that runs does not stand in for another, and one that is down fires once
    interval: 1m
    input_series:
      - { series: 'up{job="headroom",instance="a"}', values: 1 0x30 }
      - { series: 'up{job="headroom",instance="b"}', values: 1x10 0x20 }
      - { series: 'up{job="node",instance="c"}', values: 0x30 }
      - { series: 'headroom_source_up{job="headroom",instance="b",source="cloudtrail"}', values: 1x10 stale }
    alert_rule_test:
      - eval_time: 7m
        alertname: HeadroomAbsent
        exp_alerts:
          - exp_labels: { severity: warning, job: headroom, instance: a }
            exp_annotations: &absent
              summary: No metrics from headroom
              description: "`headroom serve` is not running, or Prometheus does not scrape it."
      - eval_time: 20m
        alertname: HeadroomAbsent
        exp_alerts:
          - { exp_labels: { severity: warning, job: headroom, instance: a }, exp_annotations: *absent }
          - { exp_labels: { severity: warning, job: headroom, instance: b }, exp_annotations: *absent }

  - name: buckets that stay unknown warn, but not those that wait for a gap to leave the window
    interval: 1m
    input_series:
      - { series: 'headroom_bucket_state{instance="ops:9747",account="111122223333",region="us-east-1",bucket="service-read",state="unknown"}', values: 1x50 stale }
      - { series: 'headroom_bucket_state{instance="ops:9747",account="111122223333",region="us-east-1",bucket="tag-read",state="unknown"}', values: 1x50 stale }
      - { series: 'headroom_bucket_state{instance="ops:9747",account="111122223333",region="us-east-1",bucket="cluster-read",state="ok"}', values: 1x60 }
      - { series: 'headroom_bucket_state{instance="ops:9747",account="111122223333",region="eu-west-1",bucket="tag-read",state="unknown"}', values: 1x35 stale }
      - { series: 'headroom_account_info{instance="ops:9747",account="111122223333",name="shop"}', values: 1x60 }
    alert_rule_test:
      - { eval_time: 35m, alertname: HeadroomBucketsUnknown, exp_alerts: [] }
      - eval_time: 46m
        alertname: HeadroomBucketsUnknown
        exp_alerts:
          - exp_labels: { severity: warning, instance: "ops:9747", account: "111122223333", region: us-east-1 }
            exp_annotations:
              summary: "Throttling may go unseen: headroom cannot judge 2 of the buckets in shop us-east-1"
              description: For the details, open http://ops:9747/?account=111122223333&region=us-east-1 or run `headroom report --region us-east-1`.
              report_url: http://ops:9747/?account=111122223333&region=us-east-1
      - { eval_time: 52m, alertname: HeadroomBucketsUnknown, exp_alerts: [] }

  - name: accounts and Regions past the cap warn for as long as they are left out
    interval: 1m
    input_series:
      - { series: 'headroom_targets_dropped{instance="a"}', values: 0 0 12x8 0 }
      - { series: 'headroom_targets_dropped{instance="b"}', values: 0x11 }
    alert_rule_test:
      - { eval_time: 6m, alertname: HeadroomTargetsDropped, exp_alerts: [] }
      - eval_time: 8m
        alertname: HeadroomTargetsDropped
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: headroom exports no metrics for 12 of its accounts and Regions
              description: It has reached its cap on series, and keeps those in trouble first. Split the work among several `headroom serve` with `--region` or `--profile`.
              report_url: http://a/
      - { eval_time: 11m, alertname: HeadroomTargetsDropped, exp_alerts: [] }

  - name: a link goes to the external URL, and says so if it works on only one machine
    interval: 1m
    input_series:
      - { series: 'headroom_last_throttle_timestamp_seconds{instance="127.0.0.1:9747",account="1",region="eu-west-1",bucket="service-read"}', values: 60x2 }
      - { series: 'headroom_last_throttle_timestamp_seconds{instance="[::1]:9747",account="1",region="eu-west-1",bucket="service-read"}', values: 60x2 }
      - { series: 'headroom_last_throttle_timestamp_seconds{instance="localhost:9000",account="1",region="eu-west-1",bucket="service-read"}', values: 60x2 }
      - { series: 'headroom_last_throttle_timestamp_seconds{account="1",region="eu-west-1",bucket="service-read"}', values: 60x2 }
      - { series: 'headroom_page_info{instance="localhost:9000",url="https://ops.example/headroom"}', values: 1x2 }
    alert_rule_test:
      - eval_time: 2m
        alertname: HeadroomThrottled
        exp_alerts:
          - exp_labels: { severity: critical, instance: "127.0.0.1:9747", account: "1", region: eu-west-1, bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in 1 eu-west-1
              description: For the details, open http://127.0.0.1:9747/?account=1&region=eu-west-1 on the machine that runs headroom, or run `headroom report --region eu-west-1`.
              report_url: "http://127.0.0.1:9747/?account=1&region=eu-west-1"
          - exp_labels: { severity: critical, instance: "[::1]:9747", account: "1", region: eu-west-1, bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in 1 eu-west-1
              description: For the details, open http://[::1]:9747/?account=1&region=eu-west-1 on the machine that runs headroom, or run `headroom report --region eu-west-1`.
              report_url: "http://[::1]:9747/?account=1&region=eu-west-1"
          - exp_labels: { severity: critical, instance: "localhost:9000", account: "1", region: eu-west-1, bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in 1 eu-west-1
              description: For the details, open https://ops.example/headroom/?account=1&region=eu-west-1 or run `headroom report --region eu-west-1`.
              report_url: "https://ops.example/headroom/?account=1&region=eu-west-1"
          - exp_labels: { severity: critical, account: "1", region: eu-west-1, bucket: service-read }
            exp_annotations:
              summary: ECS throttled service-read in 1 eu-west-1
              description: For the details, run `headroom report --region eu-west-1`.
              report_url: ""

  - name: a webhook that keeps failing warns, but not one that recovers
    interval: 1m
    input_series:
      - { series: 'headroom_webhook_up{instance="a"}', values: 1 0x12 }
      - { series: 'headroom_webhook_up{instance="b"}', values: 1 0x5 1x7 }
    alert_rule_test:
      - { eval_time: 6m, alertname: HeadroomWebhookFailing, exp_alerts: [] }
      - eval_time: 12m
        alertname: HeadroomWebhookFailing
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: headroom cannot deliver to its webhook
              description: Its messages about throttling are not arriving. The log of `headroom serve` says why.
              report_url: http://a/
