package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/suggest"
)

// plainBash replaces the one function of cobra's script that needs the bash-completion package,
// which macOS and most containers lack. Where the package is loaded, the script does not call it.
const plainBash = `
__headroom_init_completion() {
    local line=${COMP_LINE:0:COMP_POINT}
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    cword=$((${#words[@]} - 1))
    cur=${words[cword]} prev=${words[cword - 1]}
}
`

func newCompletionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion " + strings.Join(shells, "|"),
		Short: "Print a tab completion script for your shell",
		Example: examples(
			"bash: add this line to ~/.bashrc", "source <(headroom completion bash)",
			"zsh: add this line to ~/.zshrc, after compinit", "source <(headroom completion zsh)",
			"fish: run this once", "headroom completion fish > ~/.config/fish/completions/headroom.fish",
			"PowerShell: add this line to $PROFILE", "headroom completion powershell | Out-String | Invoke-Expression",
		),
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			root, out, shell := cmd.Root(), cmd.OutOrStdout(), strings.Join(args, " ")
			switch shell {
			case "bash":
				if err := root.GenBashCompletionV2(out, true); err != nil {
					return err
				}
				_, err := io.WriteString(out, plainBash)
				return err
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return usagef("completion needs one of these shells: %s%s", strings.Join(shells, ", "), suggest.Hint(shell, shells))
		},
	}
}

// prepareCompletion is commandFirst for a shell's request, whose last word is the one being typed.
func prepareCompletion(root *cobra.Command, args []string) []string {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { _, f.Usage = pflag.UnquoteUsage(f) }) // the shell shows it as it is
	}
	request, before, typed := args[:1], args[1:len(args)-1], args[len(args)-1:]
	if indexOfCommand(root, args[1:]) == len(before) {
		return slices.Concat(request, typed) // the command itself is being typed
	}
	if indexOfCommand(root, before) < 0 {
		return slices.Concat(request, []string{commandWithFlags(root, before)}, before, typed)
	}
	return slices.Concat(request, commandFirst(root, before), typed)
}

// commandWithFlags stands in for a command that is yet to be typed. It is the first that has all the flags so far.
func commandWithFlags(root *cobra.Command, args []string) string {
	for _, cmd := range root.Commands() {
		if !slices.ContainsFunc(args, func(arg string) bool {
			name, isFlag := strings.CutPrefix(arg, "--")
			name, _, _ = strings.Cut(name, "=")
			return isFlag && cmd.Flags().Lookup(name) == nil
		}) {
			return cmd.Name()
		}
	}
	return defaultCommand
}
