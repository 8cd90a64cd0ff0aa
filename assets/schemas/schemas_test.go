package schemas_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"brimline/app/report/limits"
	"brimline/app/usage"
	"brimline/tests/harness"
)

var update = flag.Bool("update", false, "write the schemas again")

func TestSchemasMatchTheReportTypes(t *testing.T) {
	for file, want := range map[string][]byte{
		"status.json": derive[limits.Status](t),
		"room.json":   derive[limits.Room](t),
		"lane.json":   derive[limits.LaneDetail](t),
	} {
		if *update {
			harness.Must(t, os.WriteFile(file, want, 0o644))
		}
		got, _ := os.ReadFile(file)
		if !bytes.Equal(got, want) {
			t.Errorf(
				"%s is out of date; run go test ./assets/schemas -update, and see that no key was removed or renamed",
				file,
			)
		}
	}
}

func derive[Answer any](t *testing.T) []byte {
	schema, err := jsonschema.For[Answer](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
		reflect.TypeFor[limits.Confidence](): oneOf(
			limits.ConfidenceOfficial,
			limits.ConfidenceMeasured,
			limits.ConfidenceEstimated,
			limits.ConfidenceUnknown,
		),
		reflect.TypeFor[usage.Basis](): oneOf(
			usage.BasisRead,
			usage.BasisEstimated,
			usage.BasisOld,
			usage.BasisUnknown,
		),
		reflect.TypeFor[limits.Action](): oneOf(
			limits.ActionGoOn,
			limits.ActionKeepSmall,
			limits.ActionWait,
			limits.ActionHandOver,
			limits.ActionCheck,
		),
		reflect.TypeFor[limits.WindowState](): oneOf(limits.StateLive, limits.StateResetPassed, limits.StateUnknown),
		reflect.TypeFor[usage.Verdict](): oneOf(
			usage.VerdictGo,
			usage.VerdictWatch,
			usage.VerdictStop,
			usage.VerdictCheck,
		),
		reflect.TypeFor[usage.Pace](): oneOf(usage.PaceOnPace, usage.PaceRunningHot, usage.PaceRoom,
			usage.PaceAlmostSpent, usage.PaceSpent, usage.PaceUnknown),
		reflect.TypeFor[usage.Status](): oneOf(
			usage.StatusOK,
			usage.StatusPending,
			usage.StatusExpired,
			usage.StatusReconnect,
			usage.StatusSignedOut,
			usage.StatusUnavailable,
			usage.StatusFormatChanged,
			usage.StatusNotReadable,
		),
	}})
	harness.Must(t, err)
	schema = portable(schema)
	if schema.Properties["advice"] == nil {
		schema.Properties["summary"] = &jsonschema.Schema{
			Type:        "string",
			Description: "The answer in a sentence; only over MCP.",
		}
	}
	data, err := json.MarshalIndent(schema, "", "  ")
	harness.Must(t, err)
	return append(data, '\n')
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
	s.AdditionalProperties = nil
	s.Items = portable(s.Items)
	for name, property := range s.Properties {
		s.Properties[name] = portable(property)
	}
	if !slices.Contains(s.Types, "null") {
		return s
	}
	s.Type = s.Types[len(s.Types)-1]
	s.Types = nil
	if s.Type == "array" {
		return s
	}
	nullable := &jsonschema.Schema{Description: s.Description, AnyOf: []*jsonschema.Schema{s, {Type: "null"}}}
	s.Description = ""
	return nullable
}
