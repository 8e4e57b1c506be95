package gowrite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/skillhost/skillhost/plugins/gowrite/internal/textedit"
	"github.com/skillhost/skillhost/plugins/gowrite/internal/txn"
	"github.com/skillhost/skillhost/sdk"
)

const editDescription = "Replace text in a file, and show the diff. old must match exactly once, unless all is true. " +
	"Write line ends as \\n: the file keeps its own."

type editArgs struct {
	Path string `json:"path" jsonschema:"The file. A relative path starts at the workspace."`
	Old  string `json:"old" skill:"sensitive" jsonschema:"The exact text to replace, with its indentation."`
	New  string `json:"new" skill:"sensitive" jsonschema:"The text to put in its place, taken literally."`
	All  bool   `json:"all,omitempty" jsonschema:"Replace every match."`
}

func (s *skill) planEdit(ctx context.Context, call *sdk.Call, in editArgs) (sdk.Plan, error) {
	if err := checkFilePath(in.Path); err != nil {
		return sdk.Plan{}, err
	}
	var done textedit.Outcome
	var miss *textedit.NoMatchError
	return s.plan(ctx, call, job{
		summary: "edit " + in.Path, dir: call.Env.Workspace,
		work: func(tx *txn.Tx) (err error) {
			done, err = edit(tx, in)
			miss, _ = errors.AsType[*textedit.NoMatchError](err)
			return explainFailure(tx, in.Path, err)
		},
		result: func(c changed) (text string, data any) {
			if miss != nil {
				return miss.Nearest + "\n", struct {
					changed
					Nearest string `json:"nearest"`
				}{c, miss.Nearest}
			}
			if done.Diff != "" {
				text = fmt.Sprintf("Replaced %s:\n%s\n", matches(done.Count), done.Diff)
			}
			return text, struct {
				changed
				Replacements int    `json:"replacements"`
				Diff         string `json:"diff"`
			}{c, done.Count, done.Diff}
		},
	})
}

func matches(count int) string {
	if count == 1 {
		return "1 match"
	}
	return fmt.Sprintf("%d matches", count)
}

func edit(tx *txn.Tx, in editArgs) (done textedit.Outcome, err error) {
	e, err := tx.Lookup(in.Path, txn.Write|txn.Follow)
	if err != nil {
		return done, err
	}
	if tx.Pretending() {
		return done, replaceContent(tx, e, nil)
	}
	before, err := readAll(tx, e)
	if err != nil {
		return done, err
	}
	if done, err = (textedit.Edit{Old: in.Old, New: in.New, All: in.All}).Apply(before); err != nil {
		return textedit.Outcome{}, sdk.Errorf(sdk.InvalidArguments, "%q was not changed: %w", in.Path, err)
	}
	if bytes.Equal(before, done.Content) {
		tx.Warn("old and new are the same, so there was nothing to change")
	} else if err := replaceContent(tx, e, bytes.NewReader(done.Content)); err != nil {
		return textedit.Outcome{}, err
	}
	return done, nil
}

func readAll(tx *txn.Tx, e txn.Entry) ([]byte, error) {
	if e.Size > textedit.MaxBytes {
		return nil, fmt.Errorf("%q holds %d bytes, and %w", e.Typed, e.Size, textedit.ErrTooLarge)
	}
	file, err := tx.Open(e)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, textedit.MaxBytes+1))
}
