package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func TestArgumentsAcceptNearMisses(t *testing.T) {
	s := compileFor[execArgs](t)
	for given, want := range map[string]string{
		`"timeoutMs":"5000"`:                        `"timeoutMs":5000`,
		`"timeoutMs":5000.0`:                        `"timeoutMs":5000`,
		`"timeoutMs":" 5e3 "`:                       `"timeoutMs":5000`,
		`"ratio":"0.10"`:                            `"ratio":0.10`,
		`"offset":12345678901234567890`:             `"offset":12345678901234567890`,
		`"background":"True"`:                       `"background":true`,
		`"background":"false"`:                      `"background":false`,
		`"argv":"a b"`:                              `"argv":["a b"]`,
		`"argv":""`:                                 `"argv":[]`,
		`"argv":"[a-z]*"`:                           `"argv":["[a-z]*"]`,
		`"argv":"[[:alpha:]]"`:                      `"argv":["[[:alpha:]]"]`,
		`"argv":"[\"a\", 1]"`:                       `"argv":["a","1"]`,
		`"argv":[1.10,true,"<&>","[1]",""]`:         `"argv":["1.10","true","<&>","[1]",""]`,
		`"env":{"PORT":3000,"GONE":null}`:           `"env":{"PORT":"3000"}`,
		`"env":"{\"A\":\"b\"}"`:                     `"env":{"A":"b"}`,
		`"capabilities":{"read":"[]"}`:              `"capabilities":{"read":[]}`,
		`"capabilities":{"network":"none"}`:         `"capabilities":{"network":["none"]}`,
		`"params":["1",1,true]`:                     `"params":["1",1,true]`,
		`"cwd":"a","argv":null,"env":null`:          `"cwd":"a"`,
		`"stdin":"` + strings.Repeat("[", 99) + `"`: `"stdin":"` + strings.Repeat("[", 99) + `"`,
	} {
		got, err := s.Arguments([]byte(`{"command":"x",` + given + `}`))
		if err != nil || !sameJSON(got, `{"command":"x",`+want+`}`) {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func sameJSON(got []byte, want string) bool {
	a, errA := decode(got)
	b, errB := decode([]byte(want))
	return errA == nil && errB == nil && reflect.DeepEqual(a, b)
}

func TestArgumentsEnvelope(t *testing.T) {
	s := compileFor[common](t)
	for given, want := range map[string]string{
		"": "{}", "\r\n\r\n": "{}", "null": "{}", "\ufeff{\"cwd\":\"a\"}\r\n": `{"cwd":"a"}`, `"{\"cwd\":\"a\"}"`: `{"cwd":"a"}`,
	} {
		if got, err := s.Arguments([]byte(given)); err != nil || string(got) != want {
			t.Errorf("%q: got %s, %v", given, got, err)
		}
	}
	for given, want := range map[string]string{
		`[1]`: "must be a JSON object", `{"cwd":`: "ends too early", `{cwd:1}`: "at byte 2", `{} {}`: "more text",
		"{\"cwd\":\"\xff\"}": "not UTF-8",
	} {
		_, err := s.Arguments([]byte(given))
		wantError(t, err, want)
	}
}

func TestArgumentsLimits(t *testing.T) {
	s := mustCompile(t, `{"type":"object","properties":{"list":{"type":"array"}}}`)
	nested := func(depth int) string { return strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) }
	sized := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	for _, given := range []string{`{"a":` + nested(64) + `}`, sized(16 << 20)} {
		if _, err := s.Arguments([]byte(given)); err != nil {
			t.Error(err)
		}
	}
	for given, want := range map[string]string{
		`{"a":` + nested(65) + `}`: "more than 64 deep", sized(16<<20 + 1): "16 MiB", `{"list":"` + nested(65) + `"}`: "must be a list",
	} {
		_, err := s.Arguments([]byte(given))
		wantError(t, err, want)
	}
}

func TestArgumentsReportEverything(t *testing.T) {
	_, err := compileFor[execArgs](t).Arguments([]byte(`{"cmd":"npm","args":"test","timeout_ms":"5000","background":"yes","stdin":"hunter2"}`))
	want := `4 problems with the arguments:
- unknown argument "args"; did you mean "argv"?
- "background" must be a boolean (true or false), not "yes"
- unknown argument "cmd"; did you mean "command"?
- unknown argument "timeout_ms"; did you mean "timeoutMs"?
Corrected call: {"argv": ["test"], "background": <a boolean (true or false)>, "command": "npm", "stdin": <your value>, "timeoutMs": 5000}`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func TestArgumentsMessages(t *testing.T) {
	s := compileFor[execArgs](t)
	for given, want := range map[string]string{
		`"command":null`:                 `"command" is required: a string`,
		`"command":""`:                   `"command" must have at least 1 character`,
		`"command":["ls"]`:               `"command" must be a string, not a list`,
		`"timeoutMs":0`:                  `"timeoutMs" must be at least 1`,
		`"timeoutMs":3600001`:            `"timeoutMs" must be at most 3600000`,
		`"timeoutMs":1.5`:                `must be an integer, not 1.5`,
		`"timeoutMs":1e999999999`:        `must be an integer`,
		`"timeoutMs":"5s"`:               `must be an integer, not "5s"`,
		`"argv":["a",null]`:              `"argv[1]" must be a string, not null`,
		`"argv":"['a', 'b']"`:            `"argv" must be a list of strings`,
		`"argv":"[\"a\", \"b\""`:         `"argv" must be a list of strings`,
		`"capabilities":{"networks":[]}`: `unknown argument "capabilities.networks"; did you mean "network"?`,
		`"params":[{}]`:                  `"params[0]" must be a string or a number or`,
		`"zebra":1`:                      `the known ones are argv, background,`,
		`"cwd":"a","working_dir":"b"`:    `{"command": "x", "cwd": "a"}`,
	} {
		_, err := s.Arguments([]byte(`{"command":"x",` + given + `}`))
		wantError(t, err, want)
	}
}

func TestArgumentsSpreadForm(t *testing.T) {
	s := compileFor[shellArgs](t)
	got, err := s.Arguments([]byte(`{"command":"x","env":"Inherit","env_port":80}`))
	if err != nil || string(got) != `{"command":"x","env":"inherit","env_port":"80"}` {
		t.Errorf("got %s, %v", got, err)
	}
	for _, env := range []string{`{"FOO":"bar"}`, `"{\"FOO\":\"bar\"}"`} {
		_, err = s.Arguments([]byte(`{"command":"x","env":` + env + `}`))
		wantError(t, err, `"env_<name>"`, `{"command": "x", "env_FOO": <your value>}`)
	}
}

func TestArgumentsMessageIsBounded(t *testing.T) {
	given := `{"` + strings.Repeat("k", 1e5) + `":1,"cwd":"` + strings.Repeat("c", 1e5) + `","argv":[` + strings.Repeat("{},", 9999) + `{}]}`
	_, err := compileFor[execArgs](t).Arguments([]byte(given))
	wantError(t, err, "10002 problems", "and 9982 more")
	if len(err.Error()) > 4000 {
		t.Errorf("the message has %d bytes", len(err.Error()))
	}
}

// What is accepted is canonical, and the library agrees that it is valid.
func FuzzArguments(f *testing.F) {
	f.Add(`{"command":1,"argv":"[1]","env":"{\"a\":2}","timeoutMs":"5e3","capabilities":{"read":"a"},"params":[1]}`)
	f.Add(`{"cmd":"x","stdin":{},"ratio":1e999}`)
	raw, _ := Infer(reflect.TypeFor[execArgs]())
	s := mustCompile(f, string(raw))
	library, err := resolve(raw, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, given string) {
		if stored := s.Redact([]byte(given)); !json.Valid(stored) {
			t.Fatalf("redacted to %q", stored)
		}
		got, err := s.Arguments([]byte(given))
		if err != nil {
			return
		}
		if again, err := s.Arguments(got); err != nil || string(again) != string(got) {
			t.Fatalf("%s became %s, %v", got, again, err)
		}
		tree, _ := decode(got)
		if err := library.Validate(nativeNumbers(tree)); err != nil {
			t.Fatalf("accepted %s: %v", got, err)
		}
	})
}

func BenchmarkArguments(b *testing.B) {
	s := compileFor[execArgs](b)
	given := []byte(`{"command":"git","argv":["commit","-m","Mend it"],"timeoutMs":5000,"env":{"CI":"1"}}`)
	for b.Loop() {
		if _, err := s.Arguments(given); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAListOfScalarsTakesNull(t *testing.T) {
	raw, err := Infer(reflect.TypeFor[struct {
		Params []any    `json:"params,omitempty"`
		Argv   []string `json:"argv,omitempty"`
	}]())
	if err != nil {
		t.Fatal(err)
	}
	s, err := Compile(raw)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := s.Arguments([]byte(`{"params":[1,null]}`)); string(got) != `{"params":[1,null]}` {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := s.Arguments([]byte(`{"argv":[null]}`)); err == nil {
		t.Error("a list of strings took null")
	}
}
