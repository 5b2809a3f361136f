package alerts

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	texttemplate "text/template"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/template"
)

// What one expansion of a label or annotation may use.
const (
	// A step is a turn of a loop, a call of a function, or a series that a query returns.
	stepLimit = 250_000
	// textLimit is for the whole text, and for each value on the way to it.
	textLimit      = 64 << 10
	expansionLimit = 2 * time.Second
)

const (
	// A small template is never interrupted, so a pause of the process cannot change an alert's labels.
	uninterruptedSteps = 100
	// One call cannot be interrupted, so it is refused if at worst it could make so many bytes.
	callBytesLimit    = 16 << 20
	regexpWorkPerStep = 4000
)

// errRunaway is the same for every limit. As a label, it must not change between evaluations.
var errRunaway = fmt.Errorf("it needs over %d steps, %d KiB or %s", stepLimit, textLimit>>10, expansionLimit)

var (
	formatFlags = regexp.MustCompile(`%[^a-zA-Z%]+`)
	digits      = regexp.MustCompile(`\d+`)
)

// budget is what one run of a guarded template has used.
type budget struct {
	// interrupted tells whether the time is up, or the caller has left.
	interrupted  func() error
	steps        int
	printedBytes int
}

// functions returns those that guardTemplate calls, and stand-ins for those that can do too much in one call.
func (b *budget) functions() texttemplate.FuncMap {
	return texttemplate.FuncMap{
		stepFunction:   b.step,
		valueFunction:  b.checkValue,
		printFunction:  b.checkPrint,
		"printf":       boundedPrintf,
		"match":        b.match,
		"reReplaceAll": b.replaceAll,
	}
}

func (b *budget) spend(steps int) error {
	b.steps += steps
	if b.steps > stepLimit {
		return errRunaway
	}
	if b.steps > uninterruptedSteps && b.interrupted() != nil {
		return errRunaway
	}
	return nil
}

func (b *budget) step(steps int) (string, error) { return "", b.spend(steps) }

func (b *budget) checkValue(value any) (any, error) {
	switch value.(type) {
	case string, []byte, map[string]any:
		if sizeOf(value) > textLimit {
			return nil, errRunaway
		}
	}
	return value, b.spend(1)
}

func (b *budget) checkPrint(value any) (any, error) {
	printed, isString := value.(string)
	if !isString {
		printed = fmt.Sprint(value)
	}

	b.printedBytes += len(printed)
	if b.printedBytes > textLimit {
		return nil, errRunaway
	}
	return value, nil
}

// sizeOf counts bytes or items. Prometheus's `args` makes maps that can hold each other many times over.
func sizeOf(value any) int {
	if arguments, isArguments := value.(map[string]any); isArguments {
		size := 1
		for name, argument := range arguments {
			size += len(name) + sizeOf(argument)
		}
		return size
	}

	reflected := reflect.ValueOf(value)
	kind := reflected.Kind()
	if kind == reflect.String || kind == reflect.Slice || kind == reflect.Map {
		return reflected.Len()
	}
	return 1
}

func boundedPrintf(format string, arguments ...any) (string, error) {
	largest := 1
	for _, argument := range arguments {
		largest = max(largest, sizeOf(argument))
	}

	// Any verb may print the largest argument, and pad each of its items.
	atWorst := float64(strings.Count(format, "%")*largest) * widestVerb(format, arguments)
	if atWorst > callBytesLimit {
		return "", errRunaway
	}
	return fmt.Sprintf(format, arguments...), nil
}

// widestVerb returns the highest width or precision in a format, and at least 1.
func widestVerb(format string, arguments []any) float64 {
	flags := strings.Join(formatFlags.FindAllString(format, -1), "")
	if strings.Contains(flags, "*") {
		for _, argument := range arguments {
			if width := reflect.ValueOf(argument); width.CanInt() {
				flags += fmt.Sprint(" ", width.Int())
			}
		}
	}

	widest := 1.0
	for _, number := range digits.FindAllString(flags, -1) {
		width, _ := strconv.ParseFloat(number, 64) // Too many digits give infinity.
		widest = max(widest, width)
	}
	return widest
}

func (b *budget) match(pattern, text string) (bool, error) {
	compiled, err := b.compile(pattern, len(text))
	if err != nil {
		return false, err
	}
	return compiled.MatchString(text), nil
}

func (b *budget) replaceAll(pattern, replacement, text string) (string, error) {
	if (len(text)+1)*len(replacement) > callBytesLimit {
		return "", errRunaway
	}

	// The search for each match may read the rest of the text.
	compiled, err := b.compile(pattern, len(text)*len(text))
	if err != nil {
		return "", err
	}
	return compiled.ReplaceAllString(text, replacement), nil
}

// compile pays in advance for running a pattern over so many bytes.
func (b *budget) compile(pattern string, bytesRead int) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}

	if err := b.spend(1 + len(program.Inst)*(1+bytesRead)/regexpWorkPerStep); err != nil {
		return nil, err
	}
	return regexp.Compile(pattern)
}

// limitQueries returns a query function that draws on the budget.
func (b *budget) limitQueries(query template.QueryFunc) template.QueryFunc {
	return func(ctx context.Context, expression string, at time.Time) (promql.Vector, error) {
		if _, err := countTokens(expression); err != nil {
			return nil, err
		}

		vector, err := query(ctx, expression, at)
		if err != nil && b.interrupted() != nil {
			return nil, errRunaway
		}
		if err != nil {
			return nil, err
		}
		return vector, b.spend(len(vector))
	}
}
