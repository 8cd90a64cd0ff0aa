// Package sqlite reads another program's database without disturbing it: no
// file is created or changed, and the program's writes are not held up.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"

	_ "modernc.org/sqlite" // the driver

	"brimline/app/host"
	"brimline/providers/internal/signin"
)

// ErrBusy is a database that cannot be read just now. It stands in for SQLite's
// own errors, which can quote the file.
var ErrBusy = errors.New("its database is busy or damaged")

// Query returns the rows of a query for two columns, and closes the database at once.
// A missing file is fs.ErrNotExist.
func Query(ctx context.Context, path, query string, args ...any) (found [][2]string, err error) {
	// SQLite keeps its side files beside the target of a link.
	path = signin.Resolve(path)
	options, err := openOptions(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: options + "&_pragma=busy_timeout(500)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, ErrBusy
	}
	defer func() { _ = db.Close() }()
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, ErrBusy
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var first, second []byte
		if rows.Scan(&first, &second) != nil {
			return nil, signin.ErrDamaged
		}
		found = append(found, [2]string{string(first), string(second)})
	}
	if rows.Err() != nil {
		return nil, ErrBusy
	}
	return found, nil
}

// openOptions looks before opening. Plain read-only mode would leave side files
// beside a closed WAL database, and immutable mode would miss an open one's latest writes.
func openOptions(path string) (string, error) {
	const readVersion, walVersion = 19, 2 // an offset in the header, and its value in WAL mode
	header, err := signin.ReadStart(path, readVersion+1)
	if err != nil {
		return "", err
	}
	if journal, err := os.Stat(path + "-journal"); len(header) <= readVersion || (err == nil && journal.Size() > 0) {
		return "", ErrBusy
	}
	log := host.Exists(path + "-wal")
	index := host.Exists(path + "-shm")
	switch {
	case log != index:
		return "", ErrBusy
	case log:
		return "mode=ro&readonly_shm=1", nil
	case header[readVersion] == walVersion:
		return "mode=ro&immutable=1", nil
	}
	return "mode=ro", nil
}
