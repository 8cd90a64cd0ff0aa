package keychain

import (
	"context"
	"io/fs"
	"strings"
	"sync"
	"time"

	"brimline/app/host"
)

const (
	securityTool = "/usr/bin/security"
	exitNotFound = 44
	// timeout leaves a person time to answer a dialog.
	timeout = 15 * time.Second
)

// oneAtATime keeps dialogs from piling up, across all providers.
var oneAtATime sync.Mutex

func find(ctx context.Context, h host.Host, item Item, flags ...string) ([]byte, error) {
	args := []string{"find-generic-password", "-s", item.Service}
	if item.Account != "" {
		args = append(args, "-a", item.Account)
	}
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	out, err := h.Run(ctx, host.Command{
		Path: securityTool, Args: append(args, flags...), Env: []string{"HOME=" + h.Home}, Timeout: timeout,
	})
	switch {
	case err == nil && out.ExitCode == 0:
		return out.Stdout, nil
	case err == nil && out.ExitCode == exitNotFound:
		return nil, fs.ErrNotExist
	}
	return nil, ErrUnavailable
}

// modifiedAt looks at an item's attributes, which raises no dialog. The time is zero when it is not given.
func modifiedAt(ctx context.Context, h host.Host, item Item) (time.Time, error) {
	if modified, found, answered := askFramework(h, item); answered {
		if !found {
			return time.Time{}, fs.ErrNotExist
		}
		return modified, nil
	}
	attributes, err := find(ctx, h, item)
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
