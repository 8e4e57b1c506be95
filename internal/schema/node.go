package schema

import (
	"regexp"
	"slices"
	"strings"
)

// The names that JSON Schema gives to types.
const (
	kindString  = "string"
	kindInteger = "integer"
	kindNumber  = "number"
	kindBoolean = "boolean"
	kindArray   = "array"
	kindObject  = "object"
	kindNull    = "null"
)

// node is the part of a schema that the checker enforces itself.
type node struct {
	kinds     []string // empty allows any
	never     bool     // the schema false
	sensitive bool
	path      bool

	enum           []any
	pattern        *regexp.Regexp
	value, size    bounds // of a number; of a string
	count          bounds // of a list
	items, others  *node  // nil allows anything
	properties     map[string]*node
	names          []string // of properties, sorted
	required       []string
	patternMembers []patternMember
}

type bounds struct{ min, max *float64 }

type patternMember struct {
	name *regexp.Regexp
	node *node
}

func (n *node) allows(kind string) bool {
	return len(n.kinds) == 0 || slices.Contains(n.kinds, kind) ||
		kind == kindInteger && slices.Contains(n.kinds, kindNumber)
}

// declared returns the schema that a property or a pattern gives to a key.
func (n *node) declared(key string) *node {
	if property, ok := n.properties[key]; ok {
		return property
	}
	for _, member := range n.patternMembers {
		if member.name.MatchString(key) {
			return member.node
		}
	}
	return nil
}

// member returns the schema of a key's value, or nil if anything goes.
func (n *node) member(key string) *node {
	if member := n.declared(key); member != nil {
		return member
	}
	return n.others
}

// spreads reports whether a property such as env has siblings env_<name>.
func (n *node) spreads(key string) bool {
	return slices.ContainsFunc(n.patternMembers, func(member patternMember) bool {
		return strings.HasPrefix(member.name.String(), "^"+key+"_")
	})
}

// want words the allowed types for a message.
func (n *node) want() string {
	var words []string
	for _, kind := range n.kinds {
		word := describe(kind)
		if kind == kindArray && n.items != nil && len(n.items.kinds) == 1 {
			word += " of " + n.items.kinds[0] + "s"
		}
		words = append(words, word)
	}
	return strings.Join(words, " or ")
}

// describe words a type for a message, and is empty for a name that is no type.
func describe(kind string) string {
	switch kind {
	case kindString, kindNumber:
		return "a " + kind
	case kindInteger, kindObject:
		return "an " + kind
	case kindBoolean:
		return "a boolean (true or false)"
	case kindArray:
		return "a list"
	case kindNull:
		return kind
	}
	return ""
}
