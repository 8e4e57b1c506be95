// Command floor is the least that a server on the Go MCP SDK can do to read a
// file, with no policy, plugin or audit log. Like skillhost and
// server-filesystem, it sends the text both as content and as structured content.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "floor"}, nil)
	server.AddTool(&mcp.Tool{Name: "read_text_file", InputSchema: json.RawMessage(`{"type":"object"}`)}, read)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func read(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var in struct{ Path string }
	if err := json.Unmarshal(request.Params.Arguments, &in); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(in.Path)
	return &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, StructuredContent: map[string]string{"content": string(text)},
	}, err
}
