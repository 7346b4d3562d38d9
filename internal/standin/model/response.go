package model

import (
	"fmt"
	"io"
	"maps"
	"net/http"

	"autofixd/internal/job"
)

func (s *Server) response(id string, request Request, reply Reply) (object, job.Money) {
	response := object{"model": request.listing.id, "created_at": 0}
	var output []object
	if request.Compaction {
		state := replay{Conversation: request.Conversation, Answered: request.answered}
		output = []object{{"type": "compaction", "id": "cmp_" + id, "encrypted_content": s.seal(state)}}
		maps.Copy(response, object{"id": "cmp_" + id, "object": "response.compaction"})
	} else {
		output = s.items(id, reply)
		maps.Copy(response, object{
			"id": id, "object": "response", "status": "completed", "error": nil, "incomplete_details": nil,
		})
	}
	switch {
	case reply.failed != "":
		response["status"], response["error"] = "failed", object{"code": "server_error", "message": reply.failed}
	case reply.incomplete != "":
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": reply.incomplete}
	}
	usage, cost := bill(request, reply, output)
	response["output"], response["usage"] = output, usage
	return response, cost
}

// items always start with reasoning, as Grok's do.
func (s *Server) items(id string, reply Reply) []object {
	summary := []object{}
	if reply.reasoning != "" {
		summary = append(summary, object{"type": "summary_text", "text": reply.reasoning})
	}
	items := []object{
		{
			"type": "reasoning", "id": "rs_" + id, "status": "completed", "summary": summary,
			"encrypted_content": s.seal(id),
		},
	}
	if reply.text != "" {
		items = append(items, object{"type": "message", "id": "msg_" + id, "status": "completed", "role": "assistant",
			"content": []object{
				{"type": "output_text", "text": reply.text, "annotations": []object{}, "logprobs": []object{}},
			}})
	}
	for i, call := range reply.calls {
		item := object{
			"id": fmt.Sprintf("fc_%s_%d", id, i), "call_id": fmt.Sprintf("call-%s-%d", id, i), "status": "completed",
		}
		maps.Copy(item, call)
		items = append(items, item)
	}
	return items
}

// stream numbers and frames events.
type stream struct {
	w        http.ResponseWriter
	sequence int
}

func (s *stream) send(kind string, event object) {
	event["type"], event["sequence_number"] = kind, s.sequence
	s.sequence++
	_, _ = fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", kind, marshal(event))
}

// writeStream sends no [DONE], since the real server does not.
func writeStream(w http.ResponseWriter, response object, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, ": keepalive\n\n")
	events := &stream{w: w}
	begun := maps.Clone(response)
	maps.Copy(begun, object{
		"status": "in_progress", "output": []object{}, "usage": nil, "error": nil, "incomplete_details": nil,
	})
	events.send("response.created", object{"response": begun})
	events.send("response.in_progress", object{"response": begun})
	_ = http.NewResponseController(w).Flush()
	if reply.hang {
		return
	}
	for index, item := range response["output"].([]object) {
		events.sendItem(index, item, reply)
	}
	switch {
	case reply.errorEvent != "":
		events.send("error", object{"code": nil, "message": reply.errorEvent, "param": nil})
	case !reply.cut:
		events.send("response."+response["status"].(string), object{"response": response})
	}
}

func (s *stream) sendItem(index int, item object, reply Reply) {
	about := func(field string, value any) object {
		event := object{"output_index": index, "item_id": item["id"], field: value}
		switch item["type"] {
		case "reasoning":
			event["summary_index"] = 0
		case "message":
			event["content_index"], event["logprobs"] = 0, []object{}
		}
		return event
	}
	text := func(partEvent, textEvent, partType, text string) {
		s.send(partEvent+".added", about("part", object{"type": partType, "text": "", "annotations": []object{}}))
		s.send(textEvent+".delta", about("delta", text))
		s.send(textEvent+".done", about("text", text))
		s.send(partEvent+".done", about("part", object{"type": partType, "text": text, "annotations": []object{}}))
	}
	s.send("response.output_item.added", about("item", unfilled(item)))
	switch item["type"] {
	case "reasoning":
		text("response.reasoning_summary_part", "response.reasoning_summary_text", "summary_text", reply.reasoning)
	case "message":
		text("response.content_part", "response.output_text", "output_text", reply.text)
	case "function_call":
		s.send("response.function_call_arguments.delta", about("delta", item["arguments"]))
		s.send("response.function_call_arguments.done", about("arguments", item["arguments"]))
	}
	s.send("response.output_item.done", about("item", item))
}

// unfilled is an item as it is announced: with every field, and nothing said yet.
func unfilled(item object) object {
	begun := maps.Clone(item)
	for field, empty := range (object{
		"status": "in_progress", "summary": []object{}, "content": []object{}, "arguments": "",
		"encrypted_content": nil,
	}) {
		if _, has := begun[field]; has {
			begun[field] = empty
		}
	}
	return begun
}
