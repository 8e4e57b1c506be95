package mcpserver_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/host/mcpserver"
)

// A runtime that already speaks MCP can reach its own host in memory.
func ExampleNew() {
	ctx := context.Background()
	state, _ := os.MkdirTemp("", "state")
	defer os.RemoveAll(state)
	h, err := host.New(ctx, &host.Config{StateDir: state, Skills: host.Skills{Enabled: []string{}}})
	check(err)
	defer h.Close()

	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err = mcpserver.New(h).Connect(ctx, serverEnd, nil)
	check(err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "runtime"}, nil).Connect(ctx, clientEnd, nil)
	check(err)
	defer session.Close()

	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "exec_run"})
	check(err)
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output: error (disabled): exec_run belongs to the exec skill, which is off; the operator can add "exec" to skills.enabled in the config
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
