package local

import (
	"path/filepath"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
)

// Logs implements spend.Source with the logs of Ollama and LM Studio. What
// agents send to them is also found in those agents' logs.
func (p *Provider) Logs(usage.Folder) spend.Logs {
	roots := []logs.Root{ollamaLogs(p.host.Expand("~/.ollama/logs"), "server*.log")}
	if p.host.OS == host.MacOS {
		for _, dir := range []string{"/opt/homebrew/var/log", "/usr/local/var/log", "~/Library/Logs"} {
			roots = append(roots, ollamaLogs(p.host.Locate(dir), "ollama.log"))
		}
	}
	for _, home := range []string{"~/.lmstudio", "~/.cache/lm-studio"} {
		roots = append(roots,
			logs.Root{Dir: p.host.Expand(home + "/server-logs"), TopDepth: 1, Match: endsIn(".log"),
				Parser: func(string) logs.Parser { return &studioLog{} }},
			logs.Root{Dir: p.host.Expand(home + "/conversations"), TopDepth: 1, Match: endsIn(".conversation.json"),
				Parser: func(string) logs.Parser { return &studioChat{} }})
	}
	return logs.Follow(p.host, roots...)
}

func ollamaLogs(dir, pattern string) logs.Root {
	return logs.Root{
		Dir:   dir,
		Enter: func(int, string) bool { return false },
		Match: func(path string) bool {
			matches, _ := filepath.Match(pattern, filepath.Base(path))
			return matches
		},
		Parser: func(string) logs.Parser { return &ollamaLog{} },
	}
}

func endsIn(suffix string) func(string) bool {
	return func(path string) bool { return strings.HasSuffix(path, suffix) }
}

// localMilli reads a time that was written without its zone, and gives 0 for anything else.
func localMilli(layout, stamp string, zone *time.Location) int64 {
	t, err := time.ParseInLocation(layout, stamp, zone)
	if err != nil {
		return 0
	}
	return t.UnixMilli()
}
