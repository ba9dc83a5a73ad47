"""From uploaded bytes to a `Table` whose columns have roles, for every kind of data. Start with `opening.py`.

`formats/` cuts a file into rows, `header.py` names the columns, and `column.py` and `label_choice.py` find their roles.
`sessions.py` sorts the rows of a log into sessions.
"""
