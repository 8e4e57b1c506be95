// Command one-binary is a runtime that carries the built-in skills. It makes a
// git repository in the current directory with exec, and reads it with go-read.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/skillhost/skillhost/builtin"
	"github.com/skillhost/skillhost/host"
)

func main() {
	skills := builtin.Main() // in a skill's own process, this does not return
	if err := run(context.Background(), skills); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, skills host.Option) error {
	h, err := host.New(ctx, &host.Config{Skills: host.Skills{Enabled: []string{"exec", "go-read"}}}, skills)
	if err != nil {
		return err
	}
	defer h.Close()

	for _, call := range []struct{ tool, arguments string }{
		{"exec_run", `{"command": "git", "argv": ["init", "--quiet", "--initial-branch=main", "demo"]}`},
		{"go_read_run", `{"command": "cat", "argv": ["demo/.git/HEAD"]}`},
	} {
		result := h.Call(ctx, call.tool, []byte(call.arguments))
		if !result.OK {
			return result.Error
		}
		fmt.Printf("%s: %s\n", call.tool, result.Data)
	}
	return nil
}
