package ledgerstore

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"slices"
	"sync"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/cache"
)

const (
	dayVersion     = 1
	maxDayFileSize = 1 << 30
)

// header is the first line of a packed file. The records and a checksum follow.
type header struct {
	Version int64  `json:"version"`
	Day     string `json:"day,omitempty"`
	// Amends is the checksum of the day file that an amendment belongs to.
	Amends uint32        `json:"amends,omitempty"`
	Labels []spend.Label `json:"labels"`
}

// packedFile is the content of a day file, an amendment or the daily totals. Its size is 0 if there is none.
type packedFile struct {
	header
	records  []byte
	size     int
	checksum uint32
}

func (f packedFile) packed() spend.Packed { return spend.Packed{Labels: f.Labels, Records: f.records} }

// encode gives a file's three parts.
func encode(head header, records []byte) ([][]byte, error) {
	head.Version = dayVersion
	line, err := json.Marshal(head)
	line = append(line, '\n')
	checksum := crc32.Update(crc32.ChecksumIEEE(line), crc32.IEEETable, records)
	return [][]byte{line, records, binary.LittleEndian.AppendUint32(nil, checksum)}, err
}

func (s Store) damaged(name string) error { return &ledger.DamagedError{Path: s.dir.Path(name)} }

// readPacked reads a file whose header should name that date.
func (s Store) readPacked(name, date string) (packedFile, error) {
	data, err := s.dir.ReadFile(name, maxDayFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return packedFile{}, nil
	}
	if err != nil {
		return packedFile{}, err
	}
	body := data[:max(len(data)-crc32.Size, 0)]
	line, records, _ := bytes.Cut(data, []byte("\n"))
	file := packedFile{size: len(data), checksum: crc32.ChecksumIEEE(body)}
	file.header, err = s.headers.parse(line, file.checksum)
	if file.Version > dayVersion {
		return packedFile{}, cache.Document[header]{Dir: s.dir, Name: name, Version: dayVersion}.Newer(file.Version)
	}
	if err != nil || file.Day != date || len(records) < crc32.Size ||
		binary.LittleEndian.Uint32(data[len(body):]) != file.checksum {
		return packedFile{}, s.damaged(name)
	}
	file.records = records[:len(records)-crc32.Size]
	return file, nil
}

// headers keeps the parsed header of the latest even day and of the latest odd one. Each reply
// has today and yesterday read several times, and the labels take most of that time.
type headers struct {
	mu     sync.Mutex
	latest [2]packedFile
}

func (h *headers) parse(line []byte, checksum uint32) (head header, err error) {
	h.mu.Lock()
	latest := h.latest
	h.mu.Unlock()
	for _, known := range latest {
		if known.size == len(line) && known.checksum == checksum {
			known.Labels = slices.Clone(known.Labels) // callers may change theirs
			return known.header, nil
		}
	}
	if err = json.Unmarshal(line, &head); err != nil || head.Amends != 0 {
		return head, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if day, err := spend.ParseDay(head.Day); err == nil && head.Day >= h.latest[day&1].Day {
		h.latest[day&1] = packedFile{header: head, size: len(line), checksum: checksum}
		head.Labels = slices.Clone(head.Labels)
	}
	return head, nil
}
