// Command embed runs one tool through the Go API. Give it the directory that
// holds the plugins: go run ./examples/embed bin
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/skillhost/skillhost/host"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	h, err := host.New(ctx, &host.Config{
		PluginDirs: os.Args[1:],
		Skills:     host.Skills{Enabled: []string{"exec"}},
	})
	if err != nil {
		return err
	}
	defer h.Close()

	result := h.Call(ctx, "exec_run", []byte(`{"command": "git", "argv": ["--version"]}`))
	if !result.OK {
		return result.Error
	}
	fmt.Println(result.Text)
	return nil
}
