// Command hello is a complete plugin. Build it as skillhost-hello.
package main

import (
	"context"

	"github.com/skillhost/skillhost/sdk"
)

type args struct {
	Name string `json:"name" jsonschema:"Whom to greet."`
}

func greet(_ context.Context, _ *sdk.Call, in args) (sdk.Result, error) {
	return sdk.Result{Text: "Hello, " + in.Name + "!"}, nil
}

func main() {
	sdk.Serve(sdk.Skill{
		Name:  "hello",
		Tools: []sdk.Tool{sdk.NewTool("hello_greet", "Greet someone by name.", greet, sdk.ReadOnly())},
	})
}
