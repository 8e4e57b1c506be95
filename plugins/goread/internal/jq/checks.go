package jq

import (
	"encoding/json"
	"fmt"
	"math/big"
	"strings"

	"github.com/itchyny/gojq"
)

const (
	// maxWeight bounds a value as it unfolds: its text, and nodeWeight for each part.
	maxWeight  = 64 << 20
	nodeWeight = 8
	// maxDepth is the same as encoding/json's bound on the input.
	maxDepth = 10_000
	// maxComparisons bounds the steps that compare each part of one value with each of another.
	maxComparisons = 1 << 30
	maxDigits      = 100_000
)

var (
	errTooLarge = fmt.Errorf("a value or a step of the query is too large (over about %d MiB); select less of it", maxWeight>>20)
	errTooDeep  = fmt.Errorf("a value is nested more than %d deep", maxDepth)
)

// checks are the functions that the rewritten query calls. Each passes its input on, or fails.
func checks() []gojq.CompilerOption {
	define := func(name string, arity int, check func(any, []any) error) gojq.CompilerOption {
		return gojq.WithFunction(name, arity, arity, func(v any, args []any) any {
			if err := check(v, args); err != nil {
				return err
			}
			return v
		})
	}
	return []gojq.CompilerOption{
		define("_weigh", 0, func(v any, _ []any) error { _, err := weigh(v); return err }),
		define("_path", 0, func(v any, _ []any) error { return checkPath(v) }),
		define("_pair", 2, func(v any, args []any) error { return checkPair(args[0].(string), v, args[1]) }),
	}
}

func weigh(v any) (float64, error) {
	var s scale
	err := s.add(v, 0)
	return float64(s), err
}

type scale int

func (s *scale) add(v any, depth int) error {
	if *s += scale(nodeWeight + textLength(v)); *s > maxWeight {
		return errTooLarge
	} else if depth > maxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case []any:
		for _, each := range v {
			if err := s.add(each, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, each := range v {
			*s += scale(len(key))
			if err := s.add(each, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func textLength(v any) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case json.Number:
		return len(v)
	case *big.Int:
		return v.BitLen() / 3
	}
	return 0
}

func number(v any) float64 {
	switch v := v.(type) {
	case int:
		return float64(v)
	case float64:
		return v
	case json.Number:
		f, _ := v.Float64()
		return f
	case *big.Int:
		f, _ := v.Float64()
		return f
	}
	return 0
}

func items(v any) []any {
	list, _ := v.([]any)
	return list
}

// checkPath bounds the arrays that setting a path would pad with nulls.
func checkPath(path any) error {
	var slots float64
	for _, step := range items(path) {
		if index := number(step); index > 0 {
			slots += index
		}
	}
	if len(items(path)) > maxDepth {
		return errTooDeep
	} else if slots*nodeWeight > maxWeight {
		return errTooLarge
	}
	_, err := weigh(path)
	return err
}

func checkPair(step string, left, right any) error {
	if step != "+" {
		a, err := weigh(left)
		if err != nil {
			return err
		}
		b, err := weigh(right)
		if err != nil {
			return err
		}
		if compares(step, left) && a*b/nodeWeight/nodeWeight > maxComparisons {
			return errTooLarge
		}
	}
	if product(step, left, right) > maxWeight {
		return errTooLarge
	}
	return nil
}

func compares(step string, left any) bool {
	_, isText := left.(string)
	return step == "indices" || step == "index" || step == "rindex" || !isText && (step == "-" || step == "contains" || step == "inside")
}

// product estimates the weight of what a step makes.
func product(step string, left, right any) float64 {
	a, b := float64(textLength(left)), float64(textLength(right))
	_, leftText := left.(string)
	expression, rightText := right.(string)
	switch step {
	case "+":
		return a + b + float64(nodeWeight*(len(items(left))+len(items(right))))
	case "*":
		if leftText || rightText {
			return max(a*number(right), b*number(left))
		}
		return (a + b) * maxWeight / maxDigits
	case "tonumber":
		return a * maxWeight / maxDigits
	case "join":
		object, _ := left.(map[string]any)
		return b * float64(len(items(left))+len(object))
	case "match": // each character can give an object for the match and for each group
		return a * 128 * float64(1+strings.Count(expression, "("))
	case "transpose":
		widest := 0
		for _, row := range items(left) {
			widest = max(widest, len(items(row)), textLength(row), int(min(max(number(row), -number(row)), maxWeight)))
		}
		return float64(nodeWeight * widest * len(items(left)))
	case "contains", "inside":
		return 0
	}
	return a * nodeWeight
}
