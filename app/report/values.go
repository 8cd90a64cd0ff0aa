package report

import (
	"time"

	"brimline/app/text"
)

// OrNull makes an unknown value null in JSON.
func OrNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Stamp gives a time as JSON shows it: UTC, in whole seconds, and null when unknown.
func Stamp(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}

// GeneratedAt is the view's time as JSON shows it.
func (v View) GeneratedAt() time.Time { return v.Now.UTC().Truncate(time.Second) }

// WholeSeconds gives a duration as JSON shows it.
func WholeSeconds(d time.Duration) *int64 { return new(int64(d / time.Second)) }

// Stretch is a pause, or the time for which a limit was spent.
type Stretch struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// UnknownName stands in for a project or a model that the logs do not name.
const UnknownName = "(unknown)"

// Words is "22:10 to 01:45". The day is not repeated if both ends fall on the same one.
func (s Stretch) Words(now time.Time) string {
	from := s.From.In(now.Location())
	to := s.To.In(now.Location())
	if from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		return text.Clock(from, now) + " to " + to.Format("15:04")
	}
	return text.Clock(from, now) + " to " + text.Clock(to, now)
}
