package cache

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"brimline/app/config"
)

// SettingsFile is the name of the file that users edit.
const SettingsFile = "config.json"

// Settings reads config.json, or gives the defaults when there is none.
func (f Folder) Settings() (config.Settings, error) {
	data, err := f.settingsText()
	if err != nil {
		return config.Settings{}, err
	}
	settings, err := config.Parse(data, f.catalog)
	if err != nil {
		return config.Settings{}, fmt.Errorf("%s: %w", f.Path(SettingsFile), err)
	}
	settings.Unwritten = data == nil
	for i, warning := range settings.Warnings {
		settings.Warnings[i] = f.Path(SettingsFile) + ": " + warning
	}
	return settings, nil
}

// ChangeSettings edits config.json as it is on disk now, so it undoes nobody
// else's edit. A broken file, or an invalid change, is left unwritten.
func (f Folder) ChangeSettings(changes ...config.Change) error {
	return f.exclusively(SettingsFile, func() error {
		data, err := f.settingsText()
		if err != nil {
			return err
		}
		if data, err = config.Edit(data, f.catalog, changes...); err != nil {
			return fmt.Errorf("%s: %w", f.Path(SettingsFile), err)
		}
		// People link this file into their dotfiles.
		_, notLink := os.Readlink(f.Path(SettingsFile))
		if target, err := filepath.EvalSymlinks(f.Path(SettingsFile)); err == nil && notLink == nil {
			return replaceFile(target, filepath.Dir(target), data, synced)
		}
		return f.writeFile(SettingsFile, data)
	})
}

func (f Folder) settingsText() ([]byte, error) {
	data, err := f.readFile(SettingsFile, config.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
