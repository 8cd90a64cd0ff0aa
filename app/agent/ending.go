package agent

import (
	"bufio"
	"io"
	"math"
	"os"
	"time"

	"github.com/tidwall/gjson"
)

// EndingKind is how a session's last turn ended.
type EndingKind int

// The kinds of ending. Exit codes cannot tell them apart: both clients exit 0 after refused calls, and Claude Code
// does after Ctrl-C too.
const (
	// EndedUnseen means that the log is missing, or holds no reply.
	EndedUnseen EndingKind = iota
	EndedWithAnswer
	// EndedMidTurn means that the log stops between a tool call and the answer.
	EndedMidTurn
	EndedByInterrupt
	EndedAtLimit
	EndedAtMaxTurns
	EndedInError
)

// Ending is what a session's log says about its end.
type Ending struct {
	Kind EndingKind
	// ResetsAt is when the limit that ended it resets, if the log says so.
	ResetsAt time.Time
	// Denied counts the tool calls that were refused.
	Denied int
}

// maxEndingLine is the longest line that is looked at. Only a tool's large output makes a longer one.
const maxEndingLine = 8 << 20

// Unlogged reports that an agent which has a log for each session has written nothing to this one past an offset.
func (a Agent) Unlogged(log string, offset int64) bool {
	info, err := os.Stat(log)
	return a.Launch.ReadEnding != nil && (err != nil || info.Size() == offset)
}

// EndingOf reads a session's log from an offset to its end.
func (a Agent) EndingOf(log string, offset int64) (ending Ending) {
	info, err := os.Stat(log)
	if err != nil || !info.Mode().IsRegular() || a.Launch.ReadEnding == nil {
		return ending
	}
	file, err := os.Open(log)
	if err != nil {
		return ending
	}
	defer func() { _ = file.Close() }()
	size := int(min(info.Size()+1, maxEndingLine))
	reader := bufio.NewReaderSize(io.NewSectionReader(file, offset, math.MaxInt64-max(offset, 0)), size)
	for whole := true; ; {
		line, err := reader.ReadSlice('\n')
		if whole && err == nil {
			a.Launch.ReadEnding(&ending, line)
		}
		whole = err == nil
		if err != nil && err != bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it unwrapped.
			return ending
		}
	}
}

// unixTime is zero for a number that cannot be a time in seconds.
func unixTime(seconds gjson.Result) time.Time {
	if seconds.Num <= 0 || seconds.Num > math.MaxUint32 {
		return time.Time{}
	}
	return time.Unix(seconds.Int(), 0).UTC()
}
