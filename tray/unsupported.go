//go:build !linux && !(darwin && cgo)

package tray

import (
	"context"
	"errors"
)

// errUnsupported says why this build has no menu.
var errUnsupported = errors.New("this build has no menu bar, which needs cgo; scripts/install.sh builds one that has")

// run has nothing to draw with.
func (display) run(context.Context) {}
