// Package skilltest tests a plugin as an operator would run it. Call [Start]
// from a test beside the plugin's main function:
//
//	func TestGreet(t *testing.T) {
//		h := skilltest.Start(t, "hello")
//		if got := h.Must("hello_greet", `{"name": "Ada"}`).Text; got != "Hello, Ada!" {
//			t.Errorf("got %q", got)
//		}
//	}
//
// The plugin is built and run as a confined process under a real host, so
// argument checks, rules, access and sdk/run all behave as they will in use.
// It needs the go command, and no installed skillhost.
package skilltest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/skillhost/skillhost/host"
)

// Option changes how [Start] runs the plugin.
type Option func(*setup)

type setup struct{ pkg, config string }

// WithPackage names the plugin's main package as go build takes it. The default is ".".
func WithPackage(pkg string) Option { return func(s *setup) { s.pkg = pkg } }

// WithConfig gives the host a config in HCL, such as the skill's settings, its
// plugin block and rules. Start itself sets workspace, state_dir and plugin_dirs,
// and skills.enabled.
func WithConfig(hcl string) Option { return func(s *setup) { s.config = hcl } }

// Host is a running host with one skill enabled.
type Host struct {
	*host.Host
	// Workspace is a scratch directory that starts empty.
	Workspace string

	t testing.TB
}

// Start builds the plugin and enables it under the skill's name, in a host that
// closes when the test ends. What the plugin logs goes to the test's output.
// The test fails at once if the plugin does not build, start or take its config.
func Start(t testing.TB, skill string, options ...Option) *Host {
	t.Helper()
	s := setup{pkg: "."}
	for _, option := range options {
		option(&s)
	}
	h, err := s.start(t, skill)
	if err != nil {
		t.Fatalf("skilltest: %v", err)
	}
	return &Host{Host: h, Workspace: h.Config().Workspace, t: t}
}

func (s setup) start(t testing.TB, skill string) (*host.Host, error) {
	binaries, err := build(t.Context(), s.pkg, skill)
	if err != nil {
		return nil, err
	}
	config, err := s.load(t.TempDir(), binaries)
	if config == nil {
		return nil, err // New reports any other mistake, with the plugin's own
	}
	config.Skills.Enabled = []string{skill}
	log := hclog.New(&hclog.LoggerOptions{Output: t.Output(), Level: hclog.Debug, DisableTime: true})
	h, err := host.New(t.Context(), config, host.WithLogger(log))
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		if err := h.Close(); err != nil {
			t.Errorf("skilltest: %v", err)
		}
	})
	_, err = h.Validate()
	return h, err
}

// load puts the test's own lines first, so that a mistake has its line number.
func (s setup) load(dir, binaries string) (*host.Config, error) {
	if err := os.Mkdir(filepath.Join(dir, "workspace"), 0o755); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "config.hcl")
	text := fmt.Sprintf("%s\nworkspace = \"workspace\"\nstate_dir = \"state\"\nplugin_dirs = [%q]\n", s.config, binaries)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return host.LoadConfig(path)
}

// Do makes a call, and returns its result whether or not it failed. The
// arguments are a string of JSON, or any value that encodes as an object.
func (h *Host) Do(tool string, arguments any, options ...host.CallOption) *host.Result {
	h.t.Helper()
	if text, ok := arguments.(string); ok {
		return h.Call(h.t.Context(), tool, []byte(text), options...)
	}
	encoded, err := json.Marshal(arguments)
	if err != nil {
		h.t.Fatalf("skilltest: the arguments of %s: %v", tool, err)
	}
	return h.Call(h.t.Context(), tool, encoded, options...)
}

// Must is [Host.Do] for a call that has to succeed. If it fails, so does the test.
func (h *Host) Must(tool string, arguments any, options ...host.CallOption) *host.Result {
	h.t.Helper()
	result := h.Do(tool, arguments, options...)
	if !result.OK {
		h.t.Fatalf("%s failed:\n%s", tool, result.Text)
	}
	return result
}
