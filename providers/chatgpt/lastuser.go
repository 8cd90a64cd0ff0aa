package chatgpt

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const maxFirstLine = 1 << 20

// lastUser is the id of the account that started the home's newest thread, or
// else the folder's. It stands in where the sign-in itself is not read.
func lastUser(folder signin.Folder) string {
	const yearMonthDay = 3
	thread := newestThread(folder.File("sessions"), yearMonthDay)
	user, workspace := thread.Get("creator_user_id").Str, thread.Get("creator_account_id").Str
	if user == "" && workspace == "" {
		return folder.Anonymous(id).ID
	}
	return accountID(user, workspace)
}

// newestThread returns the header of the newest thread. The names of directories and files sort by time.
func newestThread(dir string, depth int) gjson.Result {
	entries, _ := os.ReadDir(dir)
	for _, entry := range slices.Backward(entries) {
		var thread gjson.Result
		switch name := entry.Name(); {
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
