package page

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"brimline/app/config"
)

// control is how a field is drawn.
type control string

const (
	controlSwitch control = "switch"
	controlNumber control = "number"
	controlText   control = "text"
	controlChoice control = "choice"
	controlButton control = "button"
)

// field is something that the user can change, with the way to change it.
type field struct {
	Name        string // for a setting, its dotted key in config.json
	Label, Help string
	Control     control
	On          bool
	Value       string
	Unit        string
	Placeholder string
	Options     []option
	// Locked marks a setting while config.json is broken.
	Locked bool
	// Sends is the id of an element whose inputs are sent along with a switch or a button, to be saved as one.
	Sends string

	apply func(ctx context.Context, typed string) error
}

// option is one entry of a choice.
type option struct{ Value, Label string }

// setting makes a field write one key of config.json, whose parser validates the value.
// A field that is left empty returns to its default.
func (st *state) setting(key string, f field, parse func(typed string) (any, error)) field {
	f.Name = key
	f.Locked = st.broken != nil
	f.apply = func(_ context.Context, typed string) error {
		value, err := parse(typed)
		if err != nil {
			return err
		}
		return st.Service.ChangeSetting(st.View, config.Change{Key: strings.Split(key, "."), Value: value})
	}
	return f
}

func (st *state) switchSetting(key string, on bool, label, help string) field {
	return st.setting(key, field{Label: label, Help: help, Control: controlSwitch, On: on},
		func(typed string) (any, error) { return parseSwitch(typed) })
}

// numberSetting shows nothing for a nil value.
func (st *state) numberSetting(key string, value *float64, f field) field {
	f.Control = controlNumber
	if value != nil {
		f.Value = formatNumber(*value)
	}
	return st.setting(key, f, func(typed string) (any, error) {
		if typed == "" {
			return nil, nil
		}
		return parseNumber(strings.TrimSuffix(typed, f.Unit))
	})
}

func (st *state) choiceSetting(key string, f field) field {
	f.Control = controlChoice
	return st.setting(key, f, func(typed string) (any, error) {
		for _, o := range f.Options {
			if o.Value == typed {
				return textOrDefault(typed), nil
			}
		}
		return nil, errors.New("that choice is no longer offered")
	})
}

// toggle is a switch for something that config.json does not hold.
func toggle(f field, set func(ctx context.Context, on bool) error) field {
	f.Control = controlSwitch
	f.apply = func(ctx context.Context, typed string) error {
		on, err := parseSwitch(typed)
		if err != nil {
			return err
		}
		return set(ctx, on)
	}
	return f
}

func textOrDefault(typed string) any {
	if typed == "" {
		return nil
	}
	return typed
}

func parseSwitch(typed string) (bool, error) {
	if typed != "true" && typed != "false" {
		return false, errors.New("a switch is either true or false")
	}
	return typed == "true", nil
}

// parseNumber refuses a comma, which marks decimals for some people and thousands for others.
func parseNumber(typed string) (float64, error) {
	number, err := strconv.ParseFloat(strings.Trim(typed, "$% "), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, errors.New("enter a number, with a point for any decimals")
	}
	return number, nil
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
