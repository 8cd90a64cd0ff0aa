package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxColumns = 120
	tab        = "    "
)

const (
	tooWide      = "the line is wider than 120 columns"
	hidden       = "the header hides a statement; put it on a line of its own"
	severalAtOne = "several values are assigned at once; give each a line"
)

type finding struct {
	line int
	rule string
}

func check(path string, source []byte) ([]finding, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var findings []finding
	for i, line := range strings.Split(string(source), "\n") {
		if utf8.RuneCountInString(strings.ReplaceAll(line, "\t", tab)) > maxColumns {
			findings = append(findings, finding{i + 1, tooWide})
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		for _, statement := range statementsIn(node) {
			if assignsSeveral(statement) {
				findings = append(findings, finding{files.Position(statement.Pos()).Line, severalAtOne})
			}
		}
		header := headerOf(node)
		if header != nil && !usualForm(header) {
			findings = append(findings, finding{files.Position(header.Pos()).Line, hidden})
		}
		return true
	})
	slices.SortStableFunc(findings, func(a, b finding) int { return a.line - b.line })
	return findings, nil
}

// statementsIn leaves out the header of a for loop, where several values can only be assigned at once.
func statementsIn(node ast.Node) []ast.Stmt {
	switch n := node.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

func headerOf(node ast.Node) ast.Stmt {
	switch n := node.(type) {
	case *ast.IfStmt:
		return n.Init
	case *ast.SwitchStmt:
		return n.Init
	case *ast.TypeSwitchStmt:
		return n.Init
	}
	return nil
}

// usualForm reports whether a header takes an error, or a value with the flag that says whether there is one.
func usualForm(header ast.Stmt) bool {
	assignment, ok := header.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) != 1 {
		return false
	}
	last, ok := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	if !ok {
		return false
	}
	if last.Name == "err" || strings.HasSuffix(last.Name, "Err") {
		return true
	}
	return assignment.Tok == token.DEFINE && len(assignment.Lhs) > 1 && last.Name != "_"
}

// assignsSeveral allows a swap or a shift, in which a later value is one that the same statement replaces.
func assignsSeveral(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) < 2 {
		return false
	}
	for i, value := range assignment.Rhs {
		replaced := func(target ast.Expr) bool { return types.ExprString(target) == types.ExprString(value) }
		if assignment.Tok == token.ASSIGN && slices.ContainsFunc(assignment.Lhs[:i], replaced) {
			return false
		}
	}
	return true
}
