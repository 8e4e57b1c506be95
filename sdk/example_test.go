package sdk_test

import (
	"context"
	"fmt"

	"github.com/skillhost/skillhost/sdk"
	"github.com/skillhost/skillhost/sdk/run"
)

// A plugin hands its skill to sdk.Serve. In these examples, try does that under
// a real host with the given config, makes calls, and prints what a model reads.
func Example() {
	type args struct {
		Name string `json:"name" jsonschema:"Whom to greet."`
	}
	greet := func(_ context.Context, _ *sdk.Call, in args) (sdk.Result, error) {
		return sdk.Result{Text: "Hello, " + in.Name + "!"}, nil
	}
	skill := sdk.Skill{Name: "hello", Tools: []sdk.Tool{sdk.NewTool("hello_greet", "Greet someone.", greet)}}

	try(skill, "", `{"name": "Ada"}`)
	// Output: Hello, Ada!
}

func ExampleSkill_config() {
	config := &struct {
		Units string `json:"units,omitempty" skill:"enum=metric|imperial"`
		Days  int    `json:"days,omitempty" skill:"min=1,max=14"`
	}{Units: "metric", Days: 3}

	forecast := func(context.Context, *sdk.Call, struct{}) (sdk.Result, error) {
		return sdk.Result{Text: fmt.Sprintf("%d days, %s", config.Days, config.Units)}, nil
	}
	skill := sdk.Skill{Name: "weather", Config: config, Tools: []sdk.Tool{sdk.NewTool("weather_forecast", "Forecast.", forecast)}}

	try(skill, "skills {\n weather { days = 7 }\n}", `{}`)
	// Output: 7 days, metric
}

func ExampleCall() {
	count := func(_ context.Context, call *sdk.Call, _ struct{}) (sdk.Result, error) {
		call.Log.Debug("counting") // for the operator, not the model
		for i := range 3 {
			fmt.Fprintln(call.Stdout, "step", i+1)
		}
		return sdk.Result{Text: "done"}, nil
	}

	try(sdk.Skill{Name: "count", Tools: []sdk.Tool{sdk.NewTool("count_steps", "Count.", count)}}, "", `{}`)
	// Output:
	// step 1
	// step 2
	// step 3
	// done
}

func ExampleErrorf() {
	type args struct {
		Item string `json:"item"`
	}
	look := func(_ context.Context, _ *sdk.Call, in args) (sdk.Result, error) {
		return sdk.Result{}, sdk.Errorf(sdk.NotFound, "there is no %q; list the items with stock_list", in.Item)
	}

	try(sdk.Skill{Name: "stock", Tools: []sdk.Tool{sdk.NewTool("stock_look", "Look up an item.", look)}}, "", `{"item": "anvil"}`)
	// Output: error (not_found): there is no "anvil"; list the items with stock_list
}

// Rules see the command before it runs, and it runs in the host's sandbox.
func ExampleNewPlannedTool() {
	type args struct {
		Text string `json:"text"`
	}
	say := func(ctx context.Context, call *sdk.Call, in args) (sdk.Plan, error) {
		return run.Plan(ctx, call, run.Command{Program: "echo", Args: []string{in.Text}})
	}
	skill := sdk.Skill{Name: "notes", Tools: []sdk.Tool{sdk.NewPlannedTool("notes_say", "Say something.", say)}}

	try(skill, `
rule "be-kind" {
  command  = "echo"
  args     = ["*rude*"]
  decision = "deny"
  reason   = "Be kind."
}`, `{"text": "something rude"}`)
	// Output: error (denied): rule "be-kind" denies "echo something rude". Be kind. Do not try another way to do the same; if it is needed, tell the user.
}
