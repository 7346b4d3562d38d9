package sentry

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxPageSize = 100

func (s *Server) listProjects(w http.ResponseWriter, r *http.Request) {
	servePage(w, r, s.projects, (*project).describe)
}

func (s *Server) listIssues(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	start, end, windowErr := window(parameters, s.now())
	terms, queryErr := parseQuery(parameters)
	order, sortErr := ordering(parameters.Get("sort"))
	projects, projectErr := s.chosenProjects(parameters["project"])
	if err := cmp.Or(windowErr, queryErr, sortErr, projectErr); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if slices.Contains(projects, nil) {
		forbid(w)
		return
	}
	if !s.knowsAll(parameters["environment"]) {
		notFound(w)
		return
	}
	var found []*record
	for _, issue := range s.issues {
		inWindow := !issue.LastSeen.Before(start) && issue.FirstSeen.Before(end)
		if inWindow && slices.Contains(projects, issue.project) && issue.isIn(parameters["environment"]) &&
			issue.matches(terms) {
			found = append(found, issue)
		}
	}
	slices.SortStableFunc(found, order)
	servePage(w, r, found, func(issue *record) object {
		described := s.describe(r, issue)
		described["lifetime"], described["filtered"] = issue.lifetime(), nil
		// The top-level counts and dates cover the window only.
		first := slices.MaxFunc([]time.Time{issue.FirstSeen, start}, time.Time.Compare)
		last := slices.MinFunc([]time.Time{issue.LastSeen, end}, time.Time.Compare)
		maps.Copy(described, issue.counts(issue.Events, first, last))
		if parameters.Get("groupStatsPeriod") == "14d" {
			described["stats"] = object{"14d": issue.stats(s.now(), 14, day)}
		} else {
			described["stats"] = object{"24h": issue.stats(s.now(), 24, time.Hour)}
		}
		return described
	})
}

// chosenProjects has a nil for an id that the organisation lacks. Like older
// servers, it takes no slug.
func (s *Server) chosenProjects(ids []string) ([]*project, error) {
	if len(ids) == 0 || slices.Contains(ids, "-1") {
		return s.projects, nil
	}
	chosen := make([]*project, len(ids))
	for i, id := range ids {
		if _, err := strconv.Atoi(id); err != nil {
			return nil, errors.New("invalid project parameter: values must be numbers")
		}
		if at := slices.IndexFunc(s.projects, func(p *project) bool { return p.id == id }); at >= 0 {
			chosen[i] = s.projects[at]
		}
	}
	return chosen, nil
}

func window(parameters url.Values, now time.Time) (start, end time.Time, err error) {
	if parameters.Has("statsPeriod") || !parameters.Has("start") && !parameters.Has("end") {
		period := cmp.Or(parameters.Get("statsPeriod"), "90d")
		unit := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day,
			'w': 7 * day}[period[len(period)-1]]
		count, err := strconv.Atoi(period[:len(period)-1])
		if err != nil || unit == 0 {
			return start, end, errors.New("invalid statsPeriod")
		}
		return now.Add(-time.Duration(count) * unit), now, nil
	}
	start, startErr := time.Parse(time.RFC3339, parameters.Get("start"))
	end, endErr := time.Parse(time.RFC3339, parameters.Get("end"))
	if startErr != nil || endErr != nil {
		return start, end, errors.New("start and end are both required, as ISO 8601 dates")
	}
	if !start.Before(end) {
		return start, end, errors.New("start must be before end")
	}
	return start, end, nil
}

func ordering(sort string) (func(a, b *record) int, error) {
	switch sort {
	case "", "date", "trends", "recommended", "inbox":
		return func(a, b *record) int { return b.LastSeen.Compare(a.LastSeen) }, nil
	case "new":
		return func(a, b *record) int { return b.FirstSeen.Compare(a.FirstSeen) }, nil
	case "freq":
		return func(a, b *record) int { return b.Events - a.Events }, nil
	case "user":
		return func(a, b *record) int { return b.Users - a.Users }, nil
	}
	return nil, fmt.Errorf("sort key %q is not supported", sort)
}

// servePage answers with the page that the request's cursor names. As in
// Sentry, the last page has a next link too.
func servePage[T any](w http.ResponseWriter, r *http.Request, all []T, describe func(T) object) {
	parameters := r.URL.Query()
	size, err := strconv.Atoi(cmp.Or(parameters.Get("limit"), strconv.Itoa(maxPageSize)))
	if err != nil || size < 1 || size > maxPageSize {
		refuse(w, http.StatusBadRequest, "invalid limit")
		return
	}
	var offset, backwards int
	if _, err := fmt.Sscanf(cmp.Or(parameters.Get("cursor"), "0:0:0"), "0:%d:%d", &offset, &backwards); err != nil ||
		offset < 0 {
		refuse(w, http.StatusBadRequest, "Invalid cursor parameter.")
		return
	}
	offset = min(offset, len(all))
	link := func(rel string, results bool, cursor string) string {
		parameters.Set("cursor", cursor)
		return fmt.Sprintf(`<%s%s?%s>; rel="%s"; results="%t"; cursor="%s"`, origin(r), r.URL.Path,
			parameters.Encode(), rel, results, cursor)
	}
	w.Header().Set("Link", strings.Join([]string{
		link("previous", offset > 0, fmt.Sprintf("0:%d:1", max(offset-size, 0))),
		link("next", offset+size < len(all), fmt.Sprintf("0:%d:0", offset+size)),
	}, ", "))
	page := []object{}
	for _, item := range all[offset:min(offset+size, len(all))] {
		page = append(page, describe(item))
	}
	answer(w, http.StatusOK, page)
}
