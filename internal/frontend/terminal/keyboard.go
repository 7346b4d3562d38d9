package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const keyPoll = 100 * time.Millisecond

// Keyboard reads a terminal only while it asks, so it leaves no read behind to
// take the next question's answer.
type Keyboard struct {
	file *os.File
	fd   int
}

// NewKeyboard takes a terminal.
func NewKeyboard(file *os.File) *Keyboard { return &Keyboard{file, int(file.Fd())} }

// Ask prints prompt and returns the line that is typed after that. Whatever was
// typed before is thrown away: it was no answer to this question.
func (k *Keyboard) Ask(ctx context.Context, out io.Writer, prompt string) (string, error) {
	if err := k.discard(); err != nil {
		return "", err
	}
	_, _ = fmt.Fprint(out, prompt)
	var typed string
	for !strings.HasSuffix(typed, "\n") {
		more, err := k.read(keyPoll)
		if err = errors.Join(ctx.Err(), err); err != nil {
			_, _ = fmt.Fprintln(out)
			return "", err
		}
		typed += more
	}
	return strings.TrimSpace(typed), nil
}

// discard goes through raw mode, in which a line that is half typed can be read too.
func (k *Keyboard) discard() error {
	before, err := term.MakeRaw(k.fd)
	if err != nil {
		return err
	}
	for {
		if typed, err := k.read(0); typed == "" || err != nil {
			return errors.Join(err, term.Restore(k.fd, before))
		}
	}
}

// read returns nothing if nothing is typed within wait.
func (k *Keyboard) read(wait time.Duration) (string, error) {
	var ready unix.FdSet
	for {
		ready.Set(k.fd)
		timeout := unix.NsecToTimeval(wait.Nanoseconds())
		count, err := unix.Select(k.fd+1, &ready, nil, nil, &timeout)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if count <= 0 {
			return "", err
		}
		buffer := make([]byte, 4096)
		count, err = k.file.Read(buffer)
		return string(buffer[:count]), err
	}
}
