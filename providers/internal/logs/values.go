package logs

import (
	"time"

	"brimline/app/jsonwalk"
	"brimline/app/text"
)

// UnixMilli converts an RFC 3339 time, and gives 0 for anything else.
func UnixMilli(stamp []byte) int64 {
	var t time.Time
	if t.UnmarshalText(stamp) != nil {
		return 0
	}
	return t.UnixMilli()
}

// SetName stores a string from jsonwalk as a short, printable name. Names seldom
// change from line to line, and then this costs only a comparison.
func SetName(name *string, written []byte) {
	if *name != string(written) {
		*name = text.Name(jsonwalk.Unescape(written))
	}
}
