//go:build unix

package host_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

// oddPlugin copies the misbehaving plugin under a skill's name.
func oddPlugin(t *testing.T, skill string) string {
	t.Helper()
	program, err := os.ReadFile(testenv.Build(t, "internal/testenv/oddplugin"))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "skillhost-"+skill)
	// A fork while the file is open for writing would make it too busy to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, program, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func withPlugin(skill, path, more string) string {
	return fmt.Sprintf("skills { enabled = [%q, \"go-read\"] }\nplugin %q {\n path = %q\n %s\n}\n", skill, skill, path, more)
}

func TestBrokenPluginsFailAlone(t *testing.T) {
	t.Parallel()
	script := func(text string) func(*testing.T, string) string {
		return func(t *testing.T, skill string) string {
			path := filepath.Join(t.TempDir(), skill)
			testenv.WriteFile(t, path, text)
			return path
		}
	}
	chmod := func(mode os.FileMode) func(*testing.T, string) string {
		return func(t *testing.T, skill string) string {
			path := oddPlugin(t, skill)
			if err := os.Chmod(path, mode); err != nil {
				t.Fatal(err)
			}
			return path
		}
	}
	for skill, c := range map[string]struct {
		make func(*testing.T, string) string
		want string
	}{
		"missing":   {func(t *testing.T, _ string) string { return filepath.Join(t.TempDir(), "absent") }, "does not exist"},
		"plain":     {chmod(0o644), "not executable"},
		"shared":    {chmod(0o757), "writable by other users"},
		"chatty":    {script("#!/bin/sh\necho Starting up\ncat\n"), `printed "Starting up"`},
		"quitter":   {script("#!/bin/sh\necho no licence >&2\nexit 4\n"), "status 4; its last words:\nno licence"},
		"newer":     {script("#!/bin/sh\necho '1|2|unix|/x|grpc'\ncat\n"), "upgrade skillhost"},
		"older":     {script("#!/bin/sh\necho '1|0|unix|/x|grpc'\ncat\n"), "upgrade the plugin"},
		"elsewhere": {script("#!/bin/sh\necho '1|1|unix|/no/such.sock|grpc'\ncat\n"), "PLUGIN_UNIX_SOCKET_DIR"},
		"deaf":      {script("#!/bin/sh\necho \"1|1|unix|$PLUGIN_UNIX_SOCKET_DIR/s|grpc\"\ncat\n"), "Describe"},
		"silent":    {script("#!/bin/sh\ncat\n"), "did not shake hands within"},
		"thief":     {oddPlugin, "which the go-read skill already has"},
		"misnamed":  {oddPlugin, "bad tool name"},
		"shapeless": {oddPlugin, "shapeless_text"},
	} {
		t.Run(skill, func(t *testing.T) {
			t.Parallel()
			path := c.make(t, skill)
			h := testenv.Start(t, withPlugin(skill, path, ""))
			h.Must("go_read_run", args{"command": "pwd"})
			_, err := h.Validate()
			if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), "config.hcl:2: ") {
				t.Fatalf("want %q with the file and the config's line, got: %v", c.want, err)
			}
			if skill != "silent" { // which would take its ten seconds again
				testenv.Want(t, h.Do(skill+"_act", args{"do": "echo"}), host.PluginFailed, c.want, path)
			}
		})
	}
}

func TestChecksumPin(t *testing.T) {
	t.Parallel()
	path := oddPlugin(t, "odd")
	program, _ := os.ReadFile(path)
	good := testenv.Start(t, withPlugin("odd", path, fmt.Sprintf(`sha256 = "%X"`, sha256.Sum256(program))))
	good.Must("odd_act", args{"do": "echo"})
	bad := testenv.Start(t, withPlugin("odd", path, fmt.Sprintf(`sha256 = "%x"`, sha256.Sum256(nil))))
	testenv.Want(t, bad.Do("odd_act", args{"do": "echo"}), host.PluginFailed, "was not run", fmt.Sprintf("%x", sha256.Sum256(program)))
}

func TestCrashesAreRestartedWithBackOff(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, withPlugin("odd", oddPlugin(t, "odd"), ""))
	crash := args{"do": "crash", "text": "out of cheese"}
	for range 4 {
		testenv.Want(t, h.Do("odd_act", crash), host.PluginFailed, "status 7", "out of cheese", "not repeated")
		h.Must("odd_act", args{"do": "echo"})
	}
	for range 6 {
		testenv.Want(t, h.Do("odd_act", crash), host.PluginFailed)
	}
	testenv.Want(t, h.Do("odd_act", args{"do": "echo"}), host.PluginFailed, "keeps failing", "out of cheese")
	h.Must("go_read_run", args{"command": "pwd"})
}

type lockedBuffer struct {
	mu sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.String()
}

func TestWhatAPluginLogsStaysText(t *testing.T) {
	t.Parallel()
	var log lockedBuffer
	h := testenv.Start(t, withPlugin("odd", oddPlugin(t, "odd"), ""), host.WithLogger(hclog.New(&hclog.LoggerOptions{Output: &log, Level: hclog.Debug})))
	for _, line := range []string{`{"@level":30}`, strings.Repeat("x", 1<<20), "\x1b]0;title\a", `{"level":"WARN","msg":"low on cheese","left":2}`} {
		h.Must("odd_act", args{"do": "log", "text": line})
	}
	testenv.Eventually(t, "the warning is logged", func() bool { return strings.Contains(log.String(), "[WARN]  odd: low on cheese: left=2") })
	if text := log.String(); strings.Contains(text, "\x1b") || len(text) > 64<<10 {
		t.Errorf("the log holds an escape, or all of a long line (%d bytes)", len(text))
	}
}

