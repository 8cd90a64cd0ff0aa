package logs

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/klauspost/compress/zstd"

	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/signin"
)

const (
	markSize      = 128
	maxZstdWindow = 128 << 20
)

// scan is the state that all files read in one scan share.
type scan struct {
	now      time.Time
	recent   int64 // replies from this Unix millisecond on are timed
	projects *projects
	long     longLines
}

// read parses a file from the cursor on. With an error it still returns what it found.
func (s *scan) read(ctx context.Context, path string, parser Parser, start spend.Start) (spend.Findings, error) {
	// Without O_NONBLOCK, Go would set and clear that flag in four more calls.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return spend.Findings{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return spend.Findings{}, err
	}
	out := s.output(start)
	lines := lineReader{again: file, long: &s.long, each: func(line []byte) bool { return parser.Line(line, &out) }}
	if child, ok := parser.(Child); ok && start.Parent.Parser != nil {
		child.Inherit(start.Parent.Parser)
	}
	cursor := start.Cursor
	next := spend.Cursor{}
	// Only a plain log grows by appending. The others are replaced, and so are read whole.
	switch filepath.Ext(path) {
	case ".json":
		err = lines.takeLong(info.Size())
	case ".zst":
		err = readCompressed(ctx, file, &lines)
	default:
		if cursor.Offset > 0 && cursor.Mark == mark(file, info, cursor.Offset) &&
			json.Unmarshal(cursor.Parser, parser) == nil {
			lines.offset = cursor.Offset
			lines.skipped = cursor.Skipped
			out.replies = cursor.Replies
			out.figures = slices.Clone(cursor.Limits)
		}
		lines.stream = io.NewSectionReader(file, lines.offset, info.Size()-lines.offset)
		if err = lines.run(ctx); err == nil {
			next = spend.Cursor{Offset: lines.offset, Mark: mark(file, info, lines.offset)}
			next.Parser, err = json.Marshal(parser)
		}
	}
	next.Skipped = lines.skipped
	next.Torn = lines.torn
	next.Replies = out.replies
	if out.replies.Unmeasured > 0 {
		next.Replies.At = info.ModTime().UnixMilli()
	}
	next.Limits = slices.DeleteFunc(out.figures, func(l usage.Limit) bool { return l.HasReset(s.now) })
	out.release()
	return spend.Findings{Cursor: next, Events: out.days, Limits: out.limits}, err
}

func (s *scan) output(start spend.Start) Output {
	return Output{
		Zone:   s.now.Location(),
		scan:   s,
		payers: start.Payers,
		days:   map[spend.Day]*spend.Packer{},
		limits: spend.Limits{},
	}
}

// Database reads the calls that were added to a database. Its exported fields are stored, as a Parser's are.
type Database interface {
	Read(ctx context.Context, path string, out *Output) (skipped int, err error)
}

func (s *scan) readDatabase(
	ctx context.Context,
	path string,
	db Database,
	start spend.Start,
) (found spend.Findings, err error) {
	out := s.output(start)
	_ = json.Unmarshal(start.Cursor.Parser, db) // without a cursor it starts over
	if found.Cursor.Skipped, err = db.Read(ctx, path, &out); err == nil {
		found.Cursor.Parser, err = json.Marshal(db)
	}
	out.release()
	found.Events = out.days
	found.Cursor.Replies = out.replies
	if out.replies.Unmeasured > 0 {
		found.Cursor.Replies.At = signin.Modified(path, path+"-wal").UnixMilli()
	}
	return found, err
}

// mark hashes the file's inode, and the first and last 128 bytes before the offset.
func mark(file *os.File, info fs.FileInfo, offset int64) uint64 {
	var head, tail [markSize]byte
	size := min(offset, markSize)
	// What a file that shrank cannot give stays zero, and so changes the mark.
	_, _ = file.ReadAt(head[:size], 0)
	_, _ = file.ReadAt(tail[:size], offset-size)
	return spend.Hash(binary.AppendUvarint(nil, info.Sys().(*syscall.Stat_t).Ino), head[:], tail[:])
}

func readCompressed(ctx context.Context, file *os.File, lines *lineReader) error {
	lines.stream = &unzipper{file: file}
	lines.again = &unzipper{file: file}
	err := lines.run(ctx)
	if _, unreadable := errors.AsType[*fs.PathError](err); err == nil || unreadable || ctx.Err() != nil {
		return err
	}
	lines.torn = true // the rest is damaged, or still being written
	return nil
}

// unzipper decompresses a file from its start, and can only move forward.
// Its decoder starts no goroutine, and so needs no closing.
type unzipper struct {
	file    *os.File
	decoder *zstd.Decoder
	offset  int64
}

func (u *unzipper) Read(p []byte) (n int, err error) {
	if u.decoder == nil {
		u.decoder, err = zstd.NewReader(io.NewSectionReader(u.file, 0, math.MaxInt64),
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return 0, err
		}
	}
	n, err = u.decoder.Read(p)
	u.offset += int64(n)
	return n, err
}

func (u *unzipper) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := io.CopyN(io.Discard, u, offset-u.offset); err != nil {
		return 0, err
	}
	return io.ReadFull(u, p)
}
