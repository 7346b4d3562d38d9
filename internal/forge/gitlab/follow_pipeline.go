package gitlab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
)

// headPipeline is zero unless the pipeline failed on the head itself, or on a
// trial merge of it: after a push GitLab may still name the one before.
func (f *Forge) headPipeline(ctx context.Context, request *api.MergeRequest) (forge.Pipeline, error) {
	head := request.HeadPipeline
	if head == nil || head.Status != string(api.Failed) {
		return forge.Pipeline{}, nil
	}
	if head.SHA != request.SHA {
		if !strings.HasSuffix(head.Ref, "/merge") {
			return forge.Pipeline{}, nil
		}
		merge, err := read(ctx, f, "read a pipeline's commit",
			func(o api.RequestOptionFunc) (*api.Commit, *api.Response, error) {
				return f.client.Commits.GetCommit(f.project.ID, head.SHA, nil, o)
			})
		if err != nil || !slices.Contains(merge.ParentIDs, request.SHA) {
			return forge.Pipeline{}, err
		}
	}
	return f.failedJobs(ctx, head.ID)
}

// Pipeline implements forge.Follower.
func (f *Forge) Pipeline(ctx context.Context, commit string) (forge.Pipeline, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	pipelines, err := list[api.PipelineInfo](ctx, f, "list pipelines", "pipelines",
		&api.ListProjectPipelinesOptions{ListOptions: api.ListOptions{PerPage: pageSize}, SHA: &commit})
	if err != nil || len(pipelines) == 0 {
		return forge.Pipeline{}, err
	}
	switch latest := pipelines[0]; api.BuildStateValue(latest.Status) {
	case api.Failed:
		return f.failedJobs(ctx, latest.ID)
	case api.Created, api.WaitingForResource, api.Preparing, api.Pending, api.Running:
		return forge.Pipeline{Running: true}, nil
	default:
		return forge.Pipeline{}, nil
	}
}

func (f *Forge) failedJobs(ctx context.Context, id int64) (pipeline forge.Pipeline, err error) {
	jobs, err := list[api.Job](ctx, f, "list a pipeline's jobs", fmt.Sprintf("pipelines/%d/jobs", id),
		&api.ListJobsOptions{
			ListOptions: api.ListOptions{PerPage: pageSize}, Scope: &[]api.BuildStateValue{api.Failed},
		})
	pipeline.NoJobFailed = len(jobs) == 0
	for _, failed := range jobs {
		if !failed.AllowFailure {
			pipeline.Failed = append(pipeline.Failed, forge.FailedJob{
				ID: strconv.FormatInt(failed.ID, 10), Name: failed.Name,
				Infrastructure: failed.FailureReason != "script_failure",
			})
		}
	}
	return pipeline, err
}

// Log implements forge.Follower.
func (f *Forge) Log(ctx context.Context, failed forge.FailedJob) (string, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	id, err := strconv.ParseInt(failed.ID, 10, 64)
	if err != nil {
		return "", err
	}
	log, err := read(ctx, f, "read a job's log", func(o api.RequestOptionFunc) (*[]byte, *api.Response, error) {
		trace, response, err := f.client.Jobs.GetTraceFile(f.project.ID, id, o)
		if err != nil {
			return nil, response, err
		}
		text, err := io.ReadAll(trace)
		return &text, response, err
	})
	if errors.Is(err, api.ErrNotFound) {
		return "The log has been erased.", nil
	}
	if err != nil {
		return "", err
	}
	return strings.ToValidUTF8(string((*log)[max(len(*log)-forge.LogLimit, 0):]), ""), nil
}
