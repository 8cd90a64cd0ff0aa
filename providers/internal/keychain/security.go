package keychain

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"brimline/app/host"
)

const (
	exitNotFound = 44
	// exitNoDialog is a locked Keychain in a session that cannot show a dialog, as over SSH.
	exitNoDialog = 36

	attributesTimeout = 15 * time.Second
	// dialogTimeout leaves a person time to notice a dialog and type a password.
	dialogTimeout = 5 * time.Minute
)

// errNotRefused is a failure that no person caused, so the item may be asked for again.
var errNotRefused = fmt.Errorf("%w", ErrUnavailable)

func find(ctx context.Context, h host.Host, item Item, timeout time.Duration, flags ...string) ([]byte, error) {
	args := []string{"find-generic-password", "-s", item.Service}
	if item.Account != "" {
		args = append(args, "-a", item.Account)
	}
	out, err := h.Run(ctx, host.Command{
		Path:    h.SystemPath("/usr/bin/security"),
		Args:    append(args, flags...),
		Env:     []string{"HOME=" + h.Home},
		Timeout: timeout,
	})
	switch {
	case err != nil:
	case out.ExitCode == 0:
		return out.Stdout, nil
	case out.ExitCode == exitNotFound:
		return nil, fs.ErrNotExist
	case out.ExitCode == exitNoDialog:
		return nil, errNotRefused
	}
	return nil, ErrUnavailable
}

// readSecret can raise a dialog.
func readSecret(ctx context.Context, h host.Host, item Item) ([]byte, error) {
	secret, err := find(ctx, h, item, dialogTimeout, "-w")
	secret = bytes.TrimSpace(secret)
	// The tool prints a secret in hex when any of it is not printable ASCII.
	if decoded, err := hex.DecodeString(string(secret)); err == nil && bytes.HasPrefix(decoded, []byte("{")) {
		secret = decoded
	}
	return secret, err
}

// modifiedAt looks at an item's attributes, which raises no dialog. The time is zero when it is not given.
func modifiedAt(ctx context.Context, h host.Host, item Item) (time.Time, error) {
	if modified, found, answered := askFramework(h, item); answered {
		if !found {
			return time.Time{}, fs.ErrNotExist
		}
		return modified, nil
	}
	attributes, err := find(ctx, h, item, attributesTimeout)
	if err != nil {
		return time.Time{}, err
	}
	// "mdat"<timedate>=0x3230…5A00  "20270102070000Z\000"
	_, rest, _ := strings.Cut(string(attributes), `"mdat"<timedate>=`)
	_, rest, _ = strings.Cut(rest, `"`)
	digits, _, _ := strings.Cut(rest, "Z")
	modified, _ := time.Parse("20060102150405", digits)
	return modified, nil
}
