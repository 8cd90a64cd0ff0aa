// Package tray draws a menu in the macOS menu bar or a Linux panel, and reports clicks.
package tray

import (
	"brimline/app/host"
	"brimline/tray/menu"
)

// Tray connects the drawn menu to the app.
type Tray struct {
	Host host.Host
	// Menus delivers the newest menu. It is not read while there is nowhere to draw.
	Menus <-chan menu.Menu
	// Clicked is called on the goroutine that draws.
	Clicked func(menu.Action)
	// Unseen is called when the menu has had no panel for a while.
	Unseen func()
}
