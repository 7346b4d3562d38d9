package sandbox

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Programs such as the JVM ask the C library for the user's home, and ignore
// HOME. With mounts a box has its own /etc/passwd. Without them the daemon plays
// the name service cache, nscd, which the GNU C library asks before it reads that file.

const (
	passwdFile = "/etc/passwd"
	nscdSocket = "/var/run/nscd/socket"

	nscdVersion  = 2
	nscdByName   = 0
	nscdByNumber = 1
	nscdKeyLimit = 1024
	nscdPatience = 10 * time.Second
)

// The fields of a line in /etc/passwd.
const (
	userName = iota
	userPassword
	userID
	userGroup
	userComment
	userHome
	userShell
	userFields
)

// users returns the host's users, with home as that of the box's own.
func users(home string) [][]string {
	id := strconv.Itoa(nobody)
	var all [][]string
	text, _ := os.ReadFile(passwdFile)
	for line := range strings.SplitSeq(string(text), "\n") {
		user := strings.Split(line, ":")
		if len(user) == userFields && user[userName] != nobodyName && user[userID] != id {
			all = append(all, user)
		}
	}
	return append(all, []string{nobodyName, "x", id, id, nobodyName, home, "/bin/sh"})
}

// connectToUsers stands in for a connect to nscd.
func (j *jail) connectToUsers(c *caller, flags int) error {
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	go answerForUser(ours, j.home)
	return c.replace(c.number(0), theirs, flags)
}

// answerForUser hangs up on any other question, which the library then answers by itself.
func answerForUser(conn net.Conn, home string) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(nscdPatience))
	var question struct{ Version, Kind, KeyLength uint32 }
	if binary.Read(conn, binary.NativeEndian, &question) != nil || question.KeyLength > nscdKeyLimit {
		return
	}
	key := make([]byte, question.KeyLength)
	field, known := map[uint32]int{nscdByName: userName, nscdByNumber: userID}[question.Kind]
	if _, err := io.ReadFull(conn, key); err != nil || !known || question.Version != nscdVersion {
		return
	}
	all := users(home)
	found := slices.IndexFunc(all, func(user []string) bool { return user[field]+"\x00" == string(key) })
	// After the version and "found" come the ids, and the lengths of the other fields.
	header := [2 + userFields]uint32{nscdVersion}
	var texts bytes.Buffer
	if found >= 0 {
		header[1] = 1
		for field, value := range all[found] {
			number, _ := strconv.ParseUint(value, 10, 32)
			if field != userID && field != userGroup {
				texts.WriteString(value + "\x00")
				number = uint64(len(value) + 1)
			}
			header[2+field] = uint32(number)
		}
	}
	reply, _ := binary.Append(nil, binary.NativeEndian, header)
	_, _ = conn.Write(append(reply, texts.Bytes()...))
}
