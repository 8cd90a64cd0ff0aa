package cache

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"
)

// CheckWritable fails for a read-only file. The check is needed because a rename would replace the file regardless.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	return nil
}

// WriteUserFile writes a file that people edit. It keeps the file's permissions, symbolic links and hard links.
func WriteUserFile(path string, data []byte) error {
	if err := CheckWritable(path); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if _, notLink := os.Readlink(path); (err != nil && notLink == nil) || hardLinked(path) {
		return overwrite(path, data)
	}
	target = cmp.Or(target, path)
	return renameio.WriteFile(target, data, FileMode, renameio.WithTempDir(filepath.Dir(target)))
}

func hardLinked(path string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(path, &stat) == nil && stat.Nlink > 1
}

// overwrite changes a file in place, in one write. The shorter content, old or new, is padded with
// blank lines meanwhile, so that a kill or a full disk leaves a file that still means one of the two.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, FileMode)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var info fs.FileInfo
	if info, err = file.Stat(); err != nil {
		return err
	}
	growth := len(data) - int(info.Size())
	if _, err := file.WriteAt(blankLines(growth), info.Size()); err != nil {
		return cmp.Or(file.Truncate(info.Size()), err)
	}
	if _, err := file.WriteAt(slices.Concat(data, blankLines(-growth)), 0); err != nil {
		return err
	}
	return cmp.Or(file.Truncate(int64(len(data))), file.Sync())
}

func blankLines(n int) []byte { return bytes.Repeat([]byte("\n"), max(n, 0)) }
