//go:build cgo

package tray

import (
	"context"

	"fyne.io/systray"
)

// Run shows the menu until ctx ends. It must be called on the main goroutine.
func (t Tray) Run(ctx context.Context) {
	follow := func() {
		defer systray.Quit()
		d := newDrawing()
		for {
			select {
			case <-ctx.Done():
				return
			case next := <-t.Menus:
				d.show(next)
			case s := <-d.clicked:
				t.Clicked(s.item.Action)
			}
		}
	}
	systray.Run(func() { go follow() }, nil)
}
