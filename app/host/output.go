package host

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// childGrace is how long a program's children may go on writing to its output after it has ended. They are not waited
// for, because some never end, such as the one that holds the clipboard.
const childGrace = 200 * time.Millisecond

// outputPipe collects one stream of a program. exec.Cmd's own pipes will not do: when its WaitDelay ends, it drops what
// a busy machine has given it no time to read.
type outputPipe struct {
	reader, writer *os.File
	stopped        chan struct{}
}

func newOutputPipe(into io.Writer) (*outputPipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &outputPipe{reader: reader, writer: writer, stopped: make(chan struct{})}
	go func() {
		defer close(p.stopped)
		// The copy fails only at the deadline that finish sets.
		if _, err := io.Copy(into, reader); err != nil {
			_, _ = into.Write(unread(reader))
		}
	}()
	return p, nil
}

// finish is called once the program has ended. It returns when all that the program wrote has been passed on.
func (p *outputPipe) finish() {
	_ = p.writer.Close()
	_ = p.reader.SetReadDeadline(time.Now().Add(childGrace))
	<-p.stopped
	_ = p.reader.Close()
}

// unread reads the pipe once, whatever its deadline, which gives all that it holds. The read does not wait, since
// os.Pipe's files are non-blocking.
func unread(pipe *os.File) []byte {
	const pipeSize = 1 << 20 // It is 64 KiB by default, but 1 MiB on Linux with large pages.
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	data := make([]byte, pipeSize)
	size := 0
	_ = raw.Control(func(descriptor uintptr) { size, _ = syscall.Read(int(descriptor), data) })
	return data[:max(size, 0)]
}

type cappedBuffer struct {
	data     []byte
	limit    int
	overflow func() // optional
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := b.limit - len(b.data)
	b.data = append(b.data, p[:min(len(p), room)]...)
	if len(p) > room && b.overflow != nil {
		b.overflow()
	}
	return len(p), nil
}

// runInto runs the command, and passes its two streams to the writers.
func runInto(cmd *exec.Cmd, stdout, stderr io.Writer) error {
	outPipe, err := newOutputPipe(stdout)
	if err != nil {
		return err
	}
	defer outPipe.finish()
	errPipe, err := newOutputPipe(stderr)
	if err != nil {
		return err
	}
	defer errPipe.finish()
	cmd.Stdout = outPipe.writer
	cmd.Stderr = errPipe.writer
	return cmd.Run()
}
