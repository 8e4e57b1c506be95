package jq

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// gojq looks at its context between steps, but one step can be endless: values
// share their parts, so forty steps build one that unfolds to a terabyte, and a
// deep enough one overflows the stack, which ends the process. So the query is
// rewritten to check the operands of each step that unfolds or multiplies them.
type rewriter struct {
	// definitions go before the query, by name and arity.
	definitions map[string]string
	err         error
}

const placeDefinition = `def _place(p): path(p) as $p | ($p | _path | empty), getpath($p);`

func guard(q *gojq.Query) (*gojq.Query, error) {
	if len(q.Imports) > 0 {
		return nil, fmt.Errorf("modules cannot be imported")
	}
	if q.Term == nil && q.Left == nil {
		q.Term = &gojq.Term{Type: gojq.TermTypeIdentity}
	}
	r := rewriter{definitions: map[string]string{}}
	if r.walk(reflect.ValueOf(q)); r.err != nil {
		return nil, r.err
	}
	whole, err := gojq.Parse(placeDefinition + strings.Join(slices.Sorted(maps.Values(r.definitions)), "") + ".")
	if err == nil {
		whole.Term = &gojq.Term{Type: gojq.TermTypeQuery, Query: q}
	}
	return whole, err
}

// walk goes by reflection, so that a new kind of node cannot be overlooked.
func (r *rewriter) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			r.walk(v.Elem())
			r.rewrite(v.Interface())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			r.walk(v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			r.walk(v.Index(i))
		}
	}
}

func (r *rewriter) rewrite(node any) {
	switch n := node.(type) {
	case *gojq.FuncDef:
		r.reserve(n.Name)
		for _, parameter := range n.Args {
			r.reserve(strings.TrimPrefix(parameter, "$"))
		}
	case *gojq.Func:
		r.reserve(n.Name)
		r.shadow(n.Name, len(n.Args))
	case *gojq.Query:
		r.operator(n)
	case *gojq.Index:
		if n.Start != nil && !n.IsSlice {
			n.Start = weighed(n.Start)
		}
	case *gojq.Pattern:
		for _, entry := range n.Object {
			if entry.KeyQuery != nil {
				entry.KeyQuery = weighed(entry.KeyQuery)
			}
		}
	case *gojq.String:
		for _, part := range n.Queries {
			if part.Term.Query != nil {
				part.Term.Query = weighed(part.Term.Query)
			}
		}
	case *gojq.Term:
		if n.Type == gojq.TermTypeFormat && n.Str == nil {
			format := &gojq.Query{Term: &gojq.Term{Type: n.Type, Format: n.Format}}
			*n = gojq.Term{Type: gojq.TermTypeQuery, Query: pipe(call("_weigh"), format), SuffixList: n.SuffixList}
		}
	}
}

func (r *rewriter) reserve(name string) {
	if strings.HasPrefix(name, "_") {
		r.err = fmt.Errorf("%s: a name that starts with _ is reserved; rename it", name)
	}
}

func (r *rewriter) operator(q *gojq.Query) {
	name := fmt.Sprintf("_operator%d", q.Op)
	switch op := q.Op; op {
	case gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe:
		q.Right = weighed(q.Right) // a comparison ends with the smaller side
		return
	case gojq.OpAssign, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		q.Left = call("_place", q.Left)
		return
	case gojq.OpModify:
		r.definitions[name] = fmt.Sprintf(`def %s(l; r): _weigh | _place(l) |= r;`, name)
	case gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv:
		r.definitions[name] = fmt.Sprintf(`def %s(l; r): r as $r | l | _pair("%s"; $r) %[2]s $r;`, name, op)
	case gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv:
		r.definitions[name] = fmt.Sprintf(`def %s(l; r): r as $r | _place(l) |= _pair("%s"; $r) %[2]s $r;`, name, op.String()[:1])
	default:
		return
	}
	*q = gojq.Query{FuncDefs: q.FuncDefs, Term: call(name, q.Left, q.Right).Term}
}

// shadow puts a checked version in front of a builtin that needs one.
func (r *rewriter) shadow(name string, arity int) {
	key := fmt.Sprintf("%s/%d", name, arity)
	body := checkedBuiltin(key)
	if body == "" {
		return
	}
	parameters := []string{"", "(a)", "(a; b)", "(a; b; c)"}[arity]
	original := "_builtin_" + name
	r.definitions[key] = fmt.Sprintf("def %s%s: %s%[2]s; def %[3]s%[2]s: %[4]s;", original, parameters, name, strings.ReplaceAll(body, "F", original))
}

// checkedBuiltin returns a body in which F is the builtin and a, b and c are its arguments.
func checkedBuiltin(key string) string {
	name, _, _ := strings.Cut(key, "/")
	switch key {
	case "tojson/0", "tostring/0", "add/0", "flatten/0", "sort/0", "unique/0", "min/0", "max/0":
		return "_weigh | F"
	case "flatten/1", "del/1":
		return "_weigh | F(a)"
	case "sort_by/1", "group_by/1", "unique_by/1", "min_by/1", "max_by/1", "INDEX/1", "IN/1", "bsearch/1", "getpath/1":
		return "F(a | _weigh)"
	case "INDEX/2", "IN/2":
		return "F(a | _weigh; b | _weigh)"
	case "delpaths/1", "format/1":
		return "_weigh | F(a | _weigh)"
	case "JOIN/2":
		return "F(a; b | _weigh)"
	case "add/1":
		return "[a] | _weigh | F(.[])"
	case "contains/1", "inside/1", "indices/1", "index/1", "rindex/1", "join/1", "split/1":
		return `a as $a | _pair("` + name + `"; $a) | F($a)`
	case "explode/0", "fromjson/0", "transpose/0", "tonumber/0":
		return `_pair("` + name + `"; null) | F`
	case "match/1", "capture/1", "scan/1", "splits/1":
		return `a as $a | _pair("match"; $a) | F($a)`
	case "match/2", "capture/2", "scan/2", "splits/2", "split/2", "sub/2", "gsub/2":
		return `a as $a | _pair("match"; $a) | F($a; b)`
	case "sub/3", "gsub/3":
		return `a as $a | _pair("match"; $a) | F($a; b; c)`
	case "setpath/2":
		return "F(a | _path; b)"
	case "pick/1":
		return "F(_place(a))"
	case "fromstream/1":
		return "F(a | (.[0] | _path | empty), .)"
	}
	return ""
}

func call(name string, args ...*gojq.Query) *gojq.Query {
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

func pipe(left, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: left}}, Op: gojq.OpPipe, Right: right}
}

func weighed(q *gojq.Query) *gojq.Query { return pipe(q, call("_weigh")) }
