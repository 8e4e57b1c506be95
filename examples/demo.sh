#!/bin/sh
# A short real job in a scratch workspace. Usage: demo.sh PATH/TO/skillhost
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/project"
cat >"$scratch/config.hcl" <<'EOF'
workspace = "project"
state_dir = "state"
skills {
  enabled = ["go-read", "go-write", "exec"]
}
rule "no-force-push" {
  command  = "git"
  args     = ["push", "{-f,--force*,+*}"]
  decision = "deny"
  reason   = "Open a pull request instead."
}
EOF
binary=$1
export SKILLHOST_CONFIG="$scratch/config.hcl"

skillhost() {
	printf '\n$ skillhost %s\n' "$*"
	"$binary" "$@"
}

refused() {
	if skillhost "$@"; then
		echo "demo: that should have been refused" >&2
		exit 1
	fi
}

echo "The config:"
sed 's/^/  /' "$SKILLHOST_CONFIG"
skillhost call go_write_file '{"path": "README.md", "content": "# Hello\n"}'
skillhost run -- git init --quiet --initial-branch=main
skillhost run -- git add -A
skillhost run -- git -c user.name=Agent -c user.email=agent@example.com -c commit.gpgsign=false commit -m Start
refused run -- git push --force
skillhost audit
skillhost audit verify
