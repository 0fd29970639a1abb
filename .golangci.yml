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
          files: ["**/model/**", "**/internal/order/*.go", "**/internal/services/*.go", "**/internal/span/*.go", "**/internal/timetext/*.go", "**/internal/words/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/headroom/headroom/model/internal
            - github.com/headroom/headroom/quotas
            - github.com/headroom/headroom/internal/order
            - github.com/headroom/headroom/internal/services
            - github.com/headroom/headroom/internal/span
            - github.com/headroom/headroom/internal/timetext
            - github.com/headroom/headroom/internal/words
          deny:
            - { pkg: os, desc: the model does no I/O }
            - { pkg: net, desc: the model does no I/O }
        aws:
          files: ["**/aws/**", "!$test"]
          deny:
            - { pkg: github.com/headroom/headroom/ui, desc: feeds know nothing of views }
            - { pkg: github.com/headroom/headroom/internal/cli, desc: imports run one way }
            - { pkg: github.com/headroom/headroom/internal/engine, desc: imports run one way }
        trail:
          files: ["**/aws/trail/**"]
          deny:
            - { pkg: github.com/aws/, desc: saved files are read without the SDK }
        ui:
          files: ["**/ui/*.go", "**/ui/report/*.go", "!$test"]
          deny:
            - { pkg: github.com/headroom/headroom/aws, desc: views know nothing of feeds }
            - { pkg: github.com/headroom/headroom/internal/cli, desc: imports run one way }
            - { pkg: github.com/headroom/headroom/internal/engine, desc: imports run one way }
        report:
          files: ["**/ui/report/*.go"]
          deny:
            - { pkg: charm.land/bubbletea, desc: reports need no terminal }
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^model/
      - linters: [funlen]
        path: _test\.go

formatters:
  enable: [gofmt, goimports]
