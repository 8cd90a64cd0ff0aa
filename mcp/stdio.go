package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

const maxLine = 1 << 20

// Serve answers one line at a time, in order, until the input ends.
func (s *Server) Serve(in io.Reader, out io.Writer) error {
	lines := bufio.NewReaderSize(in, maxLine+len("\r\n"))
	replies := json.NewEncoder(out)
	replies.SetEscapeHTML(false)
	for {
		line, err := lines.ReadSlice('\n')
		tooLong := len(bytes.TrimRight(line, "\r\n")) > maxLine
		for errors.Is(err, bufio.ErrBufferFull) {
			tooLong = true
			_, err = lines.ReadSlice('\n')
		}
		var reply any
		if tooLong {
			reply = s.unreadable(protocol.INVALID_REQUEST, "The message is over 1 MiB.")
		} else if len(bytes.TrimSpace(line)) > 0 {
			reply = s.replyTo(bytes.TrimSpace(line))
		}
		if reply != nil {
			if err := replies.Encode(reply); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// replyTo gives a response, a batch of them, or nil when none is due. Only 2025-03-26 has batches.
func (s *Server) replyTo(line []byte) any {
	if !json.Valid(line) {
		return s.unreadable(protocol.PARSE_ERROR, "The line is not JSON.")
	}
	var batch []json.RawMessage
	if s.negotiated != protocol.ProtocolVersion20250326 || json.Unmarshal(line, &batch) != nil || len(batch) == 0 {
		reply := s.handle(line, false)
		if reply != nil {
			return reply
		}
		return nil
	}
	var replies []*response
	for _, message := range batch {
		reply := s.handle(message, true)
		if reply != nil {
			replies = append(replies, reply)
		}
	}
	if replies == nil {
		return nil
	}
	return replies
}
