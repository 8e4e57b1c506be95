package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Infer returns the JSON Schema of a struct type, in the plain form that every
// MCP client accepts. A field without omitempty or omitzero is required, and
// its jsonschema tag is its description. Its skill tag takes a comma-separated
// list of:
//
//	sensitive    recorded by size alone (writeOnly)
//	enum=a|b     the allowed values, of a list's items too
//	min=N max=N  bounds of a number, or of the length of a string or list
//	path         a file path, or a list of them (format "path")
//	prefix=env_  on a map[string]string tagged json:"-": takes every env_<name>
func Infer(t reflect.Type) (json.RawMessage, error) {
	if t == nil || elem(t).Kind() != reflect.Struct {
		return nil, fmt.Errorf("cannot infer a schema for %v: it must be a struct", t)
	}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.Number]():     {Type: kindNumber},
		reflect.TypeFor[json.RawMessage](): {Type: kindObject},
	}})
	if err != nil {
		return nil, err
	}
	if err := refine(s, t); err != nil {
		return nil, err
	}
	if err := addPrefixes(s, elem(t)); err != nil {
		return nil, err
	}
	return json.Marshal(s)
}

// refine walks a type beside the schema that the library made for it.
func refine(s *jsonschema.Schema, t reflect.Type) error {
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil // the library puts null first
	}
	switch t = elem(t); {
	case s.Type == kindInteger:
		if s.Maximum = nil; s.Minimum != nil && *s.Minimum < 0 {
			s.Minimum = nil
		}
	case t.Kind() == reflect.Interface:
		// Strict clients reject both an empty schema and a list of types.
		s.AnyOf = []*jsonschema.Schema{{Type: kindString}, {Type: kindNumber}, {Type: kindBoolean}}
	case s.Items != nil:
		return refine(s.Items, t.Elem())
	case t.Kind() == reflect.Map && t.Elem().Kind() == reflect.Interface:
		s.AdditionalProperties = nil
	case t.Kind() == reflect.Map:
		return refine(s.AdditionalProperties, t.Elem())
	case t.Kind() == reflect.Struct && s.Type == kindObject:
		return refineFields(s, t)
	}
	return nil
}

func refineFields(s *jsonschema.Schema, t reflect.Type) error {
	if s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{} // some model APIs insist on the key
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name != "" {
			return fmt.Errorf("field %s: an embedded struct is flattened, so it takes no json name", field.Name)
		}
		if name == "" {
			name = field.Name
		}
		property := s.Properties[name]
		if property == nil || field.Anonymous || !field.IsExported() {
			continue
		}
		if err := refine(property, field.Type); err != nil {
			return err
		}
		if err := applyTag(property, field); err != nil {
			return err
		}
	}
	return nil
}

func elem(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func tagOptions(field reflect.StructField) []string {
	options := strings.Split(field.Tag.Get("skill"), ",")
	for i, option := range options {
		options[i] = strings.TrimSpace(option)
	}
	return slices.DeleteFunc(options, func(option string) bool { return option == "" })
}

func applyTag(s *jsonschema.Schema, field reflect.StructField) error {
	for _, option := range tagOptions(field) {
		if !applyOption(s, option) {
			return fmt.Errorf("field %s: the skill tag's %q does not fit a %v; "+
				`the options are sensitive, enum=a|b, min=N, max=N, path, and prefix=name_ with json:"-"`, field.Name, option, field.Type)
		}
	}
	return nil
}

func applyOption(s *jsonschema.Schema, option string) bool {
	item := s
	if s.Items != nil {
		item = s.Items
	}
	switch name, value, _ := strings.Cut(option, "="); {
	case option == "sensitive":
		s.WriteOnly = true
		return true
	case option == "path":
		item.Format = "path"
		return item.Type == kindString
	case name == "enum":
		return setEnum(item, value)
	case name == "min":
		return setBound(s.Type, value, &s.Minimum, &s.MinLength, &s.MinItems)
	case name == "max":
		return setBound(s.Type, value, &s.Maximum, &s.MaxLength, &s.MaxItems)
	}
	return false
}

func setEnum(s *jsonschema.Schema, words string) bool {
	for word := range strings.SplitSeq(words, "|") {
		option, ok := convert(word, s.Type, 0)
		if !ok {
			return false
		}
		s.Enum = append(s.Enum, option)
	}
	return words != ""
}

func setBound(kind, text string, number **float64, length, items **int) bool {
	switch kind {
	case kindInteger, kindNumber:
		return json.Unmarshal([]byte(text), number) == nil
	case kindString:
		return json.Unmarshal([]byte(text), length) == nil
	case kindArray:
		return json.Unmarshal([]byte(text), items) == nil
	}
	return false
}
