#!/bin/sh
# Compares the public Go packages and the proto with their baselines in api/, or
# writes the baselines. Usage: APIDIFF=... BUF=... api.sh check|write
set -eu
module=$(go list -m)
# The baselines hold the names of source files, which must not depend on the checkout.
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOFLAGS

public() {
	go list -f '{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}' \
		./builtin/... ./host/... ./plugins/... ./proto/... ./sdk/... | sed "/\/internal\//d; s|^$module/||"
}

write() {
	rm -rf api/go
	for package in $packages; do
		mkdir -p "$(dirname "api/go/$package")"
		"$APIDIFF" -w "api/go/$package.export" "$module/$package"
	done
	"$BUF" build --exclude-source-info -o api/proto.binpb
}

fail() {
	echo "$*" >&2
	status=1
}

check() {
	status=0
	for package in $packages; do
		[ -f "api/go/$package.export" ] || fail "$package is public and has no baseline; run make api-baseline"
	done
	for package in $(find api/go -name '*.export' | sed 's|^api/go/||; s|\.export$||'); do
		# apidiff exits with 0 whatever it finds.
		changes=$("$APIDIFF" -incompatible "api/go/$package.export" "$module/$package") || fail "$package is gone, or does not compile"
		[ -z "$changes" ] || fail "$package has breaking changes:
$changes"
	done
	"$BUF" lint || status=1
	"$BUF" breaking --against api/proto.binpb || status=1
	return $status
}

packages=$(public)
case ${1:-} in
check) check ;;
write) write ;;
*) echo "usage: api.sh check|write" >&2 && exit 2 ;;
esac
