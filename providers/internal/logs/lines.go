package logs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

const (
	// MaxLine is the longest line, or whole ".json" document, that is read.
	MaxLine = 64 << 20
	// readSize stays inside a core's cache, where lines are then parsed. The rest of a buffer is touched only by a long
	// line.
	readSize, bufferSize = 256 << 10, 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// longLines lends one large buffer to one reader at a time, which bounds memory however many read.
type longLines struct {
	mu     sync.Mutex
	buffer []byte
}

// lineReader passes the whole lines of a stream to a function.
type lineReader struct {
	stream io.Reader
	// again reads the same bytes, at rising offsets. A line that outgrows the
	// buffer is measured first and fetched afterwards, so a huge one is never held.
	again io.ReaderAt
	long  *longLines
	each  func(line []byte) bool

	offset  int64 // just after the last whole line
	skipped int
	torn    bool
}

func (r *lineReader) run(ctx context.Context) error {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	held := 0
	dropped := int64(0) // of the unfinished line: bytes in the buffer, and bytes before those
	for ctx.Err() == nil {
		n, err := r.stream.Read(buffer[held:min(held+readSize, bufferSize)])
		rest := buffer[:held+n]
		for searched := held; ; searched = 0 {
			end := bytes.IndexByte(rest[searched:], '\n')
			if end < 0 {
				break
			}
			end += searched
			if dropped == 0 {
				r.take(rest[:end])
			} else if err := r.takeLong(dropped + int64(end)); err != nil {
				return err
			}
			r.offset = r.offset + dropped + int64(end) + 1
			dropped = 0
			rest = rest[end+1:]
		}
		if dropped > 0 || len(rest) == bufferSize {
			dropped += int64(len(rest))
			rest = nil
		}
		held = copy(buffer[:], rest)
		if errors.Is(err, io.EOF) {
			r.torn = dropped > 0 || len(bytes.TrimSpace(buffer[:held])) > 0
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *lineReader) take(line []byte) {
	line = bytes.TrimSuffix(line, []byte("\r"))
	if len(line) > 0 && !r.each(line) {
		r.skipped++
	}
}

// takeLong fetches the line of that size which starts at the offset.
func (r *lineReader) takeLong(size int64) error {
	if size > MaxLine {
		r.skipped++
		return nil
	}
	r.long.mu.Lock()
	defer r.long.mu.Unlock()
	if int64(len(r.long.buffer)) < size {
		r.long.buffer = make([]byte, min(size*3/2, MaxLine))
	}
	line := r.long.buffer[:size]
	if n, err := r.again.ReadAt(line, r.offset); n < len(line) {
		return err
	}
	r.take(line)
	return nil
}
