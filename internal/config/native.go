package config

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func (p *parser) parseNative(root *entry) {
	if strings.HasPrefix(strings.TrimSpace(string(p.src)), "{") {
		p.report(1, "this looks like JSON; give the file a name that ends in .json")
		return
	}
	if !p.shallowNative() {
		return
	}
	file, diagnostics := hclsyntax.ParseConfig(p.src, p.name, hcl.InitialPos)
	p.adopt(diagnostics)
	// After broken syntax the tree is a guess, and its problems would mislead.
	// A repeated key, which is a diagnostic about a name, leaves it sound.
	sound := !slices.ContainsFunc(diagnostics, func(d *hcl.Diagnostic) bool { return !p.pointsAtKey(d) })
	if body, ok := file.Body.(*hclsyntax.Body); ok && sound {
		p.body(root, nil, body)
	}
}

func (p *parser) pointsAtKey(d *hcl.Diagnostic) bool {
	return d.Subject != nil && d.Context == nil && d.Subject.End.Byte <= len(p.src) &&
		hclsyntax.ValidIdentifier(string(d.Subject.SliceBytes(p.src))) &&
		strings.HasPrefix(strings.TrimLeft(string(p.src[d.Subject.End.Byte:min(d.Subject.End.Byte+80, len(p.src))]), " \t"), "=")
}

func (p *parser) body(object *entry, path []string, body *hclsyntax.Body) {
	inOrder := func(a, b *hclsyntax.Attribute) int { return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte) }
	for _, attribute := range slices.SortedFunc(maps.Values(body.Attributes), inOrder) {
		p.assign(object, child(path, attribute.Name), attribute.NameRange, attribute.Expr)
	}
	for _, block := range body.Blocks {
		p.block(object, child(path, block.Type), block)
	}
}

func (p *parser) block(object *entry, path []string, block *hclsyntax.Block) {
	line := block.TypeRange.Start.Line
	if len(path)+len(block.Labels) > maxDepth {
		p.tooDeep(line)
		return
	}
	member := newObject(line)
	p.body(member, slices.Concat(path, block.Labels), block.Body)
	for _, label := range slices.Backward(block.Labels) {
		member = &entry{line: line, members: map[string]*entry{label: member}, labels: true}
	}
	p.set(object, path, member)
}

func (p *parser) assign(object *entry, path []string, key hcl.Range, expr hclsyntax.Expression) {
	if member := p.expression(expr, path); member != nil {
		member.line = key.Start.Line
		p.set(object, path, member)
	}
}

// expression reads a value that is written out. Nothing is evaluated, so a
// file costs no more than its size. It returns nil after a diagnostic.
func (p *parser) expression(expr hclsyntax.Expression, path []string) *entry {
	line := expr.Range().Start.Line
	source := expr.Range().SliceBytes(p.src)
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return p.expression(expr.Expression, path)
	case *hclsyntax.ObjectConsExpr:
		return p.objectExpression(expr, path)
	case *hclsyntax.TupleConsExpr:
		return p.listExpression(expr, path)
	case *hclsyntax.ScopeTraversalExpr:
		if lower := strings.ToLower(string(source)); lower == "true" || lower == "false" {
			return &entry{line: line, scalar: lower == "true"}
		}
		p.report(line, "%q needs quotes around its value: %.100q", name(path), source)
		return nil
	}
	if value, ok := literal(expr, string(source)); ok {
		return &entry{line: line, scalar: value}
	}
	p.report(line, "%q must be written out: there are no variables, functions or arithmetic; "+
		"put text in quotes, with ~ for the home directory and $${ for a literal ${", name(path))
	return nil
}

func (p *parser) listExpression(expr *hclsyntax.TupleConsExpr, path []string) *entry {
	list := &entry{line: expr.Range().Start.Line, items: []*entry{}}
	for _, itemExpr := range expr.Exprs {
		if item := p.expression(itemExpr, path); item != nil {
			list.items = append(list.items, item)
		}
	}
	return list
}

func (p *parser) objectExpression(expr *hclsyntax.ObjectConsExpr, path []string) *entry {
	object := newObject(expr.Range().Start.Line)
	for _, item := range expr.Items {
		if key, ok := objectKey(item.KeyExpr); ok {
			p.assign(object, child(path, key), item.KeyExpr.Range(), item.ValueExpr)
		} else {
			p.report(item.KeyExpr.Range().Start.Line, "a key in %q must be a name or a quoted string", name(path))
		}
	}
	return object
}

func objectKey(expr hclsyntax.Expression) (string, bool) {
	if word := hcl.ExprAsKeyword(expr); word != "" {
		return word, true
	}
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	template, ok := expr.(*hclsyntax.TemplateExpr)
	if !ok {
		return "", false
	}
	return plainText(template)
}

func literal(expr hclsyntax.Expression, source string) (any, bool) {
	switch expr := expr.(type) {
	case *hclsyntax.TemplateExpr:
		text, ok := plainText(expr)
		return asTyped(text, source), ok
	case *hclsyntax.UnaryOpExpr:
		return number(source)
	case *hclsyntax.LiteralValueExpr:
		switch {
		case expr.Val.IsNull():
			return nil, true
		case expr.Val.Type() == cty.Bool:
			return expr.Val.True(), true
		}
		return number(source)
	}
	return nil, false
}

// number keeps the digits as typed, less the leading zeros that JSON forbids.
func number(source string) (any, bool) {
	digits := strings.TrimPrefix(source, "-")
	sign := source[:len(source)-len(digits)]
	for len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) {
		digits = digits[1:]
	}
	return json.Number(sign + digits), digits != "" && isDigit(digits[0]) && json.Valid([]byte(digits))
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func plainText(template *hclsyntax.TemplateExpr) (string, bool) {
	var text strings.Builder
	for _, part := range template.Parts {
		piece, ok := part.(*hclsyntax.LiteralValueExpr)
		if !ok || piece.Val.Type() != cty.String {
			return "", false
		}
		text.WriteString(piece.Val.AsString())
	}
	return text.String(), true
}

// asTyped undoes HCL's Unicode normalisation of a quoted string, after which a
// path could name another file than the one to hide.
func asTyped(text, source string) string {
	typed, err := strconv.Unquote(strings.ReplaceAll(strings.ReplaceAll(source, "$${", "${"), "%%{", "%{"))
	if err != nil || cty.NormalizeString(typed) != text {
		return text
	}
	return typed
}