func TestResultsOfAThirdParty(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, withPlugin("odd", oddPlugin(t, "odd"), "")+"rule \"no-push\" {\n command = \"git\"\n args = [\"push\"]\n decision = \"deny\"\n}")
	r := testenv.Want(t, h.Do("odd_alias", args{"do": "echo", "text": strings.Repeat("x", 10<<20)}), "", "bytes left out")
	if r.Tool != "odd_act" || len(r.Text) > 33000 || string(r.Data) != `{"length":10485760}` {
		t.Errorf("got tool %s, %d bytes of text, data %s", r.Tool, len(r.Text), r.Data)
	}
	testenv.Want(t, h.Do("odd_act", args{"do": "list"}), "", "not a JSON object")
	testenv.Want(t, h.Do("odd_plan", args{"do": "run", "text": "git status"}), "", "ran")
	testenv.Want(t, h.Do("odd_plan", args{"do": "run", "text": "git push"}), host.Denied, "no-push")
	testenv.Want(t, h.Do("odd_plan", args{"do": "read", "text": "file"}), "", "ran")
	testenv.Want(t, h.Do("odd_plan", args{"do": "read", "text": "../file"}), host.Denied)
	testenv.Want(t, h.Do("odd_plan", args{"do": "write", "text": "file"}), host.Denied)
}

func TestAToolThatIgnoresStopIsAbandoned(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, withPlugin("odd", oddPlugin(t, "odd"), ""))
	ctx, cancel := context.WithCancel(t.Context())
	r := h.Call(ctx, "odd_act", []byte(`{"do":"hang"}`), host.StreamOutput(onWrite(cancel), nil))
	testenv.Want(t, r, host.Canceled, "hanging")
	h.Must("odd_act", args{"do": "echo"})
}

func TestAFrozenPluginIsReplaced(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, withPlugin("frozen", oddPlugin(t, "frozen"), ""))
	ctx, cancel := context.WithCancel(t.Context())
	r := h.Call(ctx, "frozen_act", []byte(`{"do":"hang"}`), host.StreamOutput(onWrite(func() {
		for _, p := range testenv.Descendants(t, os.Getpid(), "skillhost-frozen") {
			_ = syscall.Kill(p.PID, syscall.SIGSTOP)
		}
		cancel()
	}), nil))
	testenv.Want(t, r, host.Canceled)
	testenv.Eventually(t, "the plugin is given up", func() bool { return h.Skills()[0].Err != nil })
	h.Must("frozen_act", args{"do": "echo"})
}

func TestLongPaths(t *testing.T) {
	testenv.Bin(t)
	long := filepath.Join(t.TempDir(), strings.Repeat("d", 200))
	if err := os.Mkdir(long, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", long)
	t.Run("in TMPDIR and state_dir", func(t *testing.T) { testenv.Start(t, execFull).Must("exec_run", sh("mktemp")) })
}

func TestAWeaklyConfinedPluginSaysSo(t *testing.T) {
	t.Setenv("SKILLHOST_WITHOUT", "namespaces")
	h := testenv.Start(t, withPlugin("odd", oddPlugin(t, "odd"), ""))
	const lack = "not fully held to its access grants"
	testenv.Want(t, h.Do("odd_act", args{"do": "echo"}), "", lack)
	testenv.Want(t, h.Do("odd_plan", args{"do": "run", "text": "true"}), "", lack)
	if warnings, _ := h.Validate(); !strings.Contains(fmt.Sprint(warnings), "odd: this plugin is "+lack) {
		t.Errorf("validate warns of %q", warnings)
	}
}

func TestCallsOutliveTheRestartForAReplacedGrant(t *testing.T) {
	t.Parallel()
	testenv.NeedLayer(t, "namespaces")
	granted := filepath.Join(t.TempDir(), "granted")
	testenv.WriteFile(t, filepath.Join(granted, "file"), "before")
	h := testenv.Start(t, withPlugin("aging", oddPlugin(t, "aging"), fmt.Sprintf("access { read = [%q] }", granted))+
		"rule \"wait\" {\n tool = \"aging_plan\"\n decision = \"ask\"\n}")
	processes := func() int { return len(testenv.Descendants(t, os.Getpid(), "skillhost-aging")) }
	scratch, _ := filepath.Glob(filepath.Join(h.StateDir, "tmp", "*", "plugins", "aging"))
	if len(scratch) != 1 {
		t.Fatalf("the scratch directories are %q", scratch)
	}
	work := filepath.Join(scratch[0], "work")
	testenv.WriteFile(t, work, "in use")

	testenv.Want(t, h.Do("aging_typo", args{}), host.UnknownTool) // which must not hold the old process
	replace := func(context.Context, host.Approval) (bool, error) {
		err := errors.Join(os.Rename(granted, granted+".old"), os.Mkdir(granted, 0o755))
		if r := h.Do("aging_act", args{"do": "echo"}); !r.OK || processes() != 2 {
			t.Errorf("want an old process and a new one, got %d: %s", processes(), r.Text)
		}
		return true, err
	}
	testenv.Want(t, h.Do("aging_plan", args{"do": "run", "text": "true"}, host.AskAlso(replace)), "", "ran")
	if _, err := os.Stat(work); err != nil {
		t.Errorf("the old process lost its scratch files: %v", err)
	}
	testenv.Eventually(t, "the old process ends", func() bool { return processes() == 1 })
}
