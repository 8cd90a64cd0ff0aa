// Package providers lists the services that Brimline reads. The packages below
// it are the only code that sees a token or another tool's logs.
package providers

import (
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/providers/chatgpt"
	"brimline/providers/claude"
	"brimline/providers/copilot"
	"brimline/providers/cursor"
	"brimline/providers/gemini"
	"brimline/providers/grok"
	"brimline/providers/keyplan"
	"brimline/providers/local"
	"brimline/providers/opencode"
	"brimline/providers/pi"
)

// All returns every provider, in the order they are shown.
func All(h host.Host) provider.List {
	return provider.Fixed(
		claude.New(h),
		chatgpt.New(h),
		gemini.New(h),
		grok.New(h),
		cursor.New(h),
		copilot.New(h),
		keyplan.Zai(h),
		keyplan.Kimi(h),
		keyplan.MiniMax(h),
		opencode.New(h),
		keyplan.OpenRouter(h),
		pi.New(h),
		local.New(h),
	)
}
