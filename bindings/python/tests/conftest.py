"""Checks, in every test, that each member of a result is declared, and has its declared type."""

import functools
import typing

import numpy as np
import pytest

import liblogit
from liblogit import _members
from liblogit._result import Part, Result

SUMMARIES = {"coefficients": _members.ModelMembers, "path": _members.PathMembers}
PROPERTIES = {"formula", "family", "link", "iterations", "levels", "std_error"}
NAMES = {**vars(liblogit._result), **vars(_members), "Model": liblogit.Model}
KINDS = [kind for kind in Result.__subclasses__() if kind is not Part]
DECLARED = {kind: typing.get_type_hints(kind, NAMES) for kind in [*KINDS, *SUMMARIES.values()]}


def has_type(value, hint):
    if hint is typing.Any:
        return True
    if type(None) in typing.get_args(hint):
        return any(has_type(value, each) for each in typing.get_args(hint))
    if isinstance(value, np.ndarray):
        return typing.get_args(typing.get_args(hint)[1]) == (value.dtype.type,)
    return isinstance(value, typing.get_origin(hint) or hint)


def check_members(result):
    kind, members = type(result), dict(result)
    if kind is Part:
        kind = SUMMARIES[result._main]
        members = {**members, **result[result._main]}
        members = {name: value for name, value in members.items() if name not in PROPERTIES}
    for name, value in members.items():
        hint = DECLARED[kind].get("lambda_" if name == "lambda" else name)
        assert hint is not None, f"{kind.__name__} does not declare {name}"
        assert has_type(value, hint), f"{kind.__name__}.{name} is {type(value)}, not {hint}"


@pytest.fixture(autouse=True)
def declared_members(monkeypatch):
    made, adding = [], Result.adding

    def making(cls, handle, make=Result.from_handle.__func__):
        result = make(cls, handle)
        made.extend([result] if cls in KINDS else [])
        return result

    @functools.wraps(adding)
    def summarizing(result, *arguments, **keywords):
        made.extend([result] if type(result) is Part else [])
        return adding(result, *arguments, **keywords)

    monkeypatch.setattr(Result, "from_handle", classmethod(making))
    monkeypatch.setattr(Result, "adding", summarizing)
    yield
    for result in made:
        check_members(result)
