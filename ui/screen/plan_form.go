package screen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/calllist"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/widget"
)

// planInput is one input of the plan's form.
type planInput struct {
	name, label, help string // name is the model's, and the flag's
	// into returns where in a job its value goes, whose type says what can be typed.
	into func(*model.Job) any
}

// formRows is the height of the form, whose inputs run down its columns.
const formRows = 5

var planInputs = []planInput{
	{"tasks", "Fargate tasks", "how many tasks RunTask starts", func(j *model.Job) any { return &j.Tasks }},
	{"per-call", "Tasks per call", "tasks in each RunTask, 1 to 10", func(j *model.Job) any { return &j.PerCall }},
	{"spot", "Capacity", "on-demand and Spot have a bucket each", func(j *model.Job) any { return &j.Spot }},
	{"pods", "EKS pods", "pods use the on-demand bucket too", func(j *model.Job) any { return &j.Pods }},
	{"calls", "API calls", "other calls, as DescribeTasks=500", func(j *model.Job) any { return &j.Calls }},

	{"services", "Services", "how many services scale out", func(j *model.Job) any { return &j.Services }},
	{"tasks-each", "Tasks each", "tasks that each service starts", func(j *model.Job) any { return &j.TasksEach }},
	{"max-percent", "Max percent", "a deployment's maximumPercent, as 200", func(j *model.Job) any { return &j.MaxPercent }},
	{"containers", "Containers", "per task; each creates a log stream", func(j *model.Job) any { return &j.Containers }},
	{"parameters", "Parameters", "SSM parameters that each task reads", func(j *model.Job) any { return &j.Parameters }},

	{"vcpu", "vCPUs each", "vCPUs of each task, as 0.25 or 2", func(j *model.Job) any { return &j.VCPU }},
	{"duration", "Run time", "how long a task runs, as 10m or 2h", func(j *model.Job) any { return &j.Duration }},
	{"vcpu-quota", "vCPU quota", "your quota, if it was not read", func(j *model.Job) any { return &j.VCPUQuota }},
	{"poll", "Poll every", "how often each task is polled, as 6s", func(j *model.Job) any { return &j.Poll }},
	{"traffic", "Traffic ×", "multiplies the present traffic, as 2", func(j *model.Job) any { return &j.Traffic }},
}

// takes returns the characters that can be typed in an input: none for a switch, and all for free text.
func (in planInput) takes() (characters string, all bool) {
	const digits = "0123456789"
	switch in.into(new(model.Job)).(type) {
	case *int:
		return digits, false
	case *float64:
		return digits + ".", false
	case *time.Duration:
		return digits + ".smh", false
	case *bool:
		return "", false
	}
	return "", true
}

func (in planInput) isSwitch() bool { return in.name == "spot" }

// planForm is the job that is being typed.
type planForm struct {
	fields   []widget.Field // by planInputs; a switch's is unused
	spot     bool
	selected int
	fresh    bool // the selected figure has not been edited, so typing replaces it
}

func newPlanForm() planForm {
	const figureLength, textLength = 9, 400
	form := planForm{fresh: true}
	for _, in := range planInputs {
		length := figureLength
		if _, all := in.takes(); all {
			length = textLength
		}
		form.fields = append(form.fields, widget.NewField(length, map[string]string{"tasks": "1000", "per-call": "10"}[in.name]))
	}
	return form
}

func (f *planForm) typing() bool {
	_, all := planInputs[f.selected].takes()
	return all
}

func (f *planForm) move(to int) { f.selected, f.fresh = (to+len(planInputs))%len(planInputs), true }

