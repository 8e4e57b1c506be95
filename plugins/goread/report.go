package goread

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/skillhost/skillhost/plugins/goread/internal/command"
	"github.com/skillhost/skillhost/sdk"
)

type runData struct {
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
	ExitCode   int    `json:"exitCode"`
	Truncated  bool   `json:"truncated"`
	NextOffset int64  `json:"nextOffset,omitempty"`
}

// report turns a command that has ended, or was stopped, into a result.
func report(in runArgs, env *command.Env, cmd command.Command, stopped error) (sdk.Result, error) {
	page, next := env.Out.Content()
	data := runData{Stdout: string(page), Stderr: env.Stderr(), ExitCode: env.Status, Truncated: next > 0, NextOffset: next}
	if !utf8.Valid(page) {
		data.Stdout = string([]rune(data.Stdout))
		env.Warn("bytes that are not UTF-8 are shown as U+FFFD; the file may be in another encoding, and cat -v shows them")
	}
	err := status(in, env, cmd)
	if stopped != nil && !errors.Is(stopped, command.ErrFull) {
		err = explainTimeout(stopped, commandTime, "start in a smaller directory, or leave some out")
	}
	var note string
	switch {
	case next > 0:
		note = fmt.Sprintf("[more follows: repeat the call with \"offset\": %d]", next)
	case len(page) == 0 && err == nil && in.Offset > 0:
		note = fmt.Sprintf("[nothing at offset %d: the output has %d bytes]", in.Offset, env.Out.Seen())
	case len(page) == 0 && err == nil && data.Stderr == "":
		note = "[no output]"
	}
	return sdk.Result{Text: joinLines(data.Stdout, command.Clip(data.Stderr, 1500), note), Data: data, Warnings: env.Warnings}, err
}

func status(in runArgs, env *command.Env, cmd command.Command) error {
	switch code := sdk.CodeOf(env.Failure); {
	case env.Status == 0:
		return nil
	case env.Failure == nil:
		return sdk.Errorf(sdk.Exit, "no match: grep selected no line (exit status %d)", env.Status)
	case code == sdk.NotFound:
		return sdk.Errorf(code, "%s: a path does not exist (exit status %d); %s", in.Command, env.Status, missingHint(env, cmd))
	case code == sdk.Denied:
		return sdk.Errorf(code, "%s: %w (exit status %d)", in.Command, env.Failure, env.Status)
	case errors.Is(env.Failure, syscall.EISDIR):
		return sdk.Errorf(sdk.Exit, "%s ended with exit status %d; for a directory, use ls or grep -r", in.Command, env.Status)
	}
	return sdk.Errorf(sdk.Exit, "%s ended with exit status %d", in.Command, env.Status)
}

func missingHint(env *command.Env, cmd command.Command) string {
	switch {
	case slices.ContainsFunc(cmd.Paths, isShellOperator):
		return "there is no shell, so | and > are taken as names of files"
	case slices.ContainsFunc(cmd.Paths, func(path string) bool { return strings.ContainsAny(path, "*?") }):
		return "there is no shell to expand *, so use find -name or grep -r --include"
	}
	return "a relative path starts at " + env.Dir
}

func isShellOperator(word string) bool {
	return slices.Contains([]string{"|", "||", "&&", ";", ">", ">>", "<", "2>&1", "2>/dev/null"}, word)
}

// joinLines starts each part that is not empty on a line of its own.
func joinLines(parts ...string) (text string) {
	for _, part := range parts {
		if part != "" && text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += part
	}
	return text
}
