package cli

import "brimline/app/engine"

// logReader follows the agents' logs for the engine.
func (a *App) logReader() engine.LogReader { return nil }
