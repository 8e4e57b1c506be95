package schema

import (
	"fmt"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	exec, shell := compileFor[execArgs](t), compileFor[shellArgs](t)
	long := strings.Repeat("x", maxStoredValue+1)
	for _, test := range []struct {
		schema      *Schema
		given, want string
	}{
		{exec, `{"command":"x","argv":"a","stdin":"héllo","env":{"A":"12"}}`, `{"argv":["a"],"command":"x","env":{"A":{"bytes":2}},"stdin":{"bytes":6}}`},
		{exec, `{"other":[1],"capabilities":{"read":["a"],"z":"b"}}`, `{"capabilities":{"read":["a"],"z":{"bytes":1}},"other":{"bytes":3}}`},
		{exec, `{"command":"` + long + `"}`, `{"command":{"bytes":65537}}`},
		{exec, `{"command":`, `{"bytes":11}`},
		{exec, ``, `{}`},
		{shell, `{"env":"inherit","env_a":"123"}`, `{"env":"inherit","env_a":{"bytes":3}}`},
		{nil, `{"command":"x"}`, `{"command":{"bytes":1}}`},
	} {
		if got := test.schema.Redact([]byte(test.given)); string(got) != test.want {
			t.Errorf("%.80s: got %.200s, want %s", test.given, got, test.want)
		}
	}
}

func TestRedactKeepsTheCommandBesideAHugeArgv(t *testing.T) {
	item := `"` + strings.Repeat("x", 1024) + `",`
	got := compileFor[execArgs](t).Redact([]byte(`{"argv":[` + strings.Repeat(item, 1000) + `""],"command":"rm"}`))
	if len(got) > 2*maxStored || !strings.Contains(string(got), `"command":"rm"`) {
		t.Errorf("stored %d bytes, ending in %s", len(got), got[len(got)-40:])
	}
}

// A message is stored too, so neither it nor the arguments may hold a secret,
// whatever shape the secret was sent in.
func TestSecretsAreNeverRepeated(t *testing.T) {
	schemas := []*Schema{
		nil, compileFor[execArgs](t), compileFor[shellArgs](t),
		mustCompile(t, `{"type":"object","required":["command"],"properties":{"stdin":{"writeOnly":true,"const":"a"}}}`),
		mustCompile(t, `{"type":"object","properties":{"stdin":{"anyOf":[{"type":"string","writeOnly":true,"maxLength":1}]}}}`),
		mustCompile(t, `{"type":"object","$defs":{"s":{"type":"integer","writeOnly":true}},"properties":{"stdin":{"$ref":"#/$defs/s"}}}`),
	}
	shapes := []string{`"S3CRET"`, `"A=S3CRET"`, `["S3CRET"]`, `{"A":"S3CRET"}`, `{"A":["S3CRET"]}`, `"{\"A\":\"S3CRET\"}"`, `"S3CRET`}
	for i, s := range schemas {
		for _, key := range []string{"env", "env_a", "stdin", "Stdin", "stdn", "pwd", "token"} {
			for _, shape := range shapes {
				for _, rest := range []string{``, `,"command":"x"`} {
					given := fmt.Appendf(nil, `{%q:%s%s}`, key, shape, rest)
					said := string(s.Redact(given))
					if s != nil {
						_, err := s.Arguments(given)
						said += fmt.Sprint(err)
					}
					if strings.Contains(said, "S3CRET") {
						t.Errorf("schema %d, %s: %s", i, given, said)
					}
				}
			}
		}
	}
}
