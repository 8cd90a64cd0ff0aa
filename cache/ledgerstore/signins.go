package ledgerstore

import (
	"path/filepath"

	"brimline/app/spend"
	"brimline/cache"
)

type signInsFile struct {
	Folders map[string]spend.SignIns `json:"folders"`
}

func (s Store) signIns() cache.Document[signInsFile] {
	return cache.Document[signInsFile]{Dir: s.dir, Name: filepath.Join(ledgerDir, "signins.json"), Version: 1}
}

// SignIns reads who has been signed in to each folder, by spend.FolderID. A damaged file counts as none.
func (s Store) SignIns() (map[string]spend.SignIns, error) {
	file, err := s.signIns().LoadOrReset()
	return file.Folders, err
}

// SaveSignIns replaces that record.
func (s Store) SaveSignIns(folders map[string]spend.SignIns) error {
	return s.signIns().Save(signInsFile{Folders: folders})
}
