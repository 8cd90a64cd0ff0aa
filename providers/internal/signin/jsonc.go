package signin

import (
	"github.com/tidwall/gjson"

	"brimline/app/jsonc"
)

// ReadJSONC reads a small file that holds one JSON object with comments, or nothing.
func ReadJSONC(path string) (gjson.Result, error) {
	data, err := ReadText(path)
	if err != nil || len(data) == 0 {
		return gjson.Result{}, err
	}
	root, err := jsonc.Parse(data)
	if err != nil {
		return gjson.Result{}, ErrDamaged
	}
	root.Standardize()
	return Object(root.Pack(), nil)
}
