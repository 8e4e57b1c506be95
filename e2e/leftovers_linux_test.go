package e2e

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skillhost/skillhost/internal/testenv"
)

// bareClient speaks MCP by hand, so that a test can also hang up rudely.
type bareClient struct {
	server *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
}

func startBare(t *testing.T, site testenv.Site, env ...string) *bareClient {
	c := &bareClient{server: skillhostOn(t, site, "mcp")}
	c.server.Env = append(c.server.Environ(), env...)
	c.in, _ = c.server.StdinPipe()
	out, _ := c.server.StdoutPipe()
	c.out = bufio.NewReader(out)
	if err := c.server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.in.Close(); _ = c.server.Wait() })
	c.send(`"id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bare","version":"1"}}`)
	c.expect(t, "skillhost")
	c.send(`"method":"notifications/initialized"`)
	return c
}

func (c *bareClient) send(fields string) { fmt.Fprintf(c.in, "{\"jsonrpc\":\"2.0\",%s}\n", fields) }

func (c *bareClient) call(id int, tool string, arguments testenv.Args) {
	encoded, _ := json.Marshal(arguments)
	c.send(fmt.Sprintf(`"id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}`, id, tool, encoded))
}

func (c *bareClient) expect(t *testing.T, phrase string) {
	t.Helper()
	if line, err := c.out.ReadString('\n'); !strings.Contains(line, phrase) {
		t.Fatalf("want %q, got %s (%v)", phrase, line, err)
	}
}

// stubborn starts a grandchild in a session of its own, which ignores SIGTERM
// and holds the output pipe. The marker finds it among all processes.
func stubborn(marker, then string) string {
	return fmt.Sprintf(`import {spawn} from "node:child_process"; import {existsSync} from "node:fs";
		spawn("sh", ["-c", "trap '' TERM; touch started; while :; do sleep 1; done", %q + "-child"], {detached: true, stdio: "inherit"}).unref();
		while (!existsSync("started")) await new Promise(done => setTimeout(done, 10));
		%s`, marker, then)
}

func TestNoProcessSurvives(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "node")
	endings := map[string]func(*testing.T, *bareClient){
		"exit":    func(t *testing.T, c *bareClient) { c.expect(t, `"ok":true`) },
		"timeout": func(t *testing.T, c *bareClient) { c.expect(t, `"code":"timeout"`) },
		"cancel": func(_ *testing.T, c *bareClient) {
			c.send(`"method":"notifications/cancelled","params":{"requestId":1}`)
		},
		"plugin killed": func(t *testing.T, c *bareClient) {
			testenv.Kill(t, c.server.Process.Pid, "skillhost-exec")
			c.expect(t, `"code":"plugin_failed"`)
			c.call(2, "exec_run", testenv.Args{"command": "node", "argv": "--version"})
			c.expect(t, `"ok":true`)
		},
		"hang up":          func(_ *testing.T, c *bareClient) { _ = c.in.Close() },
		"hang up on a job": func(t *testing.T, c *bareClient) { c.expect(t, "Started job"); _ = c.in.Close() },
		"host terminated":  func(_ *testing.T, c *bareClient) { _ = c.server.Process.Signal(syscall.SIGTERM) },
		"host killed":      func(_ *testing.T, c *bareClient) { _ = c.server.Process.Kill() },
	}
	for _, without := range []string{"", "namespaces"} {
		for name, end := range endings {
			t.Run(name+" without "+without, func(t *testing.T) {
				t.Parallel()
				site, marker := testenv.NewSite(t, `skills { enabled = ["exec"] }`), rand.Text()
				c := startBare(t, site, "SKILLHOST_WITHOUT="+without)
				switch source := stubborn(marker, "setInterval(() => {}, 1000)"); name {
				case "exit":
					c.call(1, "exec_node_script", testenv.Args{"source": stubborn(marker, "")})
				case "timeout":
					c.call(1, "exec_node_script", testenv.Args{"source": source, "timeoutMs": 4000})
				case "hang up on a job":
					c.call(1, "exec_run", testenv.Args{"command": "node", "argv": []string{"--input-type=module", "-e", source}, "background": true})
				default:
					c.call(1, "exec_node_script", testenv.Args{"source": source})
				}
				testenv.Eventually(t, "the grandchild runs", func() bool { return exists(site.Workspace, "started") })
				if name != "exit" && name != "timeout" && len(testenv.Processes(t, marker+"-child")) == 0 {
					t.Fatal("the grandchild cannot be found even now")
				}
				end(t, c)
				testenv.Eventually(t, "the grandchild is gone", func() bool { return len(testenv.Processes(t, marker)) == 0 })

				_ = c.in.Close()
				_ = c.server.Wait()
				mustPrint(t, skillhostOn(t, site, "validate"))
				if exists(site.StateDir, "tmp/*") {
					t.Error("a script or its directory outlived the next host's start")
				}
			})
		}
	}
}

func exists(dir, pattern string) bool {
	matches, _ := filepath.Glob(filepath.Join(dir, pattern))
	return len(matches) > 0
}
