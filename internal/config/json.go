package config

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// blockDepth is how many keys deep a list of objects is taken for a block.
// Deeper down it may be a plugin's real list, which only its schema can tell.
const blockDepth = 2

func (p *parser) parseJSON(root *entry) {
	if len(bytes.TrimSpace(p.src)) == 0 {
		p.report(1, "the file is empty; write {} for the defaults")
		return
	}
	if !p.shallowJSON() {
		return
	}
	// As an expression, since a body hides its keys from a caller with no schema.
	expr, diagnostics := hcljson.ParseExpression(p.src, p.name)
	if diagnostics.HasErrors() {
		p.adopt(diagnostics[:1]) // the rest are echoes of the first
		p.hintComment()
		return
	}
	top := p.jsonValue(expr, nil)
	if top.members == nil {
		p.report(top.line, "the config must be a JSON object")
	}
	root.members = top.members
}

func (p *parser) hintComment() {
	d := &p.diagnostics[0]
	lines := bytes.Split(p.src, []byte("\n"))
	line := append([]byte(" "), lines[min(d.Line, len(lines))-1]...)
	if slices.ContainsFunc([]string{" //", "\t//", " /*", " #"}, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
		d.Message += ` JSON has no comments; use a "//" key, or a .hcl file.`
	}
}

// shallowJSON bounds the depth before the library's recursive parser runs.
func (p *parser) shallowJSON() bool {
	line, quoted := 1, false
	var open []byte
	for i := 0; i < len(p.src); i++ {
		switch b := p.src[i]; {
		case b == '\n':
			line, quoted = line+1, false
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == '[' || b == '{':
			if open = append(open, b+2); len(open) > maxDepth { // b+2 is the closing bracket
				p.tooDeep(line)
				return false
			}
		case len(open) > 0 && b == open[len(open)-1]:
			open = open[:len(open)-1]
		}
	}
	return true
}

func (p *parser) jsonValue(expr hcl.Expression, path []string) *entry {
	line := expr.StartRange().Start.Line
	source := expr.Range().SliceBytes(p.src)
	switch source[0] {
	case '{':
		return p.jsonObject(expr, path)
	case '[':
		return p.jsonList(expr, path)
	}
	scalar := &entry{line: line}
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	if err := decoder.Decode(&scalar.scalar); err != nil {
		p.report(line, "%v", err)
	}
	return scalar
}

func (p *parser) jsonObject(expr hcl.Expression, path []string) *entry {
	object := newObject(expr.StartRange().Start.Line)
	pairs, _ := hcl.ExprMap(expr)
	object.labels = len(path) == 1
	for _, pair := range pairs {
		key := p.jsonValue(pair.Key, nil)
		typed, _ := key.scalar.(string)
		if typed == "//" {
			continue
		}
		member := p.jsonValue(pair.Value, child(path, typed))
		member.line = key.line
		object.labels = object.labels && member.members != nil
		p.set(object, child(path, typed), member)
	}
	return object
}

func (p *parser) jsonList(expr hcl.Expression, path []string) *entry {
	list := &entry{line: expr.StartRange().Start.Line, items: []*entry{}}
	items, _ := hcl.ExprList(expr)
	for _, item := range items {
		list.items = append(list.items, p.jsonValue(item, path))
	}
	if len(items) == 0 || len(path) > blockDepth || slices.ContainsFunc(list.items, func(item *entry) bool { return item.members == nil }) {
		return list
	}
	block := newObject(list.line)
	block.labels = true
	for _, item := range list.items {
		block.labels = block.labels && item.labels
		p.merge(block, path, item)
	}
	return block
}
