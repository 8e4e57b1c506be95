//go:build unix

package shell_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

// project starts a host on a workspace with these files, and returns a way to
// run the real program there.
func project(t *testing.T, program string, files map[string]string) func(line string) *host.Result {
	t.Parallel()
	testenv.Program(t, program)
	h := start(t, "", "")
	for name, content := range files {
		testenv.WriteFile(t, filepath.Join(h.Workspace, name), content)
	}
	return func(line string) *host.Result { return h.Do("shell_"+program, args{"args": line}) }
}

func TestGit(t *testing.T) {
	git := project(t, "git", map[string]string{"a b.txt": "text"})
	testenv.Want(t, git("init -q"), "")
	testenv.Want(t, git(`add a\ b.txt`), "")
	testenv.Want(t, git(`-c user.name=Ada -c user.email=ada@example.com commit -m "a | b; $HOME $(x) *"`+" -m 'one\ntwo'"), "")
	wantStdout(t, git("log --format=%an:%s"), "Ada:a | b; $HOME $(x) *\n")
	wantStdout(t, git("rev-parse --sq-quote $HOME ~ {a,b} $(x) \\\n *\n"), " '$HOME' '~' '{a,b}' '$(x)' '*'\n")
	wantStdout(t, git("rev-parse --sq-quote 'a\r\nb' \"c\r\n\"\r\n"), " 'a\r\nb' 'c\r\n'\n")
	for _, bad := range []string{"log 'a\x00b'", "status\r\nlog", `commit -m "a`, "log | head", "add . && git commit", "log > out", "status\ngit log", "log " + strings.Repeat("$(", 500_000), "git status"} {
		testenv.Want(t, git(bad), host.InvalidArguments, "args")
	}
}

func TestNpmAndPnpm(t *testing.T) {
	for program, install := range map[string]string{"npm": "install --offline --no-audit ./dep", "pnpm": "add --offline ./dep"} {
		t.Run(program, func(t *testing.T) {
			tool := project(t, program, map[string]string{
				".npmrc":           "update-notifier=false\n",
				"package.json":     `{"name": "app", "scripts": {"show": "node -p \"require('dep')\""}}`,
				"dep/package.json": `{"name": "dep", "version": "1.0.0"}`,
				"dep/index.js":     "module.exports = 6 * 7",
			})
			testenv.Want(t, tool(install), "")
			wantStdout(t, tool("--silent run show"), "42\n")
		})
	}
}

func TestCargo(t *testing.T) {
	cargo := project(t, "cargo", map[string]string{
		"Cargo.toml":  "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/main.rs": `fn main() { println!("{}", std::env::args().nth(1).unwrap()); }`,
	})
	wantStdout(t, cargo("run --offline -q -- 'a b'"), "a b\n")
}

// server answers as a Kubernetes API with one pod, and echoes any other request.
func server(t *testing.T) string {
	pages := map[string]string{
		"/api":  `{"kind": "APIVersions", "versions": ["v1"]}`,
		"/apis": `{"kind": "APIGroupList", "apiVersion": "v1", "groups": []}`,
		"/api/v1": `{"kind": "APIResourceList", "groupVersion": "v1",
			"resources": [{"name": "pods", "kind": "Pod", "namespaced": true, "verbs": ["list"]}]}`,
		"/api/v1/namespaces/default/pods": `{"kind": "PodList", "apiVersion": "v1", "items": [{"metadata": {"name": "web-0"}}]}`,
	}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if page, ok := pages[r.URL.Path]; ok {
			fmt.Fprint(w, page)
		} else {
			fmt.Fprintf(w, "%s %s", r.URL.RawQuery, r.Header.Get("X-Note"))
		}
	}))
	t.Cleanup(s.Close)
	return s.URL
}

func TestKubectl(t *testing.T) {
	kubectl := project(t, "kubectl", map[string]string{"kubeconfig": "apiVersion: v1\nkind: Config\n"})
	wantStdout(t, kubectl("--kubeconfig kubeconfig --cache-dir cache --server "+server(t)+" get pods -o 'jsonpath={.items[*].metadata.name}'"), "web-0")
}

func TestCurl(t *testing.T) {
	curl := project(t, "curl", nil)
	wantStdout(t, curl("-sS --noproxy * -H 'X-Note: a > b' '"+server(t)+"/echo?a=1&b=2'"), "a=1&b=2 a > b")
}

func TestTheWorkspacesFileIsNotTheProgram(t *testing.T) {
	testenv.Program(t, "git")
	site := testenv.NewSite(t, `skills { enabled = ["shell"] }`)
	testenv.WriteFile(t, filepath.Join(site.Workspace, "git"), "#!/bin/sh\necho impostor\n")
	t.Setenv("PATH", ".:"+site.Workspace+":"+os.Getenv("PATH"))
	testenv.Want(t, site.Start(t).Do("shell_git", args{"args": "--version"}), "", "git version")
}
