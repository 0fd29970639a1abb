version: "2"

run:
  build-tags: [integration]

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - funlen
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    funlen:
      lines: 70
      statements: 60
    misspell:
      locale: ""
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|NewTicker|NewTimer)$
          msg: the model is given the time
    depguard:
      rules:
        quotas:
          files: ["**/quotas/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        model:
          files: ["**/model/**", "**/internal/lists/*.go", "**/internal/order/*.go", "**/internal/services/*.go", "**/internal/span/*.go", "**/internal/timetext/*.go", "**/internal/words/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/headroom/headroom/model/internal
            - github.com/headroom/headroom/internal/lists
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/internal/lists
            - github.com/headroom/headroom/internal/order
            - github.com/headroom/headroom/internal/services
            - github.com/headroom/headroom/internal/span
            - github.com/headroom/headroom/internal/timetext
            - github.com/headroom/headroom/internal/words
          deny:
            - { pkg: os, desc: the model does no I/O }
            - { pkg: net, desc: the model does no I/O }
        model-basics:
          files: ["**/model/internal/bucket/*.go", "**/model/internal/stats/*.go", "**/model/internal/call/*.go", "**/model/internal/privacy/*.go", "**/model/internal/limit/*.go", "**/model/internal/search/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model/internal/bucket
            - github.com/headroom/headroom/model/internal/call
          deny: [&project { pkg: github.com/headroom/headroom/, desc: "imports run one way; see docs/architecture.md" }]
        model-counting:
          files: ["**/model/internal/level/*.go", "**/model/internal/dedupe/*.go", "**/model/internal/store/*.go", "**/model/internal/coverage/*.go", "**/model/internal/launch/*.go", "**/model/internal/others/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model/internal/bucket
            - github.com/headroom/headroom/model/internal/call
            - github.com/headroom/headroom/model/internal/level
            - github.com/headroom/headroom/model/internal/limit
            - github.com/headroom/headroom/model/internal/stats
          deny: [*project]
        model-analysis:
          files: ["**/model/internal/work/*.go", "**/model/internal/replay/*.go", "**/model/internal/retries/*.go", "**/model/internal/load/*.go", "**/model/internal/learn/*.go", "**/model/internal/streams/*.go", "**/model/internal/trigger/*.go", "**/model/internal/fit/*.go", "**/model/internal/estimate/*.go", "**/model/internal/forecast/*.go", "**/model/internal/remedy/*.go", "**/model/internal/plan/*.go", "**/model/internal/diagnosis/*.go", "**/model/internal/cause/*.go", "!$test"]
          deny:
            - { pkg: github.com/headroom/headroom/model/internal/wording, desc: analysis returns typed findings }
        aws:
          files: ["**/aws/**", "!**/sourcetest/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/aws
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/internal/order
            - github.com/headroom/headroom/internal/prompt
            - github.com/headroom/headroom/internal/lists
            - github.com/headroom/headroom/internal/services
            - github.com/headroom/headroom/internal/span
            - github.com/headroom/headroom/internal/timetext
            - github.com/headroom/headroom/internal/words
          deny: [*project]
        aws-conn:
          files: ["**/aws/internal/conn/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/aws/internal/conn/fault
            - github.com/headroom/headroom/aws/internal/times
            - github.com/headroom/headroom/internal/prompt
            - github.com/headroom/headroom/model$
          deny: [*project]
        aws-lookup:
          files: ["**/aws/internal/lookup/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/quotas
          deny: [*project, &sdk { pkg: github.com/aws/, desc: this package makes no call to AWS }]
        aws-readers:
          files: ["**/aws/internal/athena/*.go", "**/aws/internal/cloudtrail/*.go", "**/aws/internal/cloudwatch/*.go", "**/aws/internal/csm/*.go", "**/aws/internal/logs/*.go", "**/aws/internal/s3/*.go", "**/aws/internal/servicequotas/*.go", "**/aws/internal/sqs/*.go", "**/aws/internal/delivery/*.go", "**/aws/internal/source/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/aws/internal/conn
            - github.com/headroom/headroom/aws/internal/delivery
            - github.com/headroom/headroom/aws/internal/lookup
            - github.com/headroom/headroom/aws/internal/source
            - github.com/headroom/headroom/aws/internal/times
            - github.com/headroom/headroom/aws/trail$
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
          deny: [*project]
        trail:
          files: ["**/aws/trail/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/aws/trail
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
          deny: [*project, *sdk]
        trail-decode:
          files: ["**/aws/trail/internal/decode/*.go", "**/aws/trail/internal/record/*.go", "**/aws/trail/recording/*.go", "!$test"]
          deny:
            - { pkg: github.com/headroom/headroom/aws/trail/internal/scan, desc: records are decoded without regard to their file }
        ui:
          files: ["**/ui/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/ui
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/internal/calllist
            - github.com/headroom/headroom/internal/order
            - github.com/headroom/headroom/internal/services
            - github.com/headroom/headroom/internal/trend
            - github.com/headroom/headroom/internal/words
            - github.com/headroom/headroom/internal/lists
            - github.com/headroom/headroom/internal/wrap
          deny: [*project]
        ui-layout:
          files: ["**/ui/draw/*.go", "**/ui/report/internal/page/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/lists
            - github.com/headroom/headroom/internal/wrap
          deny: [*project, &bubbletea { pkg: charm.land/bubbletea, desc: this package takes no input }]
        ui-present:
          files: ["**/ui/present/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
          deny: [*project, &terminal { pkg: charm.land/, desc: this package needs no terminal }]
        ui-chart:
          files: ["**/ui/chart/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/ui/draw
            - github.com/headroom/headroom/ui/present
          deny: [*project, *bubbletea]
        ui-widget:
          files: ["**/ui/keys/*.go", "**/ui/widget/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/ui/draw
            - github.com/headroom/headroom/ui/keys
          deny: [*project]
        ui-screen:
          files: ["**/ui/screen/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/ui/chart
            - github.com/headroom/headroom/ui/draw
            - github.com/headroom/headroom/ui/keys
            - github.com/headroom/headroom/ui/present
            - github.com/headroom/headroom/ui/widget
          deny: [*project]
        ui-report:
          files: ["**/ui/report/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/ui/present
            - github.com/headroom/headroom/ui/report/
          deny: [*project, *terminal]
        ui-alert:
          files: ["**/ui/alert/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/ui/present
          deny: [*project, *terminal]
        share:
          files: ["**/internal/share/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        web:
          files: ["**/internal/web/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/share
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/ui/report$
          deny: [*project, *sdk]
        webhook:
          files: ["**/internal/webhook/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/internal/words
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/ui/alert
          deny: [*project, *sdk]
        engine:
          files: ["**/internal/engine/**", "**/internal/history/*.go", "**/internal/trend/*.go", "**/internal/demo/*.go", "**/internal/config/*.go", "!$test"]
          deny:
            - { pkg: github.com/headroom/headroom/ui, desc: only internal/cli knows flags and views }
            - { pkg: github.com/headroom/headroom/internal/cli, desc: only internal/cli knows flags and views }
            - { pkg: github.com/spf13/, desc: only internal/cli knows flags and views }
        simulator:
          files: ["**/internal/sim/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/headroom/headroom/model$
            - github.com/headroom/headroom/quotas
          deny: [*project]
        product:
          files: ["**/*.go", "!**/internal/dev/**", "!**/sourcetest/*.go", "!$test"]
          deny:
            - { pkg: github.com/headroom/headroom/internal/dev, desc: development tools are no part of the program }
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^model/
      - linters: [funlen]
        path: _test\.go

formatters:
  enable: [gofmt, goimports]
