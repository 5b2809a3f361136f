.PHONY: build test lint unit e2e bench tools

build:
	CGO_ENABLED=0 go build -o kafka-lookout ./cmd/kafka-lookout

test: tools lint unit e2e

tools:
	scripts/install-test-tools

lint:
	go vet -tags e2e,bench ./...
	go tool -modfile=tools/go.mod golangci-lint run

unit:
	go test ./...

# Real Kafka, Prometheus, Alertmanager and Chromium, one cluster at a time.
e2e: tools
	go test -tags e2e -count=1 -timeout=30m -run '^TestReal' -v ./test

# PEERS adds other monitors by path: PEERS='-kminion=/path -burrow=/path -kafka-exporter=/path'.
BENCH ?= .
bench: tools
	go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime=1x -timeout=90m ./test/bench -args $(PEERS)
