package connect

import (
	"os"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/cache"
)

// run is one pass over the agents' files.
type run struct {
	Machine
	Request
	identity
	targets []Target
	record  Record
	// preview holds the files as a dry run would leave them, since two agents can share one. It is nil in a real run.
	preview map[string]content
}

func (m Machine) run(request Request, preview map[string]content) (Outcome, error) {
	r := &run{Machine: m, Request: request, preview: preview}
	outcome := Outcome{Targets: []TargetOutcome{}}
	// Broken settings must not stop an uninstall: the record has the folders too.
	settings, err := m.settings.Load()
	if err != nil && !request.Disconnect {
		return outcome, err
	}
	if r.targets, err = m.findTargets(request.Agents, settings.Folders); err != nil {
		return outcome, err
	}
	if r.record, err = RecordFile(m.Dir).LoadOrReset(); err != nil {
		return outcome, err
	}
	if r.command, err = CommandPath(m.Host); err != nil && !request.Disconnect {
		return outcome, err
	}
	r.earlier = append(slices.Clone(r.record.Commands), m.Host.Executable)
	if r.record.Files == nil || r.record.Folders == nil {
		r.record.Files = map[string]ConnectedFile{}
		r.record.Folders = map[string][]string{}
	}
	for _, t := range r.targets {
		outcome.Targets = append(outcome.Targets, r.target(t))
	}
	if request.Disconnect && preview == nil {
		r.removeCreatedDirs()
		err = RecordFile(m.Dir).Save(r.record)
	}
	return outcome, err
}

func (r *run) target(t Target) TargetOutcome {
	outcome := TargetOutcome{
		Agent:  t.Agent.ID,
		Folder: r.Host.Abbreviate(t.Folder),
		Label:  r.Label(t),
		Files:  []FileOutcome{},
		Notes:  r.shortfalls(t),
	}
	failed := false
	for _, j := range r.jobs(t) {
		file := FileOutcome{Path: r.Host.Abbreviate(j.path), Changes: []string{}, Notes: []string{}}
		_, known := r.recorded(resolve(j.path))
		switch d, err := r.file(t, j); {
		case err == nil:
			file.Changes = append(file.Changes, d.changes...)
			file.Notes = append(file.Notes, d.notes...)
		case known.Agents != nil || r.adds(j):
			file.Error = new(err.Error())
			failed = true
		default:
			file.Notes = append(file.Notes, "Not needed now, but it cannot be read: "+err.Error())
		}
		if len(file.Changes)+len(file.Notes) > 0 || file.Error != nil {
			outcome.Files = append(outcome.Files, file)
		}
	}
	if r.Disconnect && !failed {
		r.record.Folders[t.Agent.ID] = without(r.record.Folders[t.Agent.ID], t.Folder)
	}
	return outcome
}

func (r *run) adds(j job) bool {
	return !r.Disconnect && slices.ContainsFunc(j.parts, func(c choice) bool { return c.add })
}

// recorded returns a file's entry in connections.json, even if the file has since been moved and replaced by a link.
func (r *run) recorded(path string) (recordedAs string, file ConnectedFile) {
	for recordedAs, file := range r.record.Files {
		if resolve(recordedAs) == path {
			file.Created = file.Created && recordedAs == path
			return recordedAs, file
		}
	}
	return path, file
}

// file changes one file whole, or not at all.
func (r *run) file(t Target, j job) (*draft, error) {
	if j.LockedByDir && r.preview == nil {
		release, err := lockByDir(j.path)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	path := resolve(j.path)
	before, previewed := r.preview[path]
	if !previewed {
		var err error
		if before, err = read(path); err != nil {
			return nil, err
		}
	}
	if r.Disconnect {
		return r.disconnectFile(t, j, path, before)
	}
	return r.connectFile(t, j, path, before)
}

func (r *run) connectFile(t Target, j job, path string, before content) (*draft, error) {
	recordedAs, file := r.recorded(path)
	d := newDraft(before, j.Syntax, file.Undo)
	for _, c := range j.parts {
		if err := c.put(d, c.add); err != nil {
			return nil, err
		}
	}
	if len(d.changes) == 0 && (!r.adds(j) || file.Agents == nil || slices.Contains(file.Agents, t.Agent.ID)) {
		return d, nil
	}
	if err := cache.CheckWritable(path); err != nil {
		return nil, err
	}
	// The record is written first, so that no change is ever without one.
	r.record.Files[recordedAs] = ConnectedFile{
		Created: file.Created || !before.exists,
		Agents:  with(file.Agents, t.Agent.ID),
		Undo:    d.undo,
	}
	r.record.Commands = with(r.record.Commands, r.command)
	r.record.Folders[t.Agent.ID] = with(r.record.Folders[t.Agent.ID], t.Folder)
	r.record.CreatedDirs = with(r.record.CreatedDirs, missingDirs(path)...)
	if r.preview == nil {
		if err := RecordFile(r.Dir).Save(r.record); err != nil {
			return nil, err
		}
	}
	return d, r.store(path, before, content{d.mark + d.text, true})
}

func (r *run) disconnectFile(t Target, j job, path string, before content) (*draft, error) {
	recordedAs, file := r.recorded(path)
	d := newDraft(before, agent.AnySyntax, file.Undo)
	others := without(file.Agents, t.Agent.ID)
	if len(others) > 0 {
		if !slices.ContainsFunc(r.targets, func(other Target) bool { return slices.Contains(others, other.Agent.ID) }) {
			d.note("It stays as it is, because " + strings.Join(others, " and ") + " reads it too.")
		}
		file.Agents = others
		r.record.Files[recordedAs] = file
		return d, nil
	}
	for _, c := range slices.Backward(j.parts) {
		if err := c.takeOut(d); err != nil {
			return nil, err
		}
	}
	if len(d.changes) > 0 {
		if err := cache.CheckWritable(path); err != nil {
			return nil, err
		}
		gone := d.mark+d.text == "" && (file.Created || (file.Agents == nil && path == j.path))
		if err := r.store(path, before, content{d.mark + d.text, !gone}); err != nil {
			return nil, err
		}
	}
	delete(r.record.Files, recordedAs)
	return d, nil
}

func (r *run) store(path string, before, after content) error {
	if r.preview != nil {
		r.preview[path] = after
	} else if after != before {
		return write(path, after)
	}
	return nil
}

// removeCreatedDirs removes the folders that `connect` made, if they are empty.
func (r *run) removeCreatedDirs() {
	slices.Sort(r.record.CreatedDirs)
	for _, dir := range slices.Backward(r.record.CreatedDirs) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir)
		}
	}
	r.record.CreatedDirs = slices.DeleteFunc(r.record.CreatedDirs, func(dir string) bool { return !host.Exists(dir) })
}

func with(set []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, more))))
}

func without(set []string, item string) []string {
	return slices.DeleteFunc(slices.Clone(set), func(each string) bool { return each == item })
}
