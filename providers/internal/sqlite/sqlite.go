// Package sqlite reads another program's database without disturbing it: no
// file is created or changed, and the program's writes are not held up.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // the driver

	"brimline/app/host"
	"brimline/providers/internal/signin"
)

// ErrBusy is a database that cannot be read just now. It stands in for SQLite's
// own errors, which can quote the file.
var ErrBusy = errors.New("its database is busy or damaged")

// Query calls each for every row, and closes the database at once. A missing
// file is fs.ErrNotExist.
func Query(ctx context.Context, path, query string, each func(*sql.Rows) error, args ...any) error {
	// SQLite keeps its side files beside the target of a link.
	path = signin.Resolve(path)
	options, err := openOptions(path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: options + "&_pragma=busy_timeout(500)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return ErrBusy
	}
	defer func() { _ = db.Close() }()
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return ErrBusy
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	if rows.Err() != nil {
		return ErrBusy
	}
	return nil
}

// openOptions looks before opening. Plain read-only mode would leave side files
// beside a closed WAL database, and immutable mode would miss an open one's latest writes.
func openOptions(path string) (string, error) {
	inWALMode, err := usesWAL(path)
	if err != nil {
		return "", err
	}
	if journal, err := os.Stat(path + "-journal"); err == nil && journal.Size() > 0 {
		return "", ErrBusy
	}
	switch log, index := host.Exists(path+"-wal"), host.Exists(path+"-shm"); {
	case log != index:
		return "", ErrBusy
	case log:
		return "mode=ro&readonly_shm=1", nil
	case inWALMode:
		return "mode=ro&immutable=1", nil
	}
	return "mode=ro", nil
}

func usesWAL(path string) (bool, error) {
	if _, err := signin.Stat(path); err != nil {
		return false, err
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	const readVersion, walVersion = 19, 2
	var header [readVersion + 1]byte
	if _, err := io.ReadFull(file, header[:]); err != nil {
		return false, ErrBusy
	}
	return header[readVersion] == walVersion, nil
}
