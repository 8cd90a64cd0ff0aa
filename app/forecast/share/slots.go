package share

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// Slot is the use in SlotSeconds from a time, unread use included.
type Slot struct {
	At int64 // Unix seconds
	Amount
}

// Slots are in order of time. They are most of a window, and a month's report reads hundreds of windows,
// so they are stored as base64 of varints: the step in seconds, thousandths of a point, millionths of a dollar.
type Slots []Slot

const perPoint, perUSD = 1e3, 1e6

func (s Slots) with(slot Slot) Slots {
	i, found := slices.BinarySearchFunc(s, slot.At, func(s Slot, at int64) int { return cmp.Compare(s.At, at) })
	if !found {
		return slices.Insert(s, i, slot)
	}
	s[i].Add(slot.Amount)
	return s
}

// MarshalText implements encoding.TextMarshaler.
func (s Slots) MarshalText() ([]byte, error) {
	var data []byte
	var last int64
	for _, slot := range s {
		data = binary.AppendVarint(data, slot.At-last)
		data = binary.AppendVarint(data, int64(math.Round(slot.Points*perPoint)))
		data = binary.AppendVarint(data, int64(math.Round(slot.USD*perUSD)))
		last = slot.At
	}
	return base64.StdEncoding.AppendEncode(nil, data), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Slots) UnmarshalText(text []byte) error {
	var space [1024]byte
	data, err := base64.StdEncoding.AppendDecode(space[:0], text)
	// Each varint has one byte without the high bit.
	varints := 0
	for _, b := range data {
		varints += int(^b >> 7)
	}
	*s = make(Slots, 0, varints/3)
	for at := int64(0); err == nil && len(data) > 0; {
		var numbers [3]int64
		for i := range numbers {
			n, size := binary.Varint(data)
			if size <= 0 {
				return errors.New("a slot is cut short")
			}
			numbers[i] = n
			data = data[size:]
		}
		at += numbers[0]
		amount := Amount{Points: float64(numbers[1]) / perPoint, USD: float64(numbers[2]) / perUSD}
		*s = append(*s, Slot{At: at, Amount: amount})
	}
	return err
}
