"""What people call their columns, spelled as `plain_name` gives it. Earlier names are trusted more."""

TEXT = (
    *("text", "texts", "review", "reviews", "review text", "review body", "sentence", "message", "document"),
    *("content", "body", "comment", "comments", "comment text", "tweet", "sms", "description", "headline"),
    *("abstract", "phrase", "article"),
)
TITLE = ("title", "review title", "headline", "review headline", "heading", "subject", "summary")
LABEL = ("label", "labels")
CLASS = ("class", "category", "sentiment", "target", "polarity", "topic", "intent", "emotion", "y")
OF_CORPORA = frozenset(TEXT + LABEL + CLASS)

OUTCOME = ("class", "target", "species", "variety", "diagnosis", "outcome", "survived", "churn")
ID = ("id", "index", "idx", "row", "row number", "rownames", "unnamed: 0", "no", "no.", "nr", "uuid", "guid")

INPUT = ("input", "inputs", "in")
OUTPUT = ("output", "outputs", "out")
EVENT = ("event", "action", "command", "request", "activity", "stimulus", "concept:name")
RESPONSE = ("response", "reply", "reaction", "result")
SESSION = (
    *("session", "session id", "sessionid", "trace", "trace id", "case", "case id", "case:concept:name"),
    *("run", "run id", "episode", "sequence id", "connection", "connection id", "conversation", "conversation id"),
    *("user", "user id", "client", "client id", "id"),
)
STEP = ("step", "seq", "position", "order", "tick", "cycle")
TIME = (
    *("timestamp", "time stamp", "time:timestamp", "datetime", "date time", "ts", "created at"),
    *("time", "event time", "time ms", "when", "t", "date"),
)
OF_TRACES = frozenset(INPUT + OUTPUT + EVENT + RESPONSE + ("session", "session id", "case id", "trace id"))

ACCEPTED = ("accepted", "accept", "accepts", "accepting")
STRING = ("string", "strings", "word", "words", "sequence", "sequences")
OF_LABELLED_STRINGS = frozenset(STRING + ACCEPTED)
