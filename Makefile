# Tests and benchmarks never reach AWS: whatever a test does not fake goes to a closed loopback port.
# Nor do they touch the user's history.
OFFLINE := AWS_ENDPOINT_URL=http://127.0.0.1:1 AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test \
	AWS_EC2_METADATA_DISABLED=true XDG_STATE_HOME="$(CURDIR)/.bench/state"
FUZZTIME ?= 20s

.PHONY: build test lint integration accuracy bench fuzz film dist clean

build:
	CGO_ENABLED=0 go build -trimpath -o headroom .

# Needs only Go.
test:
	$(OFFLINE) go test ./...

# Each checkout has its own cache: results from another name its files, and their nolint comments go unseen once it is deleted.
lint:
	go vet -tags integration ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/.bench/lint" golangci-lint run ./...

# Needs promtool, prometheus, chromium and the programs that .ci/install-integration installs.
integration:
	promtool check rules monitoring/alerts.yml
	promtool test rules monitoring/alerts_test.yml
	$(OFFLINE) go test -tags integration -count 1 -timeout 30m ./internal/dev/integration/...
	$(OFFLINE) go test -tags integration -count 1 -run 'Promtool|Prometheus|Chromium' ./internal/cli

# Fails only on a figure that is worse than its floor.
accuracy:
	$(OFFLINE) go run ./internal/dev/accuracy

# Needs duckdb.
bench:
	$(OFFLINE) go run ./internal/dev/bench
	$(OFFLINE) go test -p 1 -run '^$$' -bench . -timeout 30m ./...

# Runs each fuzz target for FUZZTIME. "context deadline exceeded" with no failing input is a race in Go 1.26 (go.dev/issue/75804).
fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			$(OFFLINE) go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $$package; \
		done; \
	done

# Records the README's animation from the demo. Needs only Go, on Linux or macOS.
film: build
	go run ./internal/dev/film ./headroom docs/demo.gif

# Needs goreleaser. Writes archives and checksums to dist/, and publishes nothing.
dist:
	goreleaser release --snapshot --clean

clean:
	rm -rf headroom dist .bench
