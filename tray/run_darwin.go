//go:build cgo

package tray

import (
	"context"

	"fyne.io/systray"
)

// run shows the menu until ctx ends. It must be called on the main goroutine.
func (ui display) run(ctx context.Context) {
	follow := func() {
		defer systray.Quit()
		d := newDrawing()
		for {
			select {
			case <-ctx.Done():
				return
			case next := <-ui.menus:
				d.show(next)
			case s := <-d.clicked:
				ui.clicked(s.item.Action)
			}
		}
	}
	systray.Run(func() { go follow() }, nil)
}
