package ledgerstore

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"brimline/app/spend/ledger"
)

// inMemory stands for the path of a database that has no file.
const inMemory = ":memory:"

// driverConn is what is used of the driver. database/sql would add a pool that one connection does not need, and would
// make reading a request take half as long again.
type driverConn interface {
	driver.Conn
	driver.ExecerContext
	sqlite.FileControl
	NewBackup(to string) (*sqlite.Backup, error)
}

type driverStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// connection runs statements, and keeps each prepared until it is closed.
type connection struct {
	conn     driverConn
	path     string
	prepared map[string]driverStmt
	values   []driver.NamedValue // a field so that its memory is reused
}

func address(path, options string) string {
	if path == inMemory {
		return path
	}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: options, OmitHost: true}).String()
}

func connect(path, options string) (*connection, error) {
	c := &connection{path: path, prepared: map[string]driverStmt{}}
	conn, err := (&sqlite.Driver{}).Open(address(path, options))
	if err != nil {
		return nil, c.explain(err)
	}
	c.conn = conn.(driverConn)
	// Temporary tables stay in memory, since nothing may be written outside Brimline's folder.
	if err := c.script(`PRAGMA busy_timeout = 10000; PRAGMA temp_store = MEMORY`); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// close rolls back a transaction that is still open.
func (c *connection) close() {
	for _, statement := range c.prepared {
		_ = statement.Close()
	}
	_ = c.conn.Close() // what was committed is in the write-ahead log, even if it cannot be moved to the file now
}

func (c *connection) script(statements string) error {
	_, err := c.conn.ExecContext(context.Background(), statements, nil)
	return c.explain(err)
}

func (c *connection) prepare(query string, args []driver.Value) (driverStmt, []driver.NamedValue, error) {
	if c.prepared[query] == nil {
		statement, err := c.conn.Prepare(query)
		if err != nil {
			return nil, nil, c.explain(err)
		}
		c.prepared[query] = statement.(driverStmt)
	}
	c.values = c.values[:0]
	for i, arg := range args {
		c.values = append(c.values, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	return c.prepared[query], c.values, nil
}

func (c *connection) exec(query string, args ...driver.Value) error {
	statement, values, err := c.prepare(query, args)
	if err != nil {
		return err
	}
	_, err = statement.ExecContext(context.Background(), values)
	return c.explain(err)
}

// row is the columns of one result. A column of another type than was asked for gives the zero value, which then fails
// the row's checksum.
type row []driver.Value

func (r row) int(column int) int64 {
	n, _ := r[column].(int64)
	return n
}

func (r row) float(column int) float64 {
	x, _ := r[column].(float64)
	return x
}

func (r row) text(column int) string {
	s, _ := r[column].(string)
	return s
}

func (c *connection) query(query string, args []driver.Value, visit func(row) error) error {
	statement, values, err := c.prepare(query, args)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.Background(), values)
	if err != nil {
		return c.explain(err)
	}
	defer func() { _ = rows.Close() }()
	columns := make(row, len(rows.Columns()))
	for {
		err := rows.Next(columns)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return c.explain(err)
		}
		if err := visit(columns); err != nil {
			return err
		}
	}
}

// copyTo copies the database page by page, and returns a connection to the copy.
func (c *connection) copyTo(path string) (*connection, error) {
	copied := &connection{path: path, prepared: map[string]driverStmt{}}
	backup, err := c.conn.NewBackup(address(path, ""))
	if err != nil {
		return nil, copied.explain(err)
	}
	if _, err := backup.Step(-1); err != nil {
		_ = backup.Finish()
		return nil, c.explain(err)
	}
	conn, err := backup.Commit()
	if err != nil {
		return nil, c.explain(err)
	}
	copied.conn = conn.(driverConn)
	return copied, nil
}

func (c *connection) damaged(what string) error {
	return fmt.Errorf("%s %w: %s", c.path, ledger.ErrDamaged, what)
}

// explain names the file, and tells damage from a fault of the disk.
func (c *connection) explain(err error) error {
	if err == nil {
		return nil
	}
	fault, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return fmt.Errorf("%s: %w", c.path, err)
	}
	const primaryCode = 0xff
	switch fault.Code() & primaryCode {
	// The statements are constants, so only a damaged schema or index can make one wrong or break a constraint.
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT,
		sqlite3.SQLITE_MISMATCH:
		return c.damaged(err.Error())
	}
	switch fault.Code() {
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE:
		return fmt.Errorf("writing %s: %w", c.path, syscall.ENOSPC)
	case sqlite3.SQLITE_READONLY_RECOVERY, sqlite3.SQLITE_READONLY_CANTINIT, sqlite3.SQLITE_PROTOCOL:
		return fmt.Errorf("%s %w", c.path, errStarting)
	}
	// SQLite says only that it cannot open or write the file, and the system knows why.
	unwritable := unix.Access(filepath.Dir(c.path), unix.W_OK)
	if unwritable != nil {
		return fmt.Errorf("%s: %w: %w", c.path, err, unwritable)
	}
	return fmt.Errorf("%s: %w", c.path, err)
}
