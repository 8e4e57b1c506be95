package host_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

// In these examples, scratchConfig gives a Config that has only its Workspace,
// StateDir and PluginDirs set.
func Example() {
	config, remove := scratchConfig()
	defer remove()

	ctx := context.Background()
	h, err := host.New(ctx, config)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer h.Close()

	h.Call(ctx, "go_write_file", []byte(`{"path": "note.txt", "content": "Hello\n"}`))
	fmt.Print(h.Call(ctx, "go_read_run", []byte(`{"command": "cat", "argv": ["note.txt"]}`)).Text)
	fmt.Println(h.Call(ctx, "exec_run", []byte(`{"command": "git"}`)).Error.Code)
	// Output:
	// Hello
	// disabled
}

// Name, Description and InputSchema are what a model API takes for a tool.
func ExampleHost_Tools() {
	config, remove := scratchConfig()
	defer remove()
	config.Skills.Enabled = []string{"exec"}

	h, err := host.New(context.Background(), config)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer h.Close()

	for _, tool := range h.Tools() {
		fmt.Println(tool.Name)
	}
	// Output:
	// exec_run
	// exec_node_script
	// exec_job
}

func ExampleWithApprover() {
	config, remove := scratchConfig()
	defer remove()
	config.Skills.Enabled = []string{"exec"}
	config.Rules = map[string]host.Rule{"confirm-pushes": {Command: "git", Args: []string{"push"}, Decision: "ask"}}

	ctx := context.Background()
	h, err := host.New(ctx, config, host.WithApprover(func(_ context.Context, request host.Approval) (bool, error) {
		fmt.Println("asked about:", request.Command)
		return false, nil
	}))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer h.Close()

	fmt.Println(h.Call(ctx, "exec_run", []byte(`{"command": "git", "argv": ["push"]}`)).Error.Code)
	// Output:
	// asked about: git push
	// denied
}

func ExampleStreamOutput() {
	config, remove := scratchConfig()
	defer remove()
	config.Skills = host.Skills{Enabled: []string{"exec"}, Settings: map[string]map[string]any{"exec": {"allowlist": []string{"echo"}}}}

	ctx := context.Background()
	h, err := host.New(ctx, config)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer h.Close()

	h.Call(ctx, "exec_run", []byte(`{"command": "echo", "argv": ["as it happens"]}`), host.StreamOutput(os.Stdout, os.Stderr))
	// Output: as it happens
}

func scratchConfig() (config *host.Config, remove func()) {
	dir, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Fatal(err)
	}
	workspace := filepath.Join(dir, "workspace")
	if err := os.Mkdir(workspace, 0o755); err != nil {
		log.Fatal(err)
	}
	config = &host.Config{Workspace: workspace, StateDir: filepath.Join(dir, "state"), PluginDirs: []string{testenv.ExampleBin()}}
	return config, func() { _ = os.RemoveAll(dir) }
}
