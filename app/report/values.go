package report

import "time"

// orNull makes an unknown value null in JSON.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// stamp gives a time as JSON shows it: UTC, in whole seconds, and null when unknown.
func stamp(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}

func (v View) generatedAt() time.Time { return v.Now.UTC().Truncate(time.Second) }

func wholeSeconds(d time.Duration) *int64 { return new(int64(d / time.Second)) }
