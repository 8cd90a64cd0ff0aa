package antigravity

import (
	"encoding/binary"
	"time"
)

// message is a protocol buffer, read without its schema. The Go library for these would add to every command's start.
type message []messageField

type messageField struct {
	number uint64
	value  uint64 // of an integer
	data   []byte // of a string or a nested message
}

// The wire types.
const (
	wireInteger = 0
	wireFixed64 = 1
	wireBytes   = 2
	wireFixed32 = 5
)

// parseMessage returns nil for bytes that are not a whole message.
func parseMessage(data []byte) (m message) {
	for len(data) > 0 {
		tag, n := binary.Uvarint(data)
		if n <= 0 || tag>>3 == 0 {
			return nil
		}
		data = data[n:]
		f := messageField{number: tag >> 3}
		var skip int
		var length uint64
		switch tag & 7 {
		case wireInteger:
			f.value, skip = binary.Uvarint(data)
		case wireBytes:
			length, skip = binary.Uvarint(data)
		case wireFixed64:
			skip = 8
		case wireFixed32:
			skip = 4
		}
		if skip <= 0 || skip > len(data) || length > uint64(len(data)-skip) {
			return nil
		}
		f.data = data[skip:][:length]
		data = data[skip:][length:]
		m = append(m, f)
	}
	return m
}

// field is the last with that number, which is the one that counts, or else the zero value.
func (m message) field(number uint64) (last messageField) {
	for _, f := range m {
		if f.number == number {
			last = f
		}
	}
	return last
}

func (m message) has(number uint64) bool        { return m.field(number).number != 0 }
func (m message) integer(number uint64) uint64  { return m.field(number).value }
func (m message) text(number uint64) string     { return string(m.field(number).data) }
func (m message) message(number uint64) message { return parseMessage(m.field(number).data) }

// messages lists a repeated field.
func (m message) messages(number uint64) (all []message) {
	for _, f := range m {
		if f.number == number {
			all = append(all, parseMessage(f.data))
		}
	}
	return all
}

// unixMilli reads a google.protobuf.Timestamp. It is 0 if there is none.
func (m message) unixMilli(number uint64) int64 {
	stamp := m.message(number)
	return time.Unix(int64(stamp.integer(1)), int64(stamp.integer(2))).UnixMilli()
}
