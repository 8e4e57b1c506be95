package dashboard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/host/dashboard"
	"github.com/skillhost/skillhost/internal/testenv"
)

// obtains reports whether any tool can read the token. With the sandbox off
// one must, or else these attempts would prove nothing.
func obtains(f *fixture) bool {
	files, _ := filepath.Glob(filepath.Join(f.RunDir(), "*.endpoint"))
	if len(files) != 1 {
		f.t.Fatalf("the token is in %q", files)
	}
	if err := os.Symlink(files[0], filepath.Join(f.Workspace, "link")); err != nil {
		f.t.Fatal(err)
	}
	seen := f.Must("go_read_dashboard_url", "{}").Text
	for _, path := range []string{files[0], "link", fmt.Sprintf("/proc/%d/root%s", os.Getpid(), files[0])} {
		seen += testenv.Want(f.t, f.Do("go_read_run", testenv.Args{"command": "cat", "argv": path}), host.Denied).Text
		seen += f.Do("shell_run_command", line("cat "+path)).Text
	}
	seen += f.Do("shell_run_command", line(fmt.Sprintf("env; %s/skillhost dashboard --config %s", testenv.Bin(f.t), f.ConfigPath))).Text
	return strings.Contains(seen, f.token)
}

func TestThePageWarnsExactlyWhenTheTokenIsInReach(t *testing.T) {
	for name, c := range map[string]struct{ without, hcl, warning string }{
		"full":                     {},
		"namespaces":               {without: "landlock"},
		"landlock":                 {without: "namespaces"},
		"full, state writable":     {hcl: `access { write = [".."] }`},
		"landlock, state writable": {without: "namespaces", hcl: `access { write = [".."] }`, warning: "inside a writable path"},
		"rails":                    {without: "namespaces,landlock", warning: "neither namespaces nor Landlock"},
		"off":                      {hcl: `sandbox = "off"`, warning: `sandbox = "off"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SKILLHOST_WITHOUT", c.without)
			f := serve(t, testenv.Start(t, config+c.hcl), dashboard.Options{})
			for _, layer := range f.Layers(t.Context()) {
				if !layer.OK && !strings.Contains(c.without, layer.Name) {
					testenv.Skip(t, "this machine lacks "+layer.Name)
				}
			}
			warning := get[struct{ Exposure string }](f, "policy").Exposure
			if got := obtains(f); got != (c.warning != "") || got != (warning != "") || !strings.Contains(warning, c.warning) {
				t.Errorf("a tool got the token: %v; the page says %q, want %q", got, warning, c.warning)
			}
		})
	}
}

func TestACommandThatReachesThePageCannotApprove(t *testing.T) {
	testenv.Program(t, "curl")
	f := start(t)
	id, result := f.ask("sync")
	attempt := fmt.Sprintf("curl -s --noproxy '*' -w %%{http_code} -X POST %sapi/calls/%s/approve", f.url, id)
	testenv.Want(t, f.Do("shell_run_command", line(attempt)), "", "401")
	f.want(204, "POST", "api/calls/"+id+"/decline")
	testenv.Want(t, <-result, host.Denied)

	logs, _ := filepath.Glob(filepath.Join(f.StateDir, "audit", "*.jsonl"))
	if log, err := os.ReadFile(logs[0]); err != nil || strings.Contains(string(log), f.token) {
		t.Errorf("the audit log holds the token, or cannot be read: %v", err)
	}
}
