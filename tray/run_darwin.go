//go:build cgo

package tray

import (
	"context"

	"fyne.io/systray"
)

// run shows the menu until ctx ends. It must be called on the main goroutine.
func (t display) run(ctx context.Context) {
	follow := func() {
		defer systray.Quit()
		d := newDrawing()
		for {
			select {
			case <-ctx.Done():
				return
			case next := <-t.menus:
				d.show(next)
			case s := <-d.clicked:
				t.clicked(s.item.Action)
			}
		}
	}
	systray.Run(func() { go follow() }, nil)
}
