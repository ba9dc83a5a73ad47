"""What people call their columns, spelled as `plain_name` gives it. Earlier names are trusted more."""

TEXT = (
    *("text", "texts", "review", "reviews", "review text", "review body", "sentence", "message", "document"),
    *("content", "body", "comment text", "tweet", "sms", "headline", "abstract", "phrase", "article"),
)
REMARK = ("comment", "comments", "description")  # a corpus's text, or a note beside measurements
TITLE = ("title", "review title", "headline", "review headline", "heading", "subject", "summary")

LABEL = ("label", "labels", "target", "y")  # hardly ever anything else
RIVAL = ("category", "rating", "stars")  # as often a feature, so never the label by its name alone
OUTCOME = (  # often the label, and sometimes a feature
    *("survived", "churn", "default", "outcome", "diagnosis", "species", "variety", "output", "sentiment"),
    *("polarity", "intent", "emotion", "topic", "class", *RIVAL),
)
AMOUNT = ("price", "cost", "charges", "sales", "revenue", "salary", "wage", "yield")  # as OUTCOME, for numbers
ID = ("id", "index", "idx", "row", "row number", "rownames", "unnamed: 0", "no", "no.", "nr", "uuid", "guid")

INPUT = ("input", "inputs", "in")
OUTPUT = ("output", "outputs", "out")
EVENT = ("event", "action", "command", "request", "activity", "stimulus", "concept:name")
RESPONSE = ("response", "reply", "reaction", "result")
SESSION = (
    *("session", "session id", "sessionid", "trace", "trace id", "case", "case id", "caseid", "case:concept:name"),
    *("run", "run id", "episode", "sequence id", "connection", "connection id", "conversation", "conversation id"),
)
ACTOR = ("user", "user id", "client", "client id", "id")  # the session, where nothing else could be
STEP = ("step", "seq", "position", "order", "tick", "cycle")
TIME = ("timestamp", "time stamp", "ts", "time", "event time", "time ms", "when", "t")  # if they hold numbers

ACCEPTED = ("accepted", "accept", "accepts", "accepting")
STRING = ("string", "strings", "word", "words", "sequence", "sequences")

# A row that holds these is a header. Names that are everyday words too are left out.
FAMILIAR = frozenset(
    TEXT + REMARK + LABEL + OUTCOME + INPUT + OUTPUT + EVENT + RESPONSE + SESSION + ACCEPTED + STRING
) - {"y", "in", "out", "run", "default"}
