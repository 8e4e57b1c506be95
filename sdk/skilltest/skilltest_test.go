package skilltest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/sdk/skilltest"
)

func start(t testing.TB, hcl string) *skilltest.Host {
	return skilltest.Start(t, "runner", skilltest.WithPackage("./testdata/runner"), skilltest.WithConfig(hcl))
}

func TestCommandsRunWithThePluginsGrants(t *testing.T) {
	testenv.NeedLayer(t, "landlock")
	write := map[string]string{"script": "echo made >file"}
	testenv.Want(t, start(t, "").Do("runner_sh", write), host.Exit)

	h := start(t, "plugin \"runner\" {\n access { write = [\".\"] }\n}")
	h.Must("runner_sh", write)
	if got, err := os.ReadFile(filepath.Join(h.Workspace, "file")); string(got) != "made\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

// doomed records why a test would have failed.
type doomed struct {
	testing.TB
	why chan string
}

func (d doomed) Fatalf(format string, args ...any) {
	d.why <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestAFailureNamesItsCause(t *testing.T) {
	for cause, use := range map[string]func(testing.TB){
		"skilltest.WithPackage": func(t testing.TB) { skilltest.Start(t, "library") },
		"config.hcl:2":          func(t testing.TB) { start(t, "skills {\n runner { colour = 1 }\n}") },
		"checksum":              func(t testing.TB) { start(t, `plugin "runner" { sha256 = "`+strings.Repeat("0", 64)+`" }`) },
		"[exit status 3]":       func(t testing.TB) { start(t, "").Must("runner_sh", `{"script": "exit 3"}`) },
	} {
		d := doomed{t, make(chan string, 1)}
		go func() {
			defer close(d.why)
			use(d)
		}()
		if why := <-d.why; !strings.Contains(why, cause) {
			t.Errorf("want %q in %q", cause, why)
		}
	}
}
