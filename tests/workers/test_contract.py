import io
from typing import Annotated

import orjson
import pytest

from workers.contract import (
    BuildOrder,
    Failure,
    Feature,
    GameRef,
    Limits,
    MatchOrder,
    Message,
    Program,
    SeatOrder,
    digest_of,
    features_needed,
    pack_order,
)
from workers.contract.parcels import pack_parcel, read_parcel

FIRST_PROTOCOL = {
    MatchOrder: "attempt lease_seconds game map_name map_text seed limits seats",
    BuildOrder: "attempt lease_seconds game source filename limits",
    SeatOrder: "name program environment read keep_writes",
    Program: "artifact language runtime command launch",
    GameRef: "slug bundle",
    Limits: "upload_mb unpacked_mb upload_files build_seconds build_memory_mb memory_mb processes scratch_mb "
    "turn_seconds max_turns output_kb log_kb learning_mb learning_files",
}


@pytest.mark.parametrize("kind", FIRST_PROTOCOL)
def test_every_field_that_the_first_workers_do_not_know_is_a_feature(kind):
    marked = {name for name, field in kind.model_fields.items() if any(isinstance(m, Feature) for m in field.metadata)}

    assert set(kind.model_fields) - marked == set(FIRST_PROTOCOL[kind].split())


def test_a_feature_at_any_depth_is_needed_and_sent_only_where_it_is_used():
    class Player(Message):
        name: str
        options: Annotated[dict[str, str], Feature("options")] = {}

    class Order(Message):
        limits: Limits = Limits()
        players: list[Player]

    plain = Order(players=[Player(name="a")])
    rich = Order(limits=Limits(match_seconds=5), players=[Player(name="a"), Player(name="b", options={"x": "y"})])

    assert features_needed(plain) == set()
    assert set(orjson.loads(pack_order(plain))["limits"]) == set(FIRST_PROTOCOL[Limits].split())
    assert features_needed(rich) == {"feature:options", "feature:match-time-limit"}
    assert orjson.loads(pack_order(rich))["players"] == [{"name": "a"}, {"name": "b", "options": {"x": "y"}}]
    assert Order.model_validate_json(pack_order(rich)) == rich


def test_a_parcel_gives_its_files_back():
    files = {digest_of(content): content for content in (b"", b"one\n", bytes(3_000_000))}

    _, found = read_parcel(Failure, io.BytesIO(pack_parcel(Failure(reason=""), files)))

    assert {digest: b"".join(file.chunks()) for digest, file in found.items()} == files


@pytest.mark.parametrize("sizes", ["", "[]\n", '{"%s": -1}\n', '{"%s": "x"}\n', '{"%s": 1000000000000000}\n'])
def test_a_malformed_parcel_is_refused(sizes):
    body = '{"reason": ""}\n' + sizes.replace("%s", digest_of(b""))

    with pytest.raises(ValueError, match=r"parcel|validation|whole"):
        read_parcel(Failure, io.BytesIO(body.encode()))
