package connect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/cache"
)

// maxFileSize is far above the largest real file, a ~/.claude.json of many projects.
const maxFileSize = 64 << 20

// content is a file's bytes, or its absence.
type content struct {
	text   string
	exists bool
}

// resolve follows links, also to a file that does not exist yet.
func resolve(path string) string {
	const maxLinks = 40
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		dir := filepath.Dir(path)
		if dir == path {
			break
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		} else if _, err := os.Lstat(dir); err != nil {
			dir = resolve(dir)
		}
		target, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(dir, filepath.Base(path))
		}
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
	}
	return path
}

func read(path string) (content, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return content{}, nil
	case err != nil:
		return content{}, cause(err)
	case !info.Mode().IsRegular():
		return content{}, errors.New("not a regular file")
	case info.Size() > maxFileSize:
		return content{}, fmt.Errorf("over %d MiB", maxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return content{}, cause(err)
	}
	if strings.Contains(string(data), "\x00") {
		return content{}, errors.New("not UTF-8 text; save it as UTF-8")
	}
	return content{text: string(data), exists: true}, nil
}

func write(path string, c content) error {
	if !c.exists {
		return cause(os.Remove(path))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return cause(err)
	}
	return cause(cache.WriteUserFile(path, []byte(c.text)))
}

// missingDirs lists the folders that writing the file would create.
func missingDirs(path string) []string {
	var dirs []string
	for dir := filepath.Dir(path); !host.Exists(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// lockByDir takes the lock that Claude Code's sessions take, so that neither undoes the other's write.
func lockByDir(path string) (release func(), err error) {
	const abandonedAfter = 10 * time.Second
	lock := path + ".lock"
	for start := time.Now(); time.Since(start) < abandonedAfter+time.Second; time.Sleep(20 * time.Millisecond) {
		err := os.Mkdir(lock, 0o700)
		if err == nil {
			return func() { _ = os.Remove(lock) }, nil
		}
		info, statErr := os.Stat(lock)
		if !errors.Is(err, fs.ErrExist) || (statErr == nil && time.Since(info.ModTime()) > abandonedAfter) {
			return func() {}, nil // no session is writing
		}
	}
	return nil, errors.New("a running session keeps it locked; try again")
}

// cause drops the path from an error, since every report names the file already.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
