package review

import (
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/prompts"
)

type testsByName struct{ Bench }

func (testsByName) IsTestFile(path string) bool { return strings.Contains(path, "test") }

func leadsOf(before, after, test string) leads {
	reviewer := Reviewer{Blobs: store{"old": before, "new": after, "test": test}, Bench: testsByName{}}
	return reviewer.leads(job.Change{Files: []job.FileChange{edit("cart", "old", "new"), edit("cart_test", "", "test")}})
}

func TestANewCatchAllIsALead(t *testing.T) {
	for line, want := range map[string]bool{
		"except Exception:": true, "  except:": true, "except (KeyError, Exception) as e:": true, "} catch (e) {": true,
		"} catch {": true, "catch (\\Throwable $e)": true, "rescue => e": true, "if recover() != nil {": true,
		"except KeyError:": false, "except HTTPException:": false, "catch (IOException e)": false, "rescue KeyError": false,
	} {
		if got := len(leadsOf("", line, "").CatchAlls) > 0; got != want {
			t.Errorf("%q: %t", line, got)
		}
	}
	if got := leadsOf("except Exception:\n", "  except Exception:\n", "except Exception:\n"); len(got.CatchAlls) > 0 {
		t.Errorf("an old handler, or a test's, is a lead: %+v", got)
	}
}

func TestALiteralThatIsNewInCodeAndTestIsALead(t *testing.T) {
	got := leadsOf("f('code')\n", "f('code')\nif c == \"SPRING\" or n == 4711 or n == 0: g('code', 'other')\n",
		"check('SPRING', 4711, 0, 'code')\n")
	if !slices.Equal(got.Literals, []string{"SPRING", "4711"}) {
		t.Errorf("got %q", got.Literals)
	}
	set, err := prompts.Load("")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := set.Render("review-leads", got); !strings.Contains(text, "<literals>\nSPRING\n4711\n</literals>") {
		t.Errorf("the reviewer is told %q: %v", text, err)
	}
}
