# Without cgo the binary is static, and starts a millisecond sooner.
export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
FLAGS = -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
STATICCHECK = honnef.co/go/tools/cmd/staticcheck@v0.8.2
PLATFORMS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
FUZZTIME ?= 2m

.PHONY: build install test lint bench fuzz docs dist clean

build:
	go build $(FLAGS) -o bin/ ./cmd/optimize

install:
	go install $(FLAGS) ./cmd/optimize

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	go vet -tags manuals ./...
	go run $(STATICCHECK) ./...
	cd internal/vec/gen && go vet ./... && go run $(STATICCHECK) ./...

bench: build
	go test -p 1 -run '^$$' -bench . ./internal/eval
	go test -run '^$$' -bench . ./cmd/optimize -binary $(CURDIR)/bin/optimize

fuzz:
	for target in Formula Start Constraint; do go test ./internal/model -run '^$$' -fuzz Fuzz$$target -fuzztime $(FUZZTIME) || exit; done
	go test ./internal/data -run '^$$' -fuzz . -fuzztime $(FUZZTIME)

# Rewrites the output of the documented examples, and the README's picture.
docs:
	go test ./cmd/optimize -run TestDocumentedExamples -update
	go run ./cmd/optimize compare '100*(y-x^2)^2 + (1-x)^2' --start x=-1.2,y=1 --plot docs/rosenbrock.png

dist:
	rm -rf dist && mkdir -p dist/shared/man dist/shared/completions
	go build $(FLAGS) -tags manuals -o dist/manuals ./cmd/optimize
	dist/manuals manuals dist/shared/man
	for shell in bash zsh fish powershell; do dist/manuals completion $$shell > dist/shared/completions/optimize.$$shell || exit; done
	cp -R README.md CHANGELOG.md LICENSE docs dist/shared
	for platform in $(PLATFORMS); do \
		name=optimize-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		cp -R dist/shared dist/$$name && \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} go build $(FLAGS) -o dist/$$name/ ./cmd/optimize && \
		case $$platform in \
		windows/*) git -C dist/$$name init -q && git -C dist/$$name add -f . && \
			git -C dist/$$name archive --prefix=$$name/ -o ../$$name.zip $$(git -C dist/$$name write-tree) ;; \
		*) tar -C dist -czf dist/$$name.tar.gz $$name ;; \
		esac && rm -rf dist/$$name || exit; \
	done
	rm -rf dist/shared dist/manuals

clean:
	rm -rf bin dist
