package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

// offline is a command in dir that has only the modules which are already here.
func offline(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "CGO_ENABLED=0")
	return cmd
}

// The commands and the config are taken from the manual.
func TestANewPluginByTheManual(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/plugins.md")
	if err != nil {
		t.Fatal(err)
	}
	firstBlock := func(language string) string {
		_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
		block, _, _ := strings.Cut(rest, "```")
		return block
	}
	dir := t.TempDir()
	steps := offline(dir, "sh", "-ec", firstBlock("sh"))
	steps.Env = append(steps.Env, "PATH="+testenv.Bin(t)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"SKILLHOST_CONFIG="+testenv.NewSite(t, "").ConfigPath,
		// Go's build cache stays where it is, and skilltest's goes with the test.
		"GOCACHE="+goEnv(t, "GOCACHE"), "XDG_CACHE_HOME="+t.TempDir())
	mustPrint(t, steps, "Wrote skillhost-weather", "PASS", "ok    lifeline")

	site := testenv.NewSite(t, strings.ReplaceAll(firstBlock("hcl"), "~/src", dir))
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: skillhostOn(t, site, "mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "weather_greet", Arguments: testenv.Args{"name": "Ada"}})
	if err != nil || result.Content[0].(*mcp.TextContent).Text != "Good morning, Ada!" {
		t.Errorf("got %s, %v", testenv.JSON(t, result), err)
	}
}

func goEnv(t *testing.T, name string) string {
	t.Helper()
	out, err := exec.Command("go", "env", name).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

func TestJavaScriptPlugin(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "node")
	dir := filepath.Join(testenv.Root(), "examples", "js-plugin")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		testenv.Skip(t, "the JavaScript plugin's packages are not installed; run make test")
	}
	testenv.NeedLayer(t, "namespaces")
	plugin := filepath.Join(dir, "plugin.js")
	h := testenv.Start(t, fmt.Sprintf("sandbox = \"required\"\nskills { enabled = [\"words\"] }\nplugin \"words\" { path = %q }", plugin))
	mustPrint(t, skillhostOn(t, h.Site, "check", plugin), "ok    plan", "ok    stop", "ok    lifeline")

	testenv.WriteFile(t, filepath.Join(h.Workspace, "long.txt"), strings.Repeat("élan vital ", 50_000))
	testenv.Want(t, h.Do("words_count", `{"path": "long.txt"}`), "", "100000 words")
	testenv.Want(t, h.Do("words_count", `{"path": "absent"}`), host.NotFound)
	testenv.Want(t, h.Do("words_count", `{"path": "../config.hcl"}`), host.Denied)
}

func TestOneBinaryExample(t *testing.T) {
	t.Parallel()
	testenv.NeedLayer(t, "namespaces")
	binary := filepath.Join(t.TempDir(), "runtime")
	mustPrint(t, offline("../examples/one-binary", "go", "build", "-ldflags=-s -w", "-o", binary))
	example := offline(t.TempDir(), binary)
	example.Env = append(example.Env, "XDG_STATE_HOME="+t.TempDir())
	mustPrint(t, example, `"sandbox":["namespaces"`, "ref: refs/heads/main")
}
