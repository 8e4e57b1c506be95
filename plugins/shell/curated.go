package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/skillhost/skillhost/sdk"
	"github.com/skillhost/skillhost/sdk/run"
)

type curatedArgs struct {
	Args           string            `json:"args" jsonschema:"The arguments as one string, quoted as in a shell."`
	Cwd            string            `json:"cwd,omitempty" jsonschema:"The directory to run in. Default: the workspace."`
	TimeoutMs      int64             `json:"timeoutMs,omitempty" skill:"min=0" jsonschema:"Kill the command after this many milliseconds."`
	MaxOutputBytes int64             `json:"maxOutputBytes,omitempty" skill:"min=0" jsonschema:"Kill the command once it has printed this much."`
	Env            string            `json:"env,omitempty" skill:"enum=scrubbed|inherit" jsonschema:"The environment to start from. Default: scrubbed."`
	Capabilities   *run.Capabilities `json:"capabilities,omitempty" jsonschema:"Narrow what this command may touch."`
}

// curated makes the tool that runs one program.
func (c *config) curated(program, example string) sdk.Tool {
	description := fmt.Sprintf(`Run %s with no shell: quotes group words, but nothing is expanded, piped or redirected. Example: {"args": %q}.`, program, example)
	return sdk.NewPlannedTool("shell_"+program, description, func(ctx context.Context, call *sdk.Call, in curatedArgs) (sdk.Plan, error) {
		args, err := split(in.Args)
		if err != nil {
			return sdk.Plan{}, sdk.Errorf(sdk.InvalidArguments, "args must be the arguments of one command (%w). "+
				"Put plain text in a pair of quotes, or use shell_run_command for pipes, lists and redirections", err)
		}
		if len(args) > 0 && args[0] == program {
			return sdk.Plan{}, sdk.Errorf(sdk.InvalidArguments, `args starts with %q, which the tool supplies; leave it out, as in {"args": %q}`, program, example)
		}
		return c.plan(ctx, call, run.Command{
			Program: program, Args: args, TrustedPath: true,
			Dir: in.Cwd, TimeoutMs: in.TimeoutMs, MaxOutputBytes: in.MaxOutputBytes, Capabilities: in.Capabilities,
		}, in.Env)
	}, sdk.OpenWorld())
}

// split also refuses a second line, which shell.Split would take for more
// arguments. A semicolon put after each line break parses only inside quotes.
func split(args string) ([]string, error) {
	if strings.Contains(args, "\x00") { // shell.Split would drop it
		return nil, errors.New("no program can be given a NUL character")
	}
	// shell.Split also drops one carriage return before each line feed, even inside quotes.
	words, err := shell.Split(strings.ReplaceAll(args, "\r\n", "\r\r\n"))
	if args = strings.TrimSpace(args); err == nil && strings.Contains(args, "\n") {
		if _, err := shell.Split(strings.NewReplacer("\\\n", "", "\n", "\n;").Replace(args)); err != nil {
			return nil, errors.New("an unquoted line break starts another")
		}
	}
	return words, err
}
