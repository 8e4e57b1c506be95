package containment

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

func TestFileSkillsFollowTheTree(t *testing.T) {
	needFullTier(t)
	for _, in := range tiers()[1:3] {
		t.Run(in.name, func(t *testing.T) {
			t.Setenv("SKILLHOST_WITHOUT", in.without)
			h := testenv.Start(t, `access { write = ["../later"] }`)
			h.Must("go_write_file", testenv.Args{"path": "f", "content": "one"})
			must(t, os.Mkdir(h.Dir+"/later", 0o755))
			h.Must("go_write_run", testenv.Args{"command": "mv", "argv": []string{"f", "../later"}})
			testenv.Want(t, h.Do("go_read_run", testenv.Args{"command": "cat", "argv": []string{"../later/f"}}), "", "one")
		})
		t.Run(in.name+", made anew", func(t *testing.T) {
			t.Setenv("SKILLHOST_WITHOUT", in.without)
			h := testenv.Start(t, "")
			must(t, os.Remove(h.Workspace))
			must(t, os.Mkdir(h.Workspace, 0o755))
			h.Must("go_write_file", testenv.Args{"path": "f", "content": "two"})
			testenv.Want(t, h.Do("go_read_run", testenv.Args{"command": "cat", "argv": []string{"f"}}), "", "two")
		})
	}
}

func TestGoReadReadsALiveDatabase(t *testing.T) {
	needFullTier(t)
	h := testenv.Start(t, "")
	writer := exec.Command(testenv.Program(t, "sqlite3"), h.Workspace+"/db")
	statements, err := writer.StdinPipe()
	must(t, err)
	must(t, writer.Start())
	defer func() { statements.Close(); _ = writer.Wait() }()
	_, _ = io.WriteString(statements, "pragma journal_mode=wal; create table t(x);\n")
	for _, value := range []string{"first", "second"} {
		fmt.Fprintf(statements, "insert into t values('%s');\n.shell touch %s/%[1]s\n", value, h.Dir)
		testenv.Eventually(t, "the row is written", func() bool { return read(h.Dir+"/"+value) == nil })
		testenv.Want(t, h.Do("go_read_sql", testenv.Args{"path": "db", "sql": "select x from t"}), "", value)
	}
}

func TestEditFromOutsideShowsNothingToAThirdParty(t *testing.T) {
	needFullTier(t)
	s := newScene(t)
	config := s.config(t, tiers()[1], inside)
	config.PluginDirs, config.Skills = append(config.PluginDirs, kit(t, "hostile")), host.Skills{Enabled: []string{"stranger"}}
	h := start(t, config)
	for range 2 {
		testenv.Want(t, call(t, h, "attempt", attemptArguments{"read a hidden file", s.String()}), "", "stopped", "permission denied")
		must(t, os.Remove(s.at("ws/conf/.env")))
		testenv.WriteFile(t, s.at("ws/conf/.env"), "secret")
	}
}

// A command's sandbox is much like a container: no namespaces, and no listener to spare.
func TestHostInsideAnotherSandbox(t *testing.T) {
	needFullTier(t)
	root := scratch(t)
	inner := root + "/ws/config.hcl"
	testenv.WriteFile(t, root+"/ws/ws/f", "")
	testenv.WriteFile(t, inner, "workspace = \"ws\"\nstate_dir = \"state\"\nskills { enabled = [\"shell\"] }")
	line := `{"command": "touch made && ! touch ../escaped"}`
	r := call(t, start(t, baseConfig(t, root)), "exec_run", testenv.Args{"command": testenv.Bin(t) + "/skillhost", "argv": []string{"--config", inner, "call", "run_shell", line}})
	testenv.Want(t, r, "", "lacks namespaces;")
}

func TestNothingSurvivesAKilledHost(t *testing.T) {
	needFullTier(t)
	for _, in := range tiers() {
		t.Run(in.name, func(t *testing.T) {
			site := testenv.NewSite(t, fmt.Sprintf("sandbox = %q\nskills { enabled = [\"shell\"] }", in.mode))
			// Whoever is alive holds the lock.
			const line = `{"command": "setsid flock lock sh -c 'trap \"\" TERM; touch up; sleep 600' & sleep 600"}`
			cli := exec.Command(testenv.Bin(t)+"/skillhost", "--config", site.ConfigPath, "call", "run_shell", line)
			cli.Env = append(os.Environ(), "SKILLHOST_WITHOUT="+in.without)
			must(t, cli.Start())
			testenv.Eventually(t, "it runs", func() bool { return read(site.Workspace+"/up") == nil })
			must(t, cli.Process.Kill())
			_ = cli.Wait()
			must(t, exec.Command("flock", "-w", "20", site.Workspace+"/lock", "true").Run())
		})
	}
}
