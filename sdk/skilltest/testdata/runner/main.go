// Command runner is a plugin that runs a shell script through sdk/run.
package main

import (
	"context"

	"github.com/skillhost/skillhost/sdk"
	"github.com/skillhost/skillhost/sdk/run"
)

type args struct {
	Script string `json:"script"`
}

func plan(ctx context.Context, call *sdk.Call, in args) (sdk.Plan, error) {
	return run.Plan(ctx, call, run.Command{Program: "sh", Args: []string{"-c", in.Script}})
}

func main() {
	sdk.Serve(sdk.Skill{Name: "runner", Tools: []sdk.Tool{sdk.NewPlannedTool("runner_sh", "Run a script.", plan)}})
}
