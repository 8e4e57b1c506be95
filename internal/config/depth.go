package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// shallowNative bounds the depth before the library's recursive parser runs.
// It recurses on a chain of operators as it does on brackets.
func (p *parser) shallowNative() bool {
	tokens, _ := hclsyntax.LexConfig(p.src, p.name, hcl.InitialPos) // the parser repeats the diagnostics
	var open []hclsyntax.TokenType
	operators := 0
	for i, token := range tokens {
		switch closer := closerOf(token.Type); {
		case closer != hclsyntax.TokenNil:
			open = append(open, closer)
		case len(open) > 0 && token.Type == open[len(open)-1]:
			open = open[:len(open)-1]
		case token.Type == hclsyntax.TokenMinus && tokens[i+1].Type == hclsyntax.TokenNumberLit:
		case token.Type == hclsyntax.TokenMinus, token.Type == hclsyntax.TokenBang,
			token.Type == hclsyntax.TokenQuestion, token.Type == hclsyntax.TokenStar:
			operators++
		}
		if token.Type == hclsyntax.TokenTemplateControl {
			operators++
		}
		if len(open) > maxDepth || operators > maxOperators {
			p.tooDeep(token.Range.Start.Line)
			return false
		}
	}
	return true
}

// maxOperators counts over the whole file: a valid one has none, and the
// allowance leaves room to report each use by name.
const maxOperators = 1000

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
