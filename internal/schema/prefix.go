package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// prefixField is a map that collects the arguments named prefix<name>.
type prefixField struct {
	reflect.StructField
	prefix string
}

func prefixFields(t reflect.Type) (fields []prefixField, err error) {
	for _, field := range reflect.VisibleFields(t) {
		for _, option := range tagOptions(field) {
			prefix, ok := strings.CutPrefix(option, "prefix=")
			if !ok {
				continue
			}
			if prefix == "" || !field.IsExported() || field.Tag.Get("json") != "-" || field.Type != reflect.TypeFor[map[string]string]() {
				return nil, fmt.Errorf(`field %s: prefix=name_ needs an exported map[string]string tagged json:"-"`, field.Name)
			}
			fields = append(fields, prefixField{field, prefix})
		}
	}
	return fields, nil
}

func addPrefixes(s *jsonschema.Schema, t reflect.Type) error {
	fields, err := prefixFields(t)
	for _, field := range fields {
		if s.PatternProperties == nil {
			s.PatternProperties = map[string]*jsonschema.Schema{}
		}
		s.PatternProperties["^"+regexp.QuoteMeta(field.prefix)+"[A-Za-z0-9_]+$"] = &jsonschema.Schema{
			Type:        kindString,
			Description: field.Tag.Get("jsonschema"),
			WriteOnly:   slices.Contains(tagOptions(field.StructField), "sensitive"),
		}
	}
	return err
}

// Unmarshal decodes checked JSON, keeping the digits of numbers that land in
// an any. It also fills a struct's prefix= fields, keyed without the prefix.
func Unmarshal(data []byte, into any) error {
	if err := decodeInto(data, into); err != nil {
		return err
	}
	target := reflect.ValueOf(into)
	for target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	if target.Kind() != reflect.Struct {
		return nil
	}
	fields, err := prefixFields(target.Type())
	if len(fields) == 0 {
		return err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for _, field := range reflect.VisibleFields(target.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		delete(members, name) // a field called env_file is not the variable FILE
	}
	for _, field := range fields {
		if err := field.fill(target, members); err != nil {
			return err
		}
	}
	return nil
}

func (f prefixField) fill(target reflect.Value, members map[string]json.RawMessage) error {
	values := map[string]string{}
	for key, raw := range members {
		if name, ok := strings.CutPrefix(key, f.prefix); ok {
			var value string
			if err := json.Unmarshal(raw, &value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			values[name] = value
		}
	}
	if len(values) == 0 {
		return nil
	}
	field, err := target.FieldByIndexErr(f.Index)
	if err != nil {
		return fmt.Errorf("field %s: embed its struct by value: %w", f.Name, err)
	}
	field.Set(reflect.ValueOf(values))
	return nil
}
