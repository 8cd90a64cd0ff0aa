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
	// record is connections.json as this run leaves it.
	record Record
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
	if r.record.Files == nil {
		r.record.Files = map[string]ConnectedFile{}
	}
	if r.record.Folders == nil {
		r.record.Folders = map[string][]string{}
	}
	if r.record.Restarts == nil {
		r.record.Restarts = map[string]*Restart{}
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
	for _, e := range r.edits(t) {
		if r.Disconnect && !e.anyChosen() {
			continue
		}
		file := FileOutcome{Path: r.Host.Abbreviate(e.path), Changes: []string{}, Notes: []string{}}
		_, known := r.recorded(resolve(e.path))
		d, err := r.file(t, e)
		switch {
		case err == nil:
			file.Changes = append(file.Changes, d.changes...)
			file.Notes = append(file.Notes, d.notes...)
		case known.Agents != nil || r.adds(e):
			file.Error = new(err.Error())
			failed = true
		default:
			file.Notes = append(file.Notes, "Not needed now, but it cannot be read: "+err.Error())
		}
		if len(file.Changes)+len(file.Notes) > 0 || file.Error != nil {
			outcome.Files = append(outcome.Files, file)
		}
	}
	if r.removesAll() && !failed {
		delete(r.record.Restarts, t.Agent.ID)
		r.record.Folders[t.Agent.ID] = without(r.record.Folders[t.Agent.ID], t.Folder)
	}
	return outcome
}

func (r *run) adds(e edit) bool { return !r.Disconnect && e.anyChosen() }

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
func (r *run) file(t Target, e edit) (*draft, error) {
	if e.LockedByDir && r.preview == nil {
		release, err := lockByDir(e.path)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	path := resolve(e.path)
	before, previewed := r.preview[path]
	if !previewed {
		var err error
		if before, err = read(path); err != nil {
			return nil, err
		}
	}
	if r.Disconnect {
		return r.disconnectFile(t, e, path, before)
	}
	return r.connectFile(t, e, path, before)
}

func (r *run) connectFile(t Target, e edit, path string, before content) (*draft, error) {
	recordedAs, file := r.recorded(path)
	d := newDraft(before, e.Syntax, file.Undo)
	// A part that was not chosen is only brought up to date, if the file already has it.
	for _, part := range e.parts {
		if err := part.put(d, part.chosen); err != nil {
			return nil, err
		}
	}
	// A second agent that reads an already connected file changes nothing, but must enter the record.
	joins := r.adds(e) && file.Agents != nil && !slices.Contains(file.Agents, t.Agent.ID)
	if len(d.changes) == 0 && !joins {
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
	if len(d.changes) > 0 {
		r.record.Restarts[t.Agent.ID] = &Restart{Since: r.Host.Now().UTC(), ForHooks: r.Request.Guard}
	}
	if r.preview == nil {
		if err := RecordFile(r.Dir).Save(r.record); err != nil {
			return nil, err
		}
	}
	return d, r.store(path, before, content{text: d.byteOrderMark + d.text, exists: true})
}

func (r *run) disconnectFile(t Target, e edit, path string, before content) (*draft, error) {
	recordedAs, file := r.recorded(path)
	d := newDraft(before, agent.AnySyntax, file.Undo)
	// A file that two agents read, such as GEMINI.md, is restored only with the last of them.
	others := without(file.Agents, t.Agent.ID)
	if len(others) > 0 {
		readsIt := func(other Target) bool { return slices.Contains(others, other.Agent.ID) }
		if !slices.ContainsFunc(r.targets, readsIt) {
			d.note("It stays as it is, because " + strings.Join(others, " and ") + " reads it too.")
		}
		file.Agents = others
		r.record.Files[recordedAs] = file
		return d, nil
	}
	for _, part := range slices.Backward(e.parts) {
		if !part.chosen {
			continue
		}
		if err := part.takeOut(d); err != nil {
			return nil, err
		}
	}
	if len(d.changes) > 0 {
		if err := cache.CheckWritable(path); err != nil {
			return nil, err
		}
		// Without a record, a file that is left empty counts as Brimline's own, unless it is reached by a link.
		created := file.Created || (file.Agents == nil && path == e.path)
		gone := created && d.byteOrderMark+d.text == ""
		if err := r.store(path, before, content{text: d.byteOrderMark + d.text, exists: !gone}); err != nil {
			return nil, err
		}
	}
	if e.allChosen() || file.Agents == nil {
		delete(r.record.Files, recordedAs)
		return d, nil
	}
	// The file keeps other parts of Brimline's, which a later disconnect must still be able to undo.
	file.Undo = d.undo
	r.record.Files[recordedAs] = file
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
