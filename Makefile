MODULE  := github.com/skillhost/skillhost
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PREFIX  ?= /usr/local

export CGO_ENABLED := 0

.PHONY: build demo test clean

build:
	go build -ldflags '-s -w -X $(MODULE)/internal/version.stamped=$(VERSION)' -o bin/ ./cmd/...

demo: build
	@sh examples/demo.sh bin/skillhost

# -count=1: most tests drive binaries, whose sources go test's cache does not see.
test:
	go test -count=1 ./...

clean:
	rm -rf bin dist
