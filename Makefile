VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The older Kafka releases that the end-to-end tests run on as well.
OLDER ?= 2.8.2
# Other monitors for the benchmark: PEERS='-kminion=/path -burrow=/path -kafka-exporter=/path'.
PEERS ?=
BENCH ?= .

# The tests and the dashboards' generator are modules apart, so that installing the program needs none of their libraries.
MODULES := dashboards/generate . test

# One set of build flags, so that the tests, the image and the archives share compiled packages.
export CGO_ENABLED = 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build test tools lint unit e2e chaos bench golden generate tidy dist

build:
	go build -o kafka-lookout ./cmd/kafka-lookout

test: tools lint unit e2e

tools:
	scripts/install-test-tools

lint:
	set -e; linter=$$(go tool -modfile=tools/go.mod -n golangci-lint); \
	for module in $(MODULES); do \
		go -C $$module vet -tags e2e,bench,chaos ./...; \
		(cd $$module && "$$linter" run --config "$(CURDIR)/.golangci.yml"); \
	done

# The test cache cannot see the sources of the binary that ./test builds. The race detector needs cgo.
# It makes a test up to ten times as slow, so the long ones that start no goroutine run without it.
SEQUENTIAL := history|historytest|model|producer|report
unit:
	CGO_ENABLED=1 go test -race -short -count=1 -parallel=6 $$(go list ./... | grep -Ev '/($(SEQUENTIAL))$$')
	go test -count=1 ./alerts $$(go list ./... | grep -E '/($(SEQUENTIAL))$$')
	go -C dashboards/generate test -count=1 ./...
	CGO_ENABLED=1 go -C test test -race -count=1 -parallel=6 ./...
	go -C test test -count=1 ./chaos

# Real Kafka, Prometheus, Alertmanager and more, one cluster at a time.
e2e: tools
	go -C test test -tags e2e -count=1 -timeout=40m -run '^TestReal' -v . -args -older=$(OLDER)

# Ten minutes of random faults on real Kafka. CHAOS='-seed=N -length=1h' repeats or lengthens a run.
chaos: tools
	go -C test test -tags chaos -count=1 -timeout=0 -run OnRealKafka -v ./chaos -args $(CHAOS)

bench: tools
	go -C test test -tags bench -run '^$$' -bench '$(BENCH)' -benchtime=1x -timeout=90m ./bench -args $(PEERS)

golden:
	go -C test test -count=1 -parallel=6 -run '^Test(Golden|Scripts)' . -update

generate:
	set -e; for module in $(MODULES); do go -C $$module generate ./...; done

tidy:
	set -e; for module in $(MODULES); do go -C $$module mod tidy; done

dist:
	scripts/dist $(VERSION) dist $(PLATFORMS)
