// Command plugin is the smallest of skills. It takes its name from its file, so
// that the benchmark can load many of it.
package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillhost/skillhost/sdk"
)

func main() {
	name := strings.TrimPrefix(filepath.Base(os.Args[0]), "skillhost-")
	ping := func(context.Context, *sdk.Call, struct{}) (sdk.Result, error) { return sdk.Result{Text: name}, nil }
	sdk.Serve(sdk.Skill{Name: name, Tools: []sdk.Tool{sdk.NewTool(name+"_ping", "Answer with the skill's name.", ping)}})
}
