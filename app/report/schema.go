package report

import (
	"reflect"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"brimline/app/usage"
)

// Schema describes an answer's JSON. It is derived from the type, so the two cannot drift apart.
func Schema[Answer any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[Answer](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():     {Type: "string", Format: "date-time"},
		reflect.TypeFor[Confidence]():    oneOf(ConfidenceOfficial, ConfidenceMeasured, ConfidenceEstimated, ConfidenceUnknown),
		reflect.TypeFor[WindowState]():   oneOf(StateLive, StateResetPassed, StateUnknown),
		reflect.TypeFor[usage.Verdict](): oneOf(usage.VerdictGo, usage.VerdictWatch, usage.VerdictStop, usage.VerdictCheck),
		reflect.TypeFor[usage.Pace](): oneOf(usage.PaceOnPace, usage.PaceRunningHot, usage.PaceRoom,
			usage.PaceAlmostSpent, usage.PaceSpent, usage.PaceUnknown),
		reflect.TypeFor[usage.Status](): oneOf(usage.StatusOK, usage.StatusPending, usage.StatusExpired, usage.StatusReconnect,
			usage.StatusSignedOut, usage.StatusUnavailable, usage.StatusFormatChanged, usage.StatusNotReadable),
	}})
	if err != nil {
		return nil, err
	}
	return portable(schema), nil
}

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// portable allows new fields, and spells "or null" as anyOf, since some MCP
// clients reject a list of types. Lists are never null.
func portable(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	s.AdditionalProperties, s.Items = nil, portable(s.Items)
	for name, property := range s.Properties {
		s.Properties[name] = portable(property)
	}
	if !slices.Contains(s.Types, "null") {
		return s
	}
	s.Type, s.Types = s.Types[len(s.Types)-1], nil
	if s.Type == "array" {
		return s
	}
	nullable := &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	s.Description = ""
	return nullable
}
