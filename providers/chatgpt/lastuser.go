package chatgpt

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const (
	maxFirstLine = 1 << 20
	yearMonthDay = 3 // the depth of the directories of threads
)

// lastUser is the id of the account that started the home's newest thread, or
// else the folder's. It stands in where the sign-in itself is not read.
func lastUser(folder signin.Folder) string {
	thread := newestThread(folder.File("sessions"), yearMonthDay)
	user := thread.Get("creator_user_id").Str
	workspace := thread.Get("creator_account_id").Str
	if user == "" && workspace == "" {
		return folder.Anonymous(id).ID
	}
	return accountID(user, workspace)
}

// CallerSignIn implements provider.CallerReader with the date of auth.json, and the account of a thread that began
// after it.
func (p *Provider) CallerSignIn(read usage.Folder) []string {
	folder := signin.NewFolder(p.host, p.host.Expand(read.Path), read.Default)
	written := signin.Modified(folder.File("auth.json"))
	mark := authMark(written)
	if mark != read.Mark &&
		field.Time(newestThread(folder.File("sessions"), yearMonthDay).Get("timestamp")).After(written) {
		return []string{lastUser(folder)}
	}
	return []string{mark}
}

// authMark is "" for a sign-in that is not in a file.
func authMark(written time.Time) string {
	if written.IsZero() {
		return ""
	}
	return strconv.FormatInt(written.UnixMilli(), 10)
}

// newestThread returns the header of the newest thread. The names of directories and files sort by time.
func newestThread(dir string, depth int) gjson.Result {
	entries, _ := os.ReadDir(dir)
	for _, entry := range slices.Backward(entries) {
		var thread gjson.Result
		name := entry.Name()
		switch {
		case depth > 0:
			thread = newestThread(filepath.Join(dir, name), depth-1)
		case entry.Type().IsRegular() && strings.HasPrefix(name, "rollout-") && strings.HasSuffix(name, ".jsonl"):
			thread = firstLinePayload(filepath.Join(dir, name))
		}
		if thread.Exists() {
			return thread
		}
	}
	return gjson.Result{}
}

func firstLinePayload(path string) gjson.Result {
	start, _ := signin.ReadStart(path, maxFirstLine)
	line, _, _ := bytes.Cut(start, []byte("\n"))
	first, _ := field.Object(line)
	return first.Get("payload")
}
