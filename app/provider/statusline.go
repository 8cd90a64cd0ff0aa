package provider

import "brimline/app/usage"

// StatusLineReader is a Provider whose client pipes its limits to a status line command.
type StatusLineReader interface {
	// ReadStatusLine reads no token and writes nothing. Input without limits, as
	// before a session's first reply, gives a reading with none; only input that
	// is no JSON object is an error.
	ReadStatusLine(input []byte) (StatusLine, error)
}

// StatusLine is what one run of a status line command was told.
type StatusLine struct {
	// Reading is dated now, which is right only if Marker is new for Session.
	Reading usage.PassiveReading
	Session string
	// Marker changes only with a new reply. An idle session repeats its old
	// figures under the same marker.
	Marker string
}
