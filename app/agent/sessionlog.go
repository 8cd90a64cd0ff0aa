package agent

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
)

// A hook reads only so much of a log's start and end, so that its cost has a bound.
const logStart, logEnd = 256 << 10, 2 << 20

// lines yields the lines at the start and the end of the session's log. A line that is longer than logStart is yielded
// in pieces.
func (r RunningSession) lines(yield func([]byte) bool) {
	info, err := os.Stat(r.Log)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(r.Log)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	ends := io.MultiReader(
		io.LimitReader(file, logStart),
		io.NewSectionReader(file, max(logStart, info.Size()-logEnd), logEnd),
	)
	for reader := bufio.NewReaderSize(ends, int(min(info.Size()+1, logStart))); ; {
		if line, err := reader.ReadSlice('\n'); !yield(line) || (err != nil && !errors.Is(err, bufio.ErrBufferFull)) {
			return
		}
	}
}

// hasType reports whether a log line has that type. Both agents put the type in a line's first 256 bytes.
func hasType(line []byte, kind string) bool {
	return bytes.Contains(line[:min(len(line), 256)], []byte(`"type":"`+kind+`"`))
}
