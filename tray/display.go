package tray

import (
	"brimline/app/host"
	"brimline/tray/menu"
)

// display draws menus in the macOS menu bar or a Linux panel, and reports clicks.
type display struct {
	desktop host.Host
	// menus delivers the newest menu. It is not read while there is nowhere to draw.
	menus <-chan menu.Menu
	// clicked is called on the goroutine that draws.
	clicked func(menu.Action)
	// unseen is called when the menu has had no panel for a while.
	unseen func()
}
