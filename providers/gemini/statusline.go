package gemini

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/field"
)

// ReadStatusLine implements provider.StatusLineReader for Antigravity's feed.
func (p *Provider) ReadStatusLine(input []byte) (provider.StatusLine, error) {
	status, ok := field.Object(input)
	if !ok {
		return provider.StatusLine{}, errors.New("the status line input is not a JSON object")
	}
	reading := usage.Reading{
		Source: usage.SourceStatusLine, At: p.host.Now(),
		Email: field.Name(status.Get("email")),
		Plan:  strings.TrimPrefix(field.Title(status.Get("plan_tier").Str), "Google AI "),
	}
	// The feed does not count replies, so a change in the remaining fractions is taken as a new reply.
	var figures []string
	status.Get("quota").ForEach(func(key, bucket gjson.Result) bool {
		if limit, ok := parseBucket(key.Str, "", bucket, reading.At); ok && limit.Percent != nil {
			reading.Limits = append(reading.Limits, limit)
			figures = append(figures, key.Str+"="+bucket.Get("remaining_fraction").Raw)
		}
		return true
	})
	slices.Sort(figures)
	folder := p.folder()
	return provider.StatusLine{
		Reading: usage.PassiveReading{Provider: id, Folder: folder.Path, Reading: reading},
		Session: cmp.Or(field.Name(status.Get("session_id")), field.Name(status.Get("conversation_id"))),
		Marker:  usage.ShortHash(strings.Join(figures, " ")),
	}, nil
}
