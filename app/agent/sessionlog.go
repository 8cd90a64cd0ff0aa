package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
)

// A hook reads only so much of a log's start and end, so that its cost has a bound.
const logStart, logEnd = 256 << 10, 2 << 20

// lines yields the lines at the start and the end of the session's log. One that is longer than logStart comes in
// pieces.
func (r Run) lines(yield func([]byte) bool) {
	info, err := os.Stat(r.Log)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(r.Log)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	ends := io.MultiReader(
		io.LimitReader(file, logStart),
		io.NewSectionReader(file, max(logStart, info.Size()-logEnd), logEnd),
	)
	for reader := bufio.NewReaderSize(ends, int(min(info.Size()+1, logStart))); ; {
		if line, err := reader.ReadSlice('\n'); !yield(line) || (err != nil && !errors.Is(err, bufio.ErrBufferFull)) {
			return
		}
	}
}

// hasType looks only where both agents put the type of a line or of its content.
func hasType(line []byte, kind string) bool {
	return bytes.Contains(line[:min(len(line), 256)], []byte(`"type":"`+kind+`"`))
}

func claudeLog(folder, session string) string {
	projects, _ := os.ReadDir(filepath.Join(folder, "projects"))
	for _, project := range projects {
		path := filepath.Join(folder, "projects", project.Name(), session+".jsonl")
		if host.Exists(path) {
			return path
		}
	}
	return ""
}

// ClaudeIsOwnClient is false for apps such as Claude Desktop, which may hand Claude Code the folder's own sign-in as a
// token.
func ClaudeIsOwnClient(entrypoint string) bool {
	return entrypoint == "cli" || strings.HasPrefix(entrypoint, "sdk-")
}

// claudeOnToken is false where nobody is signed in, since the folder's account then stands for the token's.
func claudeOnToken(r Run) bool {
	organization := ""
	unowned := r.Host.Getenv(claudeTokenVariable) != ""
	if !unowned { // all but early releases keep the variable from what they start
		organization, unowned = claudeUnowned(r)
	}
	if !unowned {
		return false
	}
	signedIn := gjson.GetBytes(claudeState(r), "oauthAccount.organizationUuid").Str
	return signedIn != "" && signedIn != organization
}

// claudeUnowned reports a log that names a route but no owner, or has left its owner, and the organization that it
// names instead, if any.
func claudeUnowned(r Run) (organization string, unowned bool) {
	if !ClaudeIsOwnClient(r.Host.Getenv("CLAUDE_CODE_ENTRYPOINT")) {
		return "", false
	}
	var began, owned, onKey, left bool
	for line := range r.lines {
		switch {
		case hasType(line, "session-owner"):
			owned = true
		case hasType(line, "api-request-route"):
			began = true
			onKey = gjson.GetBytes(line, "credential").Str != "login"
		case hasType(line, "credential_org"):
			organization = gjson.GetBytes(line, "attachment.organizationUuid").Str
			left = !onKey &&
				gjson.GetBytes(line, "attachment.thenUnnamed").Bool()
		}
	}
	if left {
		return "", true
	}
	return organization, began && !owned
}

// codexLog looks under the local day on which the thread began. Its id starts with that time.
func codexLog(folder, session string) string {
	digits := strings.ReplaceAll(session, "-", "")
	milli, _ := strconv.ParseInt(digits[:min(len(digits), 12)], 16, 64)
	for days := -1; days <= 1; days++ {
		day := time.UnixMilli(milli).UTC().AddDate(0, 0, days).Format("sessions/2006/01/02")
		found, _ := fs.Glob(os.DirFS(folder), day+"/*-"+session+".jsonl")
		if len(found) > 0 {
			return filepath.Join(folder, found[0])
		}
	}
	return ""
}

func codexUnattended(r Run) bool {
	for header := range r.lines {
		return gjson.GetBytes(header, "payload.source").Str == "exec"
	}
	return false
}

// codexProvider is the model provider that the log named last, which also shows what was chosen on the command line.
func codexProvider(r Run) (name string) {
	for line := range r.lines {
		if name == "" && hasType(line, "session_meta") {
			name = gjson.GetBytes(line, "payload.model_provider").Str
		} else if hasType(line, "thread_settings_applied") {
			name = cmp.Or(gjson.GetBytes(line, "payload.thread_settings.model_provider_id").Str, name)
		}
	}
	return name
}
