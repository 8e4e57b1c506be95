package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// maxOperators counts over the whole file: a valid one has none, and the
	// allowance leaves room to report each use by name.
	maxOperators = 1000
	// maxPieces bounds the tokens of one string, which the library joins in
	// quadratic time.
	maxPieces = 2000
)

// shallowNative refuses what would make the library's parser run out of stack
// or time. It recurses on a chain of operators as it does on brackets.
func (p *parser) shallowNative() bool {
	tokens, _ := hclsyntax.LexConfig(p.src, p.name, hcl.InitialPos) // the parser repeats the diagnostics
	var open []hclsyntax.TokenType
	operators, pieces := 0, 0
	for i, token := range tokens {
		if closer := closerOf(token.Type); closer != hclsyntax.TokenNil {
			open = append(open, closer)
		} else if len(open) > 0 && token.Type == open[len(open)-1] {
			open = open[:len(open)-1]
		}
		if recurses(tokens[i:]) {
			operators++
		}
		if pieces++; token.Type != hclsyntax.TokenQuotedLit && token.Type != hclsyntax.TokenStringLit {
			pieces = 0
		}
		switch line := token.Range.Start.Line; {
		case len(open) > maxDepth || operators > maxOperators:
			p.tooDeep(line)
			return false
		case pieces > maxPieces:
			p.report(line, "this string has too many lines or $ and %% signs; the limit is about %d", maxPieces/2)
			return false
		}
	}
	return true
}

// recurses reports whether the first token is an operator that nests.
func recurses(tokens hclsyntax.Tokens) bool {
	if tokens[0].Type == hclsyntax.TokenMinus {
		return tokens[1].Type != hclsyntax.TokenNumberLit // the last token is always the end of the file
	}
	return slices.Contains([]hclsyntax.TokenType{
		hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenTemplateControl,
	}, tokens[0].Type)
}

func closerOf(opener hclsyntax.TokenType) hclsyntax.TokenType {
	switch opener {
	case hclsyntax.TokenOBrace:
		return hclsyntax.TokenCBrace
	case hclsyntax.TokenOBrack:
		return hclsyntax.TokenCBrack
	case hclsyntax.TokenOParen:
		return hclsyntax.TokenCParen
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return hclsyntax.TokenTemplateSeqEnd
	}
	return hclsyntax.TokenNil
}
