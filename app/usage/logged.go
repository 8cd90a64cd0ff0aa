package usage

import "time"

// steadyStep is how far apart logged figures are kept while they do not change.
const steadyStep = 5 * time.Minute

// LoggedFigure is what a log said of a limit at one time. It is small, since a first scan finds months of them.
type LoggedFigure struct {
	At       int64 // Unix milliseconds
	ResetsAt int64 // Unix seconds
	Percent  float64
}

// LoggedFigures are those of one limit, in the order in which they were found.
type LoggedFigures []LoggedFigure

// With adds a figure. Of a run of equal ones it keeps the first, the last and one every few minutes.
func (f LoggedFigures) With(next LoggedFigure) LoggedFigures {
	repeated := func(earlier LoggedFigure) bool {
		age := time.Duration(next.At-earlier.At) * time.Millisecond
		sameWindow := SameWindow(time.Unix(earlier.ResetsAt, 0), time.Unix(next.ResetsAt, 0))
		return earlier.Percent == next.Percent && sameWindow && age >= 0 && age < steadyStep
	}
	n := len(f)
	if n >= 2 && repeated(f[n-2]) && repeated(f[n-1]) {
		f = f[:n-1]
	}
	return append(f, next)
}
