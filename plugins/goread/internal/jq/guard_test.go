package jq

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/itchyny/gojq"
)

const document = `{"a": [3, 1, 2], "s": "a,b", "o": {"k": {"x": 1}}, "people": [{"n": "bo", "age": 2}, {"n": "ann", "age": 1}]}`

func run(ctx context.Context, source string) (string, error) {
	q, err := Compile(source)
	if err != nil {
		return "", err
	}
	out, err := q.Run(ctx, strings.NewReader(document), 10_000)
	var text strings.Builder
	for _, result := range out.Results {
		text.WriteString(string(result) + "\n")
	}
	return text.String(), err
}

func unguarded(t *testing.T, source string) (text string) {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	var input any
	q, err := gojq.Parse(source)
	if err := errors.Join(err, decoder.Decode(&input)); err != nil {
		t.Fatal(err)
	}
	results := q.Run(input)
	for value, more := results.Next(); more; value, more = results.Next() {
		if err, failed := value.(error); failed {
			t.Fatalf("%s: %v", source, err)
		}
		encoded, _ := gojq.Marshal(value)
		text += string(encoded) + "\n"
	}
	return text
}

func everyday() []string {
	return []string{
		`(1, 2) + (10, 20)`, `(1, 2) * (3, 4) - 1 / 2 % 3`, `.a - [1]`, `.s / ","`, `.s * 2`, `.o * {k: {y: 2}}`, `(1, 2) < (2, 1)`,
		`.a[0] = (1, 2)`, `.a[] += 1`, `.a[1:] = [9]`, `.a[] |= select(. > 1)`, `.z //= 1`, `.a[-1] *= 2`, `.a[0] %= 2`, `.o.k.x -= .a[0]`,
		`(.. | numbers) |= . + 1`, `(.people[] | select(.age == 1) | .n) = "x"`, `del(.a[0, 1], .o)`, `path(.a[.a[1]])`, `.[("s", "a")]`,
		`path(getpath(["o", "k"]))`, `getpath(["o", "k"]) |= 1`, `path(del(.a) | empty)?`, `delpaths([["a"]])`, `setpath(["a", 5]; 1)`, `pick(.o.k, .a[1])`, `fromstream(tostream)`,
		`"\(.a) and \(.s)"`, `@base64 "x\(.s)y"`, `.a | @csv, @json[1:]`, `{"\(.s)": 1, (.s + "x"): 2}`, `. as {("s"): $s, a: [$f]} | [$s, $f]`,
		`.a | sort, unique, min, max, add, add(.[] + 1), tojson, tostring, join("-"), contains([1]), inside([1, 2, 3]), index(1), indices(2)`,
		`.people | sort_by(.age, .n), group_by(.n), unique_by(.n), min_by(.age), INDEX(.n), INDEX(.[]; .age)`, `.a[] | IN(1, 2), IN(.; 3)`,
		`.s | split(","), split(", *"; null), [splits(",")], [scan("[a-z]")], sub("(?<x>a)"; "\(.x)!"), gsub("[ab]"; "x"; "i"), capture("(?<y>b)"), explode`,
		`[[1], [2, [3]]] | flatten, flatten(1), transpose`, `"[1]" | fromjson`, `"12" | tonumber`, `.a as $x | $x[0] + 1`,
		`def add: 7; def f(x): x * 2; f(add)`, `def f: 1; f + f`, `reduce .a[] as $n (0; . + $n)`, `try error({a: 1}) catch .a`,
		`.o | with_entries(.key += "x"), to_entries, walk(.)`, `label $out | 1, break $out`, `.nothing.deeper = 1`, `.s.x? = 1`, `-.a[0]`,
	}
}

func TestGuardsChangeNoResult(t *testing.T) {
	for _, source := range everyday() {
		if got, err := run(t.Context(), source); err != nil || got != unguarded(t, source) {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, unguarded(t, source))
		}
	}
}

func TestStepsThatWouldNeverEnd(t *testing.T) {
	const wide, deep = `reduce range(60) as $i ("x" * 100000; [., .]) | `, `reduce range(20000) as $i (0; [.]) | `
	for want, sources := range map[error][]string{
		errTooLarge: {
			`"x" * 2e9`, `2e9 * "x"`, `.s *= 2e9`, `.a[5e8] = 1`, `.a[5e8] += 1`, `setpath(["a", 5e8]; 1)`, `pick(.a[5e8])`, `fromstream([[5e8], 1])`,
			`[range(1e4)] | join("x" * 1e6)`, `"x" * 3e7 | explode`, `"x" * 3e7 / ""`, `"x" * 1e6 | [match(""; "g")]`, `[[range(1e4)], (range(1e4) | [])] | transpose`,
			`reduce range(40) as $i (3; . * .)`, `reduce range(40) as $i ("x"; . + .)`, `[range(1e5)] | . - .`,
			wide + `.`, wide + `tojson`, wide + `@text`, wide + `"\(.)"`, wide + `flatten`, wide + `. == .`, wide + `sort`, wide + `error`, wide + `.[.]`,
		},
		errTooDeep: {deep + `.`, deep + `tostring`, deep + `. < .`, deep + `del(.[1])`, deep + `.[1] |= empty`, `setpath([range(20000) | "a"]; 1)`},
	} {
		for _, source := range sources {
			if _, err := run(t.Context(), source); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", source, err, want)
			}
		}
	}
	for _, source := range []string{`_multiply("x"; 2e9)`, `def _weigh: .; 1`, `def f(_weigh): 1; 1`} {
		if _, err := Compile(source); err == nil {
			t.Errorf("%s gets round the guards", source)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, source := range everyday() {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		text, _ := run(ctx, source)
		for line := range strings.Lines(text) {
			if !json.Valid([]byte(line)) {
				t.Errorf("%s gave %q, which is not JSON", source, line)
			}
		}
	})
}
