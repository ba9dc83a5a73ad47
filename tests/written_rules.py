"""Applies rules to a data frame by their text alone, as someone would who was handed them."""

import re

import numpy as np


def _holds(condition, frame):
    if either := re.fullmatch(r"\((.*) OR (.*)\)", condition):
        return _holds(either[1], frame) | _holds(either[2], frame)
    if between := re.fullmatch(r"(\S+) < (\w+) ≤ (\S+)", condition):
        return (frame[between[2]] > float(between[1])) & (frame[between[2]] <= float(between[3]))
    name, sign, value = condition.split(" ", 2)
    column = frame[name]
    is_there = column.notna() & (column != "")
    if sign == "is":
        return {"missing": ~is_there, "not missing": is_there}[value]
    if sign in "=≠":
        return is_there & (column == value if sign == "=" else column != value)
    return {">": column > float(value), "≤": column <= float(value)}[sign]


def holds(rule, frame):
    """No comparison holds for a gap."""
    return np.all([_holds(condition, frame) for condition in rule.split(" AND ")], axis=0)


def votes_by(rules, classes, frame):
    votes, rows_of = np.zeros((len(frame), len(classes)), int), {}
    for rule in rules:
        if rule["rule"] not in rows_of:
            rows_of[rule["rule"]] = holds(rule["rule"], frame)
        votes[rows_of[rule["rule"]], list(classes).index(rule["class"])] += int(rule["weight"])
    return votes
