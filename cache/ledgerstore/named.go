package ledgerstore

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"brimline/app/spend"
	"brimline/cache"
)

// namedDir has an empty file for each log that an agent is writing to. Its name holds the
// inode of the log's directory and not that directory's path, which spells a project's.
const namedDir = "named"

// NameLog tells a running writer that a log is in use, however long it has been quiet.
func (s Store) NameLog(path string) {
	var dir unix.Stat_t
	if !filepath.IsAbs(path) || unix.Stat(filepath.Dir(path), &dir) != nil || !s.dir.Taken(cache.RoleWriter) ||
		s.dir.MakeDirs(namedDir) != nil {
		return
	}
	// Without the name, the writer's next whole walk finds the log.
	_ = os.WriteFile(s.dir.Path(namedDir, fmt.Sprintf("%d-%s", dir.Ino, filepath.Base(path))), nil, cache.FileMode)
}

// WatchNamedLogs signals when NameLog may have left a name.
func (s Store) WatchNamedLogs(ctx context.Context) <-chan struct{} {
	_ = s.dir.MakeDirs(namedDir) // Otherwise the watch begins a few seconds after NameLog makes the folder.
	return s.dir.WatchOnly(ctx, namedDir)
}

// TakeNamedLogs removes and returns the names that NameLog left.
func (s Store) TakeNamedLogs() (logs []spend.NamedLog) {
	entries, _ := os.ReadDir(s.dir.Path(namedDir))
	for _, entry := range entries {
		var log spend.NamedLog
		if _, err := fmt.Sscanf(entry.Name(), "%d-%s", &log.Dir, &log.Name); err == nil {
			logs = append(logs, log)
		}
		_ = os.Remove(s.dir.Path(namedDir, entry.Name())) // or it is looked at once more
	}
	return logs
}
