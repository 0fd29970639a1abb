# Summaries name an account by its alias or profile. Labels keep its ID, for routing.
# A Region comes from records, so in a command that may be pasted it keeps only a Region's characters.
# Links go to serve's --external-url, or else to the address that Prometheus scrapes.
groups:
  - name: headroom
    rules:
      # The time of the last throttle, unlike increase(), also catches those in the history loaded at start.
      # 20 minutes allows for a record that CloudTrail delivers 15 minutes late.
      # "(unmapped)" repeats the throttles of other buckets, so it fires only if none of them does.
      - alert: HeadroomThrottled
        expr: >-
          time() - headroom_last_throttle_timestamp_seconds{bucket!="(unmapped)"} < 20 * 60
          or on (account, region) time() - headroom_last_throttle_timestamp_seconds < 20 * 60
        labels:
          severity: critical
        annotations:
          summary: >-
            ECS throttled {{ $labels.bucket }} in
            {{ with printf `headroom_account_info{account=%q}` $labels.account | query }}{{ . | first | label `name` }}{{ else }}{{ $labels.account }}{{ end }}
            {{ $labels.region }}
          description: &details >-
            {{ $page := and $labels.instance (printf `http://%s` $labels.instance) -}}
            {{ with printf `headroom_page_info{instance=%q}` $labels.instance | query }}{{ $page = . | first | label `url` }}{{ end -}}
            For the details, {{ if $page -}}
            open {{ $page }}/?account={{ urlquery $labels.account }}&region={{ urlquery $labels.region }}
            {{ if match `^https?://(localhost|127[.0-9]+|\[::1\])(:|/|$)` $page }}on the machine that runs headroom, {{ end }}or {{ end -}}
            run `headroom report --region {{ reReplaceAll `[^a-z0-9-]` `` $labels.region }}`.
          report_url: &report_url >-
            {{ $page := and $labels.instance (printf `http://%s` $labels.instance) -}}
            {{ with printf `headroom_page_info{instance=%q}` $labels.instance | query }}{{ $page = . | first | label `url` }}{{ end -}}
            {{ with $page }}{{ . }}/{{ if $labels.region }}?account={{ urlquery $labels.account }}&region={{ urlquery $labels.region }}{{ end }}{{ end }}

      - alert: HeadroomThrottleForecast
        expr: headroom_seconds_to_throttle < 10 * 60 unless (time() - headroom_last_throttle_timestamp_seconds < 20 * 60)
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.bucket }} in
            {{ with printf `headroom_account_info{account=%q}` $labels.account | query }}{{ . | first | label `name` }}{{ else }}{{ $labels.account }}{{ end }}
            {{ $labels.region }} will throttle in {{ $value | humanizeDuration }}
          description: *details
          report_url: *report_url

      # The count is of the last 30 minutes, so the alert clears that long after the last loss.
      - alert: HeadroomLaunchesLost
        expr: headroom_launches_lost{kind!="other"} > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value }} launches stopped by {{ $labels.kind }} in
            {{ with printf `headroom_account_info{account=%q}` $labels.account | query }}{{ . | first | label `name` }}{{ else }}{{ $labels.account }}{{ end }}
            {{ $labels.region }}
          description: *details
          report_url: *report_url

      # Most such throttles are retried and cost nothing, so this pages nobody.
      - alert: HeadroomLaunchPathThrottled
        expr: headroom_other_service_throttled{action!="other"} > 0 unless on (account, region) headroom_launches_lost{kind!="other"} > 0
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.service }} throttled {{ $labels.action }}, which tasks need to start, in
            {{ with printf `headroom_account_info{account=%q}` $labels.account | query }}{{ . | first | label `name` }}{{ else }}{{ $labels.account }}{{ end }}
            {{ $labels.region }}
          description: *details
          report_url: *report_url

      - alert: HeadroomFeedStale
        expr: (headroom_source_up == 0 unless headroom_source_optional_denied) or headroom_source_lag_seconds > 20 * 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "headroom gets no fresh data from {{ $labels.source }}"
          description: "Throttling may go unseen. Run `headroom doctor` with the same credentials."
          report_url: *report_url

      # A source can answer and still not show every call. The wait outlasts a short gap, which stays 30 minutes in the window.
      - alert: HeadroomBucketsUnknown
        expr: count without (bucket, state) (headroom_bucket_state{state="unknown"})
        for: 45m
        labels:
          severity: warning
        annotations:
          summary: >-
            Throttling may go unseen: headroom cannot judge {{ $value }} of the buckets in
            {{ with printf `headroom_account_info{account=%q}` $labels.account | query }}{{ . | first | label `name` }}{{ else }}{{ $labels.account }}{{ end }}
            {{ $labels.region }}
          description: *details
          report_url: *report_url

      - alert: HeadroomTargetsDropped
        expr: headroom_targets_dropped > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "headroom exports no metrics for {{ $value }} of its accounts and Regions"
          description: "It has reached its cap on series, and keeps those in trouble first. Split the work among several `headroom serve` with `--region` or `--profile`."
          report_url: *report_url

      - alert: HeadroomWebhookFailing
        expr: headroom_webhook_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "headroom cannot deliver to its webhook"
          description: "Its messages about throttling are not arriving. The log of `headroom serve` says why."
          report_url: *report_url

      # absent() alone is silent while any other serve runs.
      - alert: HeadroomAbsent
        expr: up{job=~".*headroom.*"} == 0 or on () absent(headroom_source_up)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "No metrics from headroom"
          description: "`headroom serve` is not running, or Prometheus does not scrape it."
