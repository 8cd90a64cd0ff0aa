package usage

// LabelOwner finds another account of the same provider that already goes by a label, as its own label or as the
// suffix of its folder. Giving this account the label would take the name, and the lane id, from that one.
func (a NamedAccount) LabelOwner(label string, accounts []NamedAccount) (owner NamedAccount, found bool) {
	wanted := a.handleWith(label)
	if label == "" || wanted == a.Handle {
		return owner, false
	}
	return First(accounts, func(other NamedAccount) bool {
		return other.ID != a.ID && (other.Handle == wanted || other.handleWith(other.Label) == wanted)
	})
}
