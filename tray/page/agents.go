package page

import "brimline/app/setup"

type agentsTab struct {
	// Unfit says why agents cannot be given this executable.
	Unfit    error
	Connect  setup.Snippet
	Prompt   setup.Snippet
	Snippets []setup.Snippet
}

func (sc *scene) agents() agentsTab {
	path, err := setup.CommandPath(sc.Host)
	if err != nil {
		return agentsTab{Unfit: err}
	}
	snippets := setup.Snippets(path)
	return agentsTab{
		Connect: sc.command("connect", "Connect Command", "Run it in a terminal. It shows each change before making it.", "connect"),
		Prompt:  snippets[0], Snippets: snippets[1:],
	}
}

// command is a line to copy that runs Brimline.
func (sc *scene) command(id, title, hint string, args ...string) setup.Snippet {
	path, err := setup.CommandPath(sc.Host)
	if err != nil {
		path = setup.Name
	}
	return setup.Snippet{ID: id, Title: title, Hint: hint, Text: setup.ShellLine(append([]string{path}, args...)...)}
}
