"""The public classes print, compare and hash as any dataclass does."""

import copy
import pickle
from dataclasses import FrozenInstanceError, dataclass, replace
from pprint import pformat

import pytest

from agentc_runtime import Deny, ModelRequest, Return, TextPart, ThinkingPart, UserPromptPart


def test_equality_and_hashes_follow_the_compared_fields():
    one, same = UserPromptPart("Hi", input_json="1"), UserPromptPart("Hi", input_json="2")
    assert one == same != replace(one, content="Bye")
    assert len({one, same, copy.deepcopy(one), pickle.loads(pickle.dumps(one))}) == 1
    assert TextPart("Hi") != ThinkingPart("Hi")
    with pytest.raises(TypeError, match="unhashable"):
        hash(ModelRequest([]))
    with pytest.raises(FrozenInstanceError):
        one.content = "Bye"


def test_printing():
    request = ModelRequest([UserPromptPart("Hi", input_json="1")])
    assert repr(request) == "ModelRequest(parts=[UserPromptPart(content='Hi')])"
    assert len(pformat(ModelRequest(request.parts * 5)).splitlines()) == 5
    circle = Return([])
    circle.value.append(circle)
    assert repr(circle) == "Return(value=[...])"


def test_subclasses():
    class Plain(Deny):
        pass

    @dataclass(frozen=True)
    class Signed(Deny):
        by: str = ""

    assert repr(Plain("No.")).endswith("Plain(message='No.')")
    assert Plain("No.") == Plain("No.") != Deny("No.")
    assert Signed("No.", "Ada") != Signed("No.", "Bo")
