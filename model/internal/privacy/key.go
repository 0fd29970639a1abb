package privacy

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
)

// Key makes masks that only the holder of its secret can work out. The nil Key has an empty secret, which anyone can use.
type Key struct {
	secret func() []byte
	once   sync.Once
	sealer cipher.AEAD

	mu     sync.Mutex
	sealed map[string]string // by name; a session makes many calls
}

// NewKey returns a Key that asks for its secret whenever it makes a mask, and not before.
func NewKey(secret func() []byte) *Key { return &Key{secret: secret, sealed: map[string]string{}} }

// sum keeps the uses of the secret apart.
func (k *Key) sum(use, text string) []byte {
	var secret []byte
	if k != nil {
		secret = k.secret()
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(use + "\x00" + text))
	return mac.Sum(nil)
}

const (
	personPrefix, sessionPrefix = "person-", "session-"
	// A keyed mask is longer than the plain hash of the first release, so that the two can be told apart.
	keyedDigits, plainDigits = 8, 6
)

// isMask reports whether s is a prefix and so many hex digits.
func isMask(s, prefix string, digits int) bool {
	return len(s) == len(prefix)+digits && strings.HasPrefix(s, prefix) && isHex(s[len(prefix):])
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

var plainMasks = regexp.MustCompile(`\b` + personPrefix + `[0-9a-f]{6}\b`)

// plainMask returns a name as the first release's recordings have it.
func plainMask(name string) string {
	if isMask(name, personPrefix, plainDigits) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return personPrefix + hex.EncodeToString(sum[:plainDigits/2])
}

// person keys the plain mask and not the name, so that a person has one mask whether named or read from an old recording.
// It leaves its own output alone, so a recording reads back to the same names.
func (k *Key) person(name string) string {
	if digits, _, sealed := cutSealed(name); sealed {
		return personPrefix + digits
	}
	if isMask(name, personPrefix, keyedDigits) {
		return name
	}
	return personPrefix + hex.EncodeToString(k.sum("person", plainMask(name))[:keyedDigits/2])
}

// label masks a name of another kind than a person's, such as "acct".
func (k *Key) label(kind, name string) string {
	if isMask(name, kind+"-", plainDigits) {
		return name
	}
	return kind + "-" + hex.EncodeToString(k.sum(kind, name)[:plainDigits/2])
}

func (k *Key) cipher() cipher.AEAD {
	build := func() cipher.AEAD {
		block, _ := aes.NewCipher(k.sum("seal", "")) // a sum has the length of a key
		sealer, _ := cipher.NewGCM(block)
		return sealer
	}
	if k == nil {
		return build()
	}
	k.once.Do(func() { k.sealer = build() })
	return k.sealer
}

// seal encrypts a name that may yet turn out to be a person's. The result is the same each time,
// and has the digits of that person's mask for a reader with another key.
func (k *Key) seal(name string) string {
	if k == nil {
		return k.encrypt(name)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	const mostRemembered = 4096
	if len(k.sealed) >= mostRemembered {
		clear(k.sealed)
	}
	return memo(k.sealed, name, k.encrypt)
}

func (k *Key) encrypt(name string) string {
	const lengthStep, longest = 16, 128 // padding hides the length; IAM allows half of the longest
	if len(name) > longest {
		return k.person(name)
	}
	sealer := k.cipher()
	nonce := k.sum("nonce", name)[:sealer.NonceSize()]
	padded := name + strings.Repeat("\x00", lengthStep-1-(len(name)-1)%lengthStep)
	box := sealer.Seal(nonce, nonce, []byte(padded), nil)
	return sessionPrefix + strings.TrimPrefix(k.person(name), personPrefix) + "." + base64.RawURLEncoding.EncodeToString(box)
}

// open returns the name that this key sealed. Any other text comes back as it is.
func (k *Key) open(text string) string {
	_, encoded, sealed := cutSealed(text)
	box, err := base64.RawURLEncoding.DecodeString(encoded)
	if !sealed || err != nil {
		return text
	}
	sealer := k.cipher()
	name, err := sealer.Open(nil, box[:sealer.NonceSize()], box[sealer.NonceSize():], nil)
	if err != nil {
		return text
	}
	return strings.TrimRight(string(name), "\x00")
}

func isSealed(text string) bool {
	_, _, sealed := cutSealed(text)
	return sealed
}

func cutSealed(text string) (digits, box string, sealed bool) {
	const head, shortestBox = len(sessionPrefix) + keyedDigits, 59
	if len(text) <= head+shortestBox || text[head] != '.' || !isMask(text[:head], sessionPrefix, keyedDigits) {
		return "", "", false
	}
	return text[len(sessionPrefix):head], text[head+1:], true
}
