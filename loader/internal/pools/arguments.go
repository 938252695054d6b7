package pools

import (
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/loader/internal/shell"
)

// arguments are a command's words: those before any flag, and those after each flag.
type arguments struct {
	words []string
	flags map[string][]*tree.Text
}

func parseArguments(command shell.Command) arguments {
	a, flag := arguments{flags: map[string][]*tree.Text{}}, ""
	for _, word := range command {
		name, _, joined := strings.Cut(word.Content, "=")
		switch {
		case strings.HasPrefix(name, "-") && joined:
			flag, a.flags[name] = "", append(a.flags[name], word.Sub(len(name)+1, len(word.Content)))
		case strings.HasPrefix(name, "-"):
			flag, a.flags[name] = name, append([]*tree.Text{}, a.flags[name]...)
		case flag != "":
			if a.flags[flag] = append(a.flags[flag], word); !slices.Contains([]string{"--labels", "--nodepool-labels", "--taints"}, flag) {
				flag = ""
			}
		default:
			a.words = append(a.words, word.Content)
		}
	}
	return a
}

// after returns the word that follows a subcommand, and whether the command has that subcommand.
func (a arguments) after(subcommand string) (string, bool) {
	_, rest, found := strings.Cut(" "+strings.Join(a.words, " ")+" ", " "+subcommand+" ")
	word, _, _ := strings.Cut(rest, " ")
	return word, found
}

func (a arguments) is(subcommand string) bool {
	_, found := a.after(subcommand)
	return found
}

func (a arguments) value(names ...string) *tree.Node {
	for _, name := range names {
		if values := a.flags[name]; len(values) > 0 {
			return values[0].Node()
		}
	}
	return nil
}
