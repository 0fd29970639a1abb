package cli

import (
	"regexp"
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	const files, words, noSpace = ":0", ":4", ":6" // cobra's directives
	simulate(t, func(t *testing.T, s simulation) {
		for typed, want := range map[string]string{
			"rep":                                "replay report " + words,
			"--profile prod rep":                 "replay report " + words,
			"--format json --redact rep":         "replay report " + words,
			"--profile prod report --fo":         "--format " + words,
			"--applied quotas --fo":              "--format " + words,
			"--format mar":                       "markdown " + words,
			"--bucket service-rea":               "service-read " + words,
			"--tasks 5 --sp":                     "--spot " + words,
			"--mou":                              "--mouse " + words,
			"--region eu-west-3":                 "eu-west-3 " + words,
			"--region us-east-1,eu-west-3":       "us-east-1,eu-west-3 " + words,
			"--profile rep":                      words,
			"check --format ":                    "text json " + words,
			"report --format=m":                  "markdown " + words,
			"report --source cloud":              "cloudtrail cloudwatch " + words,
			"report --source lo":                 "logs: " + noSpace,
			"trend --bucket service-rea":         "service-read " + words,
			"quotas --quota fargate-s":           "fargate-spot= " + noSpace,
			"plan --calls ListTasks=5,StopT":     "ListTasks=5,StopTask= " + noSpace,
			"quotas --asc":                       words,
			"demo fle":                           "fleet " + words,
			"setup t":                            "template " + words,
			"completion p":                       "powershell " + words,
			"help qu":                            "quotas " + words,
			"--since 1h report ":                 files,
			"replay a.json ":                     files,
			"serve --record ":                    files,
			"--config ":                          files,
			"doctor ":                            words,
			"--source cloudtrail check --since ": words,
		} {
			out, noise := s.want(0, append([]string{"__completeNoDesc"}, strings.Split(typed, " ")...)...)
			if got := strings.Join(strings.Fields(out), " "); got != want || noise != "" {
				t.Errorf("%q completes to %q, want %q. %s", typed, got, want, noise)
			}
		}
		if out, _ := s.want(0, "__complete", ""); !regexp.MustCompile(`(?s)^watch\t.*\nhelp\t[^\n]*\n:4\n$`).MatchString(out) {
			t.Errorf("the commands are:\n%s", out)
		}
		if out, _ := s.want(0, "__complete", "report", "--"); strings.Contains(out, "`") {
			t.Errorf("the flags' descriptions have markup:\n%s", out)
		}
		if requests := s.Requests("*"); len(requests) > 0 {
			t.Errorf("completion called %s", requests[0].Operation)
		}
	})
}

func TestEveryShellsScriptAsksTheProgram(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		for shell, registers := range map[string]string{
			"bash": "complete -o default -F", "zsh": "compdef", "fish": "complete -c headroom", "powershell": "Register-ArgumentCompleter",
		} {
			if script, _ := s.want(0, "completion", shell); !strings.Contains(script, registers) || !strings.Contains(script, "__complete") {
				t.Errorf("%s gets:\n%s", shell, script)
			}
		}
	})
}
