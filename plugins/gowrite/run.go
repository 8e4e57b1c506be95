package gowrite

import (
	"context"
	"encoding/json"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/skillhost/skillhost/internal/screen"
	"github.com/skillhost/skillhost/plugins/gowrite/internal/commands"
	"github.com/skillhost/skillhost/plugins/gowrite/internal/txn"
	"github.com/skillhost/skillhost/sdk"
)

const runDescription = "Run mkdir, touch, cp, mv, rm, chmod or a local rsync, with their usual flags and no shell. " +
	`Example: {"command": "cp", "argv": ["-r", "src", "backup"]}.`

// Argv is optional so that a whole line given as command reaches the plugin, which shows the split call.
type runArgs struct {
	Command string   `json:"command" jsonschema:"mkdir, touch, cp, mv, rm, chmod or rsync, alone."`
	Argv    []string `json:"argv,omitempty" jsonschema:"The flags and paths, each passed exactly as it is."`
	Cwd     string   `json:"cwd,omitempty" jsonschema:"Where relative paths start. Default: the workspace."`
}

func (s *skill) planRun(ctx context.Context, call *sdk.Call, in runArgs) (sdk.Plan, error) {
	if err := checkSplit(in); err != nil {
		return sdk.Plan{}, err
	}
	command, err := commands.Parse(in.Command, in.Argv)
	if err != nil {
		return sdk.Plan{}, err
	}
	dir, err := call.Dir(in.Cwd)
	if err != nil {
		return sdk.Plan{}, err
	}
	argv := append([]string{in.Command}, in.Argv...)
	var out commands.Output
	plan, err := s.plan(ctx, call, job{
		summary: screen.Quote(argv), dir: dir,
		work: func(tx *txn.Tx) (err error) {
			// The rest of a result is for the other stream, the changes and the error.
			out, err = command.Run(tx, call.Env.ResultBytes/3)
			return err
		},
		result: func(c changed) (string, any) {
			return out.Stdout + out.Stderr, struct {
				commands.Output
				changed
			}{out, c}
		},
	})
	plan.Commands = [][]string{argv}
	return plan, err
}

// checkSplit catches a whole command line given as the command.
func checkSplit(in runArgs) error {
	const longestLine = 4096
	if !strings.ContainsAny(in.Command, " \t\r\n") || len(in.Command) > longestLine {
		return nil
	}
	words, err := shell.Split(in.Command)
	if err != nil || len(words) == 0 {
		return sdk.Errorf(sdk.InvalidArguments, "command takes one name, with its arguments in argv. There is no shell here, so make one call for each command, with no pipes or redirections")
	}
	corrected, err := json.Marshal(runArgs{words[0], append(words[1:], in.Argv...), in.Cwd})
	if err != nil {
		return err
	}
	return sdk.Errorf(sdk.InvalidArguments, "command takes one name, with its arguments in argv. Call it as %s", corrected)
}
