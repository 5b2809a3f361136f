VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The older Kafka releases that the end-to-end tests run on as well.
OLDER ?= 2.8.2
# Other monitors for the benchmark: PEERS='-kminion=/path -burrow=/path -kafka-exporter=/path'.
PEERS ?=
BENCH ?= .

# One set of build flags, so that the tests, the image and the archives share compiled packages.
export CGO_ENABLED = 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build test tools lint unit e2e bench generate dist

build:
	go build -o kafka-lookout ./cmd/kafka-lookout

test: tools lint unit e2e

tools:
	scripts/install-test-tools

lint:
	go vet -tags e2e,bench ./...
	go tool -modfile=tools/go.mod golangci-lint run

# The test cache cannot see the sources of the binary that ./test builds.
unit:
	go test -count=1 -parallel=6 ./...

# Real Kafka, Prometheus, Alertmanager and more, one cluster at a time.
e2e: tools
	go test -tags e2e -count=1 -timeout=40m -run '^TestReal' -v ./test -args -older=$(OLDER)

bench: tools
	go test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime=1x -timeout=90m ./test/bench -args $(PEERS)

generate:
	go generate ./...

dist:
	scripts/dist $(VERSION) dist $(PLATFORMS)
