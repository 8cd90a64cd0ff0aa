//go:build !linux && !(darwin && cgo)

package tray

import (
	"context"
	"errors"
)

// Unsupported says why this build has no menu.
var Unsupported = errors.New("this build has no menu bar, which needs cgo; scripts/install.sh builds one that has")

// Run has nothing to draw with.
func (Tray) Run(context.Context) {}