// handle reports whether it used the message.
func (f *planForm) handle(msg tea.Msg) bool {
	press, isKey := msg.(tea.KeyPressMsg)
	in := planInputs[f.selected]
	characters, all := in.takes()
	typed := press.Text != "" && (all || strings.Contains(characters, press.Text))
	switch pick, isClick := msg.(widget.Pick); {
	case isClick:
		f.move(int(pick))
		f.spot = f.spot != planInputs[f.selected].isSwitch()
	case typed || !isKey:
		if f.fresh && !all {
			f.fields[f.selected].Clear()
		}
		f.edit(msg)
	case key.Matches(press, keys.Open, keys.NextBoard):
		f.move(f.selected + 1)
	case key.Matches(press, keys.PreviousBoard):
		f.move(f.selected - 1)
	case key.Matches(press, keys.Up, keys.Down):
		f.move(f.selected + keys.Motion(press))
	case key.Matches(press, keys.SecondBack) && !all:
		f.move(f.selected - formRows)
	case key.Matches(press, keys.SecondOn) && (!all || f.fields[f.selected].Value() == ""):
		f.move(f.selected + formRows)
	case in.isSwitch():
		f.spot = f.spot != key.Matches(press, keys.Pause)
		return key.Matches(press, keys.Pause)
	case press.Text != "":
		return false // other letters keep their meaning while a figure is selected
	default:
		f.edit(msg)
	}
	return true
}

func (f *planForm) edit(msg tea.Msg) {
	f.fields[f.selected].Edit(msg)
	f.fresh = false
}

// contents is a text that changes whenever the job does.
func (f *planForm) contents() string {
	values := []string{strconv.FormatBool(f.spot)}
	for i := range f.fields {
		values = append(values, f.fields[i].Value())
	}
	return strings.Join(values, "\n")
}

func (f *planForm) job(board *model.Board) (job model.Job, err error) {
	for i, in := range planInputs {
		typed := strings.TrimSpace(f.fields[i].Value())
		if typed == "" || in.isSwitch() {
			continue
		}
		want := "a number"
		switch into := in.into(&job).(type) {
		case *int:
			*into, err = strconv.Atoi(typed)
			want = "a whole number"
		case *float64:
			*into, err = strconv.ParseFloat(typed, 64)
		case *time.Duration:
			*into, err = time.ParseDuration(typed)
			want = "a time, such as 6s, 10m or 2h"
		case *map[string]int:
			if *into, err = calllist.Parse(typed, board); err != nil {
				return job, fmt.Errorf("%s: %w", in.label, err)
			}
		}
		if err != nil {
			return job, fmt.Errorf("%s: %q is not %s", in.label, typed, want)
		}
	}
	job.Spot = f.spot
	return job, nil
}

// labelOf returns the form's label for a field of a job, in quotes.
func labelOf(name string) string {
	return strconv.Quote(planInputs[slices.IndexFunc(planInputs, func(in planInput) bool { return in.name == name })].label)
}

// draw shows the three columns, or on a narrow screen the one that is selected, beside the first if that fits.
func (f *planForm) draw(width int) []draw.Line {
	const firstWidth, otherWidth, widest = 37, 21, 40
	columns := []int{0, 1, 2}
	switch selected := f.selected / formRows; {
	case width < firstWidth+otherWidth-1:
		columns = []int{selected}
	case width < firstWidth+2*otherWidth-1:
		columns = []int{0, max(1, selected)}
	}
	each := min(max(otherWidth-1, (width-firstWidth)/len(columns)), widest)
	rows := make([]draw.Line, formRows)
	for y := range rows {
		rows[y] = f.input(columns[0]*formRows+y, 16, min(width-each*(len(columns)-1), 2*widest))
		for _, x := range columns[1:] {
			rows[y] = draw.Concat(rows[y], f.input(x*formRows+y, 13, each))
		}
	}
	return rows
}

func (f *planForm) input(i, labelWidth, width int) draw.Line {
	var value draw.Line
	switch {
	case planInputs[i].isSwitch():
		value = draw.Joined("  ", choice("on-demand", !f.spot), choice("Spot", f.spot))
	case i == f.selected:
		value = f.fields[i].Line(width - labelWidth - 1)
	case f.fields[i].Value() == "":
		value = draw.Text(draw.Faint, "-")
	default:
		value = plain(model.ShowPeople.Text(f.fields[i].Value()))
	}
	return widget.Row(draw.Concat(muted(" "+planInputs[i].label).Fit(labelWidth), value), i, f.selected, width)
}

func choice(name string, chosen bool) draw.Line {
	if chosen {
		return draw.Text(draw.Accent, "● ").Add(draw.Plain, name)
	}
	return muted("○ " + name)
}
