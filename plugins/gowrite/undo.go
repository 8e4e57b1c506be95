package gowrite

import (
	"context"

	"github.com/skillhost/skillhost/sdk"
)

const undoDescription = "Take back a go-write call, by default the latest in this workspace; call it again to go further back. " +
	"It refuses if those files have changed since."

type undoArgs struct {
	ID string `json:"id,omitempty" jsonschema:"The id of the result to take back. Default: the latest that changed a file."`
}

func (s *skill) planUndo(ctx context.Context, _ *sdk.Call, in undoArgs) (sdk.Plan, error) {
	return sdk.Plan{Run: func(ctx context.Context) (sdk.Result, error) {
		undone, report, err := s.files.Undo(ctx, in.ID)
		if err != nil {
			return reported(report, ""), err
		}
		result := reported(report, "Undid call "+undone.ID+": "+undone.Summary+"\n")
		result.Data = struct {
			changed
			ID string `json:"id"`
		}{changed{report.Changes}, undone.ID}
		return result, nil
	}}, s.files.RehearseUndo(ctx, in.ID)
}
