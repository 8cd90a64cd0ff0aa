package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"brimline/app/host"
)

// A stopped process keeps its locks. To learn whether the writer still runs, a
// process leaves a ping in this folder, which the writer removes every 2 seconds.
var pingsDir = filepath.Join(locksDir, "pings")

// AnswerPings shows that the writer runs. Only the holder of the writer's lock calls it.
func (d Dir) AnswerPings() {
	if host.Exists(d.Path(pingsDir)) {
		_ = os.RemoveAll(d.Path(pingsDir)) // the next call tries again
	}
}

// PingWriter fails if a process has the writer's lock and shows no sign of life for 10 seconds.
func (d Dir) PingWriter(ctx context.Context) error {
	const looks, gap = 200, 50 * time.Millisecond
	ping := filepath.Join(pingsDir, rand.Text())
	if d.MakeDirs(ping) != nil {
		return nil // a disk that takes no ping is reported by WriterFault
	}
	defer func() { _ = os.Remove(d.Path(ping)) }()
	for range looks {
		if !host.Sleep(ctx, gap) || !host.Exists(d.Path(ping)) || !d.Taken(RoleWriter) {
			return nil
		}
	}
	held, _ := os.ReadFile(d.Path(locksDir, string(RoleWriter)))
	pid, _ := strconv.Atoi(string(held))
	return NotAnswering{PID: pid}
}

// NotAnswering is a writer that keeps its lock and does no work. PID is 0 if unknown.
type NotAnswering struct{ PID int }

func (e NotAnswering) Error() string {
	if e.PID == 0 {
		return "the Brimline process that takes readings does not answer; restart it"
	}
	const message = "the Brimline process that takes readings (pid %d) does not answer; " +
		"if it was stopped with Ctrl-Z, resume it with `fg` or `kill -CONT %[1]d`"
	return fmt.Sprintf(message, e.PID)
}
