package spend

// CacheReadWeight is the part of Weight that is for reading the prompt cache. It is 0 where the log states one value
// for the whole request.
func (t Tariff) CacheReadWeight(e Event) float64 {
	if e.Ticks > 0 {
		return 0
	}
	return t.Weight(Event{Tokens: Tokens{CacheRead: e.CacheRead}, ExtraCalls: e.ExtraCalls})
}
