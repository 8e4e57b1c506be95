package find

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skillhost/skillhost/plugins/goread/internal/pattern"
)

// maxWords bounds an expression, and so its nesting.
const maxWords = 2000

type parser struct {
	*finder
	words   []string
	prints  bool
	dialect pattern.Dialect
}

// isOperator also takes the backslash that only a shell needs.
func isOperator(word string) bool {
	return slices.Contains([]string{"(", ")", "!"}, strings.TrimPrefix(word, `\`))
}

func (f *finder) parse(words []string) (err error) {
	if len(words) > maxWords {
		return fmt.Errorf("an expression may hold at most %d words", maxWords)
	}
	p := parser{finder: f, words: words, dialect: pattern.Emacs}
	whole := always
	if len(words) > 0 {
		if whole, err = p.or(); err != nil {
			return err
		}
	}
	if len(p.words) > 0 {
		return errors.New("there is a ) with no ( before it")
	}
	if f.expression = whole; !p.prints {
		f.expression = func(f *file) bool { return whole(f) && printLine(f) }
	}
	return nil
}

func (p *parser) at(words ...string) bool {
	return len(p.words) > 0 && slices.Contains(words, strings.TrimPrefix(p.words[0], `\`))
}

func (p *parser) take(words ...string) bool {
	found := p.at(words...)
	if found {
		p.words = p.words[1:]
	}
	return found
}

func (p *parser) or() (test, error) {
	left, err := p.and()
	if err != nil || !p.take("-o", "-or") {
		return left, err
	}
	right, err := p.or()
	return func(f *file) bool { return left(f) || right(f) }, err
}

func (p *parser) and() (test, error) {
	left, err := p.unary()
	if err != nil || len(p.words) == 0 || p.at("-o", "-or", ")") {
		return left, err
	}
	p.take("-a", "-and")
	right, err := p.and()
	return func(f *file) bool { return left(f) && right(f) }, err
}

func (p *parser) unary() (test, error) {
	switch {
	case len(p.words) == 0 || p.at("-o", "-or", "-a", "-and", ")"):
		return nil, errors.New("an operator lacks a test beside it, such as -name '*.go'")
	case p.take("!", "-not"):
		inner, err := p.unary()
		return func(f *file) bool { return !inner(f) }, err
	case p.take("("):
		inner, err := p.or()
		if err == nil && !p.take(")") {
			err = errors.New("there is a ( with no ) after it")
		}
		return inner, err
	}
	return p.primary()
}

func (p *parser) primary() (test, error) {
	name := p.words[0]
	p.words = p.words[1:]
	if t := p.plain(name); t != nil {
		return t, nil
	}
	switch {
	case slices.Contains(strings.Fields("-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls"), name):
		return nil, fmt.Errorf("%s is refused: %w", name, ErrAction)
	case !strings.HasPrefix(name, "-"):
		return nil, fmt.Errorf("%q is not a test; paths come before the expression, and there is no shell to read | or >", name)
	case !slices.Contains(strings.Fields(withValue), name):
		return nil, fmt.Errorf("unsupported flag %q; the supported flags are %s (each with a value), %s", name, withValue, withoutValue)
	case len(p.words) == 0:
		return nil, fmt.Errorf("%s needs a value after it", name)
	}
	value := p.words[0]
	p.words = p.words[1:]
	t, err := p.valued(name, value)
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w", name, value, err)
	}
	return t, nil
}
