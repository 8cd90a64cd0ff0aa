package doctor

import "context"

// proxyScript only warns, because a script may well choose the direct connection too.
func (e *examination) proxyScript(ctx context.Context) {
	if !e.Host.IgnoresProxyScript(ctx) {
		return
	}
	const detail = "This Mac chooses its proxy automatically, with a PAC file, which Brimline does not run. " +
		"An account whose agent names no proxy is read directly."
	const fix = "If readings fail, set HTTPS_PROXY in the agent's own settings, or a secure web proxy in " +
		"System Settings > Network."
	e.add(brimline, "proxy", Warn, detail, fix)
}
