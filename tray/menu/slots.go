package menu

import "slices"

// spareSlots are the hidden items that are added before each separator. Their kinds are in the order in which those
// kinds appear within a section.
var spareSlots = []Kind{Account, Account, Window, Window, Window, Plain, Plain, Plain, Plain, Submenu}

// Slots lays out native items for the rows, with hidden ones to spare. Items can only be added
// at the end, so without spares a new row would mean a new menu, which empties an open one.
func Slots(rows []Row) []Kind {
	slots := []Kind{Submenu, Submenu} // for faults
	for _, row := range rows {
		if row.Kind == Separator {
			slots = slices.Concat(slots, spareSlots)
		}
		slots = append(slots, row.Kind)
	}
	return slots
}

// Place gives each slot its row, or nil if it is to be hidden. It fails if a row
// finds no slot, or if a separator, which cannot be hidden, would be left over.
func Place(rows []Row, slots []Kind) (places []*Row, fits bool) {
	places = make([]*Row, len(slots))
	for i, kind := range slots {
		switch {
		case len(rows) > 0 && rows[0].Kind == kind:
			places[i] = &rows[0]
			rows = rows[1:]
		case kind == Separator:
			return nil, false
		}
	}
	return places, len(rows) == 0
}
