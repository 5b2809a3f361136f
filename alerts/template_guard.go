package alerts

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// Go cannot interrupt a template. So its source is rewritten to call a budget's
// functions wherever it repeats, makes a value or prints one.
const (
	stepFunction  = "lookoutStep"
	valueFunction = "lookoutValue"
	printFunction = "lookoutPrint"
)

const (
	mainTemplate  = "lookoutMain"
	argumentLimit = 100
	// A call of a template costs steps by its size, which bounds the stack of one that calls itself.
	templateBytesPerStep = 10
)

// These return a truth, a length or one of their arguments, so their results need no check.
var harmlessFunctions = []string{"and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge", "len", "index", "slice"}

// guardTemplate returns a template that prints what the source does, as long as its budget lasts.
func guardTemplate(source string) (string, error) {
	trees := map[string]*parse.Tree{}
	main := parse.New(mainTemplate)
	main.Mode = parse.SkipFuncCheck
	if _, err := main.Parse(templatePreamble+source, "", "", trees); err != nil {
		return "", err
	}

	var g guard
	var guarded strings.Builder
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		body := trees[name].Root
		g.list(body)
		if name == mainTemplate {
			guarded.WriteString(body.String())
			continue
		}
		steps := 1 + len(body.String())/templateBytesPerStep
		fmt.Fprintf(&guarded, "{{define %q}}{{%s %d}}%s{{end}}", name, stepFunction, steps, body)
	}

	if g.mostArguments > argumentLimit {
		return "", fmt.Errorf("a function has over %d arguments", argumentLimit)
	}
	return guarded.String(), nil
}

// guard adds the calls to a parse tree. The tree is only printed, so source text can stand in for new nodes.
type guard struct {
	mostArguments int
}

func (g *guard) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		g.node(node)
	}
}

func (g *guard) node(node parse.Node) {
	switch node := node.(type) {
	case *parse.TextNode:
		node.Text = fmt.Appendf(nil, "{{%s %s}}", printFunction, strconv.Quote(string(node.Text)))
	case *parse.ActionNode:
		g.pipeline(node.Pipe)
		if len(node.Pipe.Decl) == 0 {
			node.Pipe.Cmds = append(node.Pipe.Cmds, commandCalling(printFunction))
		}
	case *parse.IfNode:
		g.branch(&node.BranchNode)
	case *parse.WithNode:
		g.branch(&node.BranchNode)
	case *parse.RangeNode:
		g.branch(&node.BranchNode)
		step := &parse.TextNode{Text: []byte("{{" + stepFunction + " 1}}")}
		node.List.Nodes = slices.Insert(node.List.Nodes, 0, parse.Node(step))
	case *parse.TemplateNode:
		g.pipeline(node.Pipe)
	case *parse.PipeNode:
		g.pipeline(node)
	case *parse.ChainNode:
		g.node(node.Node)
	}
}

func (g *guard) branch(branch *parse.BranchNode) {
	g.pipeline(branch.Pipe)
	g.list(branch.List)
	g.list(branch.ElseList)
}

func (g *guard) pipeline(pipeline *parse.PipeNode) {
	if pipeline == nil {
		return
	}

	var commands []*parse.CommandNode
	for i, command := range pipeline.Cmds {
		g.mostArguments = max(g.mostArguments, len(command.Args)-1)
		for _, argument := range command.Args {
			g.node(argument)
		}

		commands = append(commands, command)
		hasInput := i > 0 || len(command.Args) > 1
		if hasInput && !isHarmless(command) {
			commands = append(commands, commandCalling(valueFunction))
		}
	}
	pipeline.Cmds = commands
}

func isHarmless(command *parse.CommandNode) bool {
	function, isFunction := command.Args[0].(*parse.IdentifierNode)
	return isFunction && slices.Contains(harmlessFunctions, function.Ident)
}

func commandCalling(function string) *parse.CommandNode {
	return &parse.CommandNode{Args: []parse.Node{parse.NewIdentifier(function)}}
}
