package sdk_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/skillhost/skillhost/sdk"
)

type labConfig struct {
	Region  string `json:"region,omitempty"`
	Retries int    `json:"retries,omitempty" skill:"min=0"`
	Store   string `json:"store,omitempty" skill:"path"`
}

type text struct {
	Text string `json:"text,omitempty"`
}

type intent struct {
	Argv   []string `json:"argv,omitempty"`
	Line   string   `json:"line,omitempty"`
	Reads  []string `json:"reads,omitempty"`
	Writes []string `json:"writes,omitempty"`
}

// lab has a tool for each thing that the SDK promises.
func lab() sdk.Skill {
	config := &labConfig{Region: "eu", Retries: 3}
	var runs atomic.Int32
	tool := func(name string, f func(context.Context, *sdk.Call, string) (sdk.Result, error), options ...sdk.Option) sdk.Tool {
		return sdk.NewTool(name, "A test.", func(ctx context.Context, call *sdk.Call, in text) (sdk.Result, error) {
			return f(ctx, call, in.Text)
		}, options...)
	}
	return sdk.Skill{
		Name: "lab", Config: config, Init: config.check,
		Guidance: "Wear goggles.", GuidanceWith: map[string]string{"exec": "Mind exec."},
		Tools: []sdk.Tool{
			tool("lab_config", func(context.Context, *sdk.Call, string) (sdk.Result, error) { return sdk.Result{Data: config}, nil },
				sdk.ReadOnly(), sdk.OpenWorld(), sdk.Alias("settings")),
			tool("lab_runs", func(context.Context, *sdk.Call, string) (sdk.Result, error) {
				return sdk.Result{Text: fmt.Sprint(runs.Load())}, nil
			}),
			tool("lab_wait", wait), tool("lab_fail", fail), tool("lab_log", logs), tool("lab_leak", leak), tool("lab_dir", dir),
			sdk.NewPlannedTool("lab_act", "A test.", func(_ context.Context, _ *sdk.Call, in intent) (sdk.Plan, error) {
				return sdk.Plan{
					Commands: [][]string{in.Argv}, ShellLine: in.Line, Reads: in.Reads, Writes: in.Writes, Warnings: []string{"planned"},
					Run: func(context.Context) (sdk.Result, error) { runs.Add(1); return sdk.Result{}, nil },
				}, nil
			}),
			sdk.NewPlannedTool("lab_idle", "A test.", func(context.Context, *sdk.Call, text) (sdk.Plan, error) { return sdk.Plan{}, nil }),
		},
	}
}

func (c *labConfig) check(*sdk.Env) error {
	if c.Region == "moon" {
		return errors.Join(&sdk.ConfigError{Key: "region", Message: "is too far"}, &sdk.ConfigError{Key: "retries", Message: "will not help"})
	}
	return nil
}

func wait(ctx context.Context, call *sdk.Call, _ string) (sdk.Result, error) {
	fmt.Fprint(call.Stdout, "waiting")
	<-ctx.Done()
	fmt.Fprint(call.Stderr, "interrupted")
	return sdk.Result{}, ctx.Err()
}

func fail(_ context.Context, _ *sdk.Call, how string) (sdk.Result, error) {
	switch how {
	case "panic":
		panic("boom")
	case "data":
		return sdk.Result{Data: make(chan int)}, nil
	case "encoder":
		return sdk.Result{Data: touchy{}}, nil
	case "absent":
		return sdk.Result{}, fmt.Errorf("wrapped: %w", os.ErrNotExist)
	case "late":
		return sdk.Result{}, context.DeadlineExceeded
	case "plain":
		return sdk.Result{}, errors.New("bad \xff byte")
	}
	return sdk.Result{Text: "so far"}, fmt.Errorf("wrapped: %w", sdk.Errorf(sdk.Code(how), "as asked"))
}

type touchy struct{}

func (touchy) MarshalJSON() ([]byte, error) { panic("cannot encode") }

func logs(_ context.Context, call *sdk.Call, message string) (sdk.Result, error) {
	call.Log.Warn(message, "attempt", 2)
	return sdk.Result{}, nil
}

func leak(_ context.Context, call *sdk.Call, _ string) (sdk.Result, error) {
	const secret = "hunter2-hunter2"
	call.Mask(secret)
	fmt.Fprint(call.Stdout, "out ", secret[:5])
	fmt.Fprint(call.Stdout, secret[5:], " end")
	call.Log.Warn("logged "+secret, "key", secret)
	return sdk.Result{Text: secret, Data: text{secret}, Warnings: []string{secret}}, errors.New(secret)
}

func dir(_ context.Context, call *sdk.Call, cwd string) (sdk.Result, error) {
	path, err := call.Dir(cwd)
	return sdk.Result{Text: path}, err
}
