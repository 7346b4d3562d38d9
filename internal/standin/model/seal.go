package model

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
)

// seal makes an encrypted_content that only a server with the same key takes
// back, and only unaltered. It hides nothing.
func (s *Server) seal(value any) string {
	data := marshal(value)
	return base64.StdEncoding.EncodeToString(append(s.sign(data), data...))
}

func (s *Server) unseal(blob string, into any) bool {
	data, err := base64.StdEncoding.Strict().DecodeString(blob)
	if err != nil || len(data) < sha256.Size {
		return false
	}
	signature, data := data[:sha256.Size], data[sha256.Size:]
	return hmac.Equal(signature, s.sign(data)) && json.Unmarshal(data, into) == nil
}

func (s *Server) sign(data []byte) []byte {
	mac := hmac.New(sha256.New, []byte(s.key))
	mac.Write(data)
	return mac.Sum(nil)
}
