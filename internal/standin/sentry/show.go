package sentry

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (s *Server) showOrganization(w http.ResponseWriter, r *http.Request) {
	answer(w, http.StatusOK, object{"id": OrgID, "slug": s.org, "name": s.org,
		"links": object{"organizationUrl": origin(r), "regionUrl": ""}})
}

func (s *Server) showIssue(w http.ResponseWriter, r *http.Request) {
	issue := s.byID[r.PathValue("id")]
	if issue == nil {
		notFound(w)
		return
	}
	described := s.describe(r, issue)
	described["userReportCount"] = len(issue.Feedback)
	for past := issue; past != nil; past = past.earlier {
		described["firstRelease"] = past.event["release"]
	}
	answer(w, http.StatusOK, described)
}

func (s *Server) showShortID(w http.ResponseWriter, r *http.Request) {
	for _, issue := range s.issues {
		if strings.EqualFold(issue.ShortID, r.PathValue("id")) {
			answer(w, http.StatusOK, object{"organizationSlug": s.org, "projectSlug": issue.project.slug,
				"groupId": issue.ID, "shortId": issue.ShortID, "group": s.describe(r, issue)})
			return
		}
	}
	notFound(w)
}

func (s *Server) knowsAll(environments []string) bool {
	return !slices.ContainsFunc(environments, func(name string) bool { return !s.environments[name] })
}

func (r *record) isIn(environments []string) bool {
	return len(environments) == 0 || slices.Contains(environments, r.Environment)
}

// describe gives an issue with the counts of its whole life.
func (s *Server) describe(r *http.Request, issue *record) object {
	described := object{
		"id": issue.ID, "shortId": issue.ShortID, "title": issue.Title, "culprit": nil, "level": issue.Level,
		"permalink": origin(r) + "/organizations/" + s.org + "/issues/" + issue.ID + "/",
		"status":    "unresolved", "substatus": "ongoing", "issueCategory": issue.Category,
		"project": issue.project.describe(), "platform": issue.event["platform"], "assignedTo": nil,
	}
	if issue.Assignee != "" {
		described["assignedTo"] = object{"type": "user", "id": "7", "name": issue.Assignee}
	}
	if issue.Culprit != "" {
		described["culprit"] = issue.Culprit
	}
	switch {
	case issue.resolved:
		described["status"], described["substatus"] = "resolved", nil
	case issue.Rising:
		described["substatus"] = "escalating"
	case s.now().Sub(issue.FirstSeen) < 7*day:
		described["substatus"] = "new"
	}
	maps.Copy(described, issue.lifetime())
	return described
}

func (p *project) describe() object { return object{"id": p.id, "slug": p.slug, "name": p.slug} }

func (r *record) lifetime() object {
	earlierDays := int(r.LastSeen.Sub(r.FirstSeen) / day)
	return r.counts(r.Events+r.Usual*earlierDays, r.FirstSeen, r.LastSeen)
}

func (r *record) counts(events int, first, last time.Time) object {
	return object{"count": strconv.Itoa(events), "userCount": r.Users, "firstSeen": first, "lastSeen": last}
}

// stats gives buckets of one width that end now, oldest first.
func (r *record) stats(now time.Time, buckets int, width time.Duration) [][2]int64 {
	stats := make([][2]int64, buckets)
	for i := range stats {
		start := now.Truncate(width).Add(-time.Duration(buckets-1-i) * width)
		stats[i][0] = start.Unix()
		switch end := start.Add(width); {
		case start.After(r.LastSeen) || !end.After(r.FirstSeen):
		case end.After(r.LastSeen):
			stats[i][1] = int64(r.Events)
		default:
			stats[i][1] = int64(r.Usual) / int64(day/width)
		}
	}
	return stats
}
