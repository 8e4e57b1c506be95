package containment

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

const git = "git -c user.name=a -c user.email=a@example.com "

func works(t *testing.T, h *host.Host, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if r := call(t, h, "shell_run_command", map[string]any{"command": line}); !r.OK || len(r.Warnings) > 0 {
			t.Errorf("%s\n%s", line, r.Text)
		}
	}
}

func TestRealWork(t *testing.T) {
	// needFullTier also makes the kit, before anything runs in parallel.
	needFullTier(t)
	for name, lines := range map[string][]string{
		"git": {
			"git init -q && echo x >f", "git config user.name b && git add -A", git + "commit -qm one",
			`git gc -q && test -z "$(git status --porcelain --ignored)"`,
		},
		"perl": {
			`echo kept >/tmp/note && echo x >"$(mktemp)" && echo x >/dev/shm/f && echo x >/dev/null`, "grep kept /tmp/note",
			`perl -MSocket -e 'socketpair(A, B, AF_UNIX, $_, 0) or die for SOCK_STREAM, SOCK_DGRAM'`,
			`perl -MSocket -e 'socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0); send(A, $_, 0) for "ab", "c"; recv(B, $m, 9, 0); $m eq "ab" or die $m'`,
			`mkdir a b && touch a/f && perl -e 'rename "a/f", "b/f" or die'`,
		},
		"npm": {
			`mkdir dep && echo '{"name":"dep","version":"1.0.0","bin":"run.js"}' >dep/package.json && echo '#!/usr/bin/env node' >dep/run.js &&
			 echo {} >package.json && npm pack --offline ./dep && npm install --offline --no-audit ./dep-1.0.0.tgz && npx --offline dep`,
		},
		"node": {
			`node -e 'const net = require("net"), s = net.createServer(c => { c.end(); s.close() }).listen("/tmp/ipc", () => net.connect("/tmp/ipc").resume())'`,
		},
		"go":     {`printf 'package m\nfunc F() {}\n' >m.go && go mod init example.com/m && go build`},
		"cargo":  {"cargo init -q --name m && cargo build -q --offline"},
		"script": {"script -qec tty /dev/null | grep /dev/pts/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, name)
			works(t, start(t, baseConfig(t, scratch(t))), lines...)
		})
	}
}

func TestCommitInALinkedWorktree(t *testing.T) {
	needFullTier(t)
	root := scratch(t)
	setUp := exec.Command("sh", "-c", "git init -q main && cd main && "+git+"commit -qm one --allow-empty && git worktree add -q ../ws")
	setUp.Dir = root
	must(t, setUp.Run())
	works(t, start(t, baseConfig(t, root)), "touch f && git add -A && "+git+"commit -qm two", "! touch ../main/.git/hooks/pre-push", "! touch ../main/f")
}

func TestToolchainsStartUnderAMemoryLimit(t *testing.T) {
	needFullTier(t)
	testenv.Program(t, "node")
	config := baseConfig(t, scratch(t))
	config.Limits.MemoryMB = 512
	h := start(t, config)
	works(t, h, "go version", "node -e 'new WebAssembly.Memory({initial: 1})'")
	r := call(t, h, "exec_run", map[string]any{"command": "node", "argv": []string{"-e", "Buffer.alloc(2e9, 1)"}})
	if r.OK || !strings.Contains(r.Text, "limits.memory_mb") {
		t.Error(r.Text)
	}
}

// git cannot add what it cannot open, so a hidden file must not look like part of the project.
func TestGitAddWithAHiddenFile(t *testing.T) {
	needFullTier(t)
	root := scratch(t)
	config := baseConfig(t, root)
	config.Access.Hide = []string{"conf/.env [prod]"}
	must(t, os.Mkdir(root+"/ws/conf", 0o755))
	must(t, os.WriteFile(root+"/ws/conf/.env [prod]", []byte("secret"), 0o600))
	h := start(t, config)
	works(t, h, "git init -q && echo mine >.git/info/exclude", "touch f mine && git add -A", `test "$(git status --porcelain)" = "A  f"`)

	// One that is tracked cannot be ignored, so the result says what to do.
	must(t, exec.Command("git", "-C", root+"/ws", "add", "conf").Run())
	testenv.Want(t, call(t, h, "shell_run_command", map[string]any{"command": "git add -A"}), host.Exit, "access.hide", "--skip-worktree")
	works(t, h, "git update-index --skip-worktree 'conf/.env [prod]' && git add -A")
}

func TestClientsReachAListedHost(t *testing.T) {
	needFullTier(t)
	root := scratch(t)
	must(t, exec.Command("sh", "-c", `cd "$0" && git init -q --bare repo && git -C repo update-server-info`, root).Run())
	testenv.WriteFile(t, root+"/dep", `{"name":"dep","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"dep","version":"1.0.0"}}}`)
	server := httptest.NewServer(http.FileServer(http.Dir(root)))
	defer server.Close()
	config := baseConfig(t, root)
	config.Access.Network = []string{server.Listener.Addr().String()}
	h := start(t, config)
	works(t, h, "curl -fsS "+server.URL+"/dep", "git ls-remote "+server.URL+"/repo",
		"npm view --no-update-notifier --registry "+server.URL+" dep version | grep 1.0.0",
		`node -e 'if (process.allowedNodeEnvironmentFlags.has("--use-env-proxy")) fetch("`+server.URL+`/dep").then(r => r.json())'`)
}

func TestCallsAtOnceKeepTheirOwnFates(t *testing.T) {
	needFullTier(t)
	h := start(t, baseConfig(t, scratch(t)))
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for i := range 15 {
				// A timeout that falls about when its command ends must not hit the supervisor's next.
				call(t, h, "exec_run", testenv.Args{"command": "true", "timeoutMs": 1 + i})
				mark := fmt.Sprint("mark-", caller, "-", i)
				if r := call(t, h, "exec_run", testenv.Args{"command": "echo", "argv": []string{mark}}); !r.OK || !strings.HasPrefix(r.Text, mark+"\n") {
					t.Error(r.Text)
				}
			}
		})
	}
	callers.Wait()
}
