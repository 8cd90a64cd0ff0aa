package harness

import (
	"context"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

// ChromiumProgram is Chromium without its desktop parts, which take as long to start as most tests take to run.
const ChromiumProgram = "chromium-headless-shell"

// Chromium returns the context in which to open tabs of a browser that can reach only this machine.
func Chromium(t testing.TB) context.Context {
	t.Helper()
	program := Tool(t, ChromiumProgram)
	// A killed Chromium leaves a socket behind, whose path would be too long under t.TempDir.
	home, err := os.MkdirTemp("", "page")
	Must(t, err)
	removeAtEnd(t, home)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.WindowSize(1280, 800),
		chromedp.NoInheritEnv, chromedp.Env("HOME="+home, "TMPDIR="+home, "PATH="+BasicPrograms(t)),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	return ctx
}
