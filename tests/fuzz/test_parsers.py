"""Whatever the bytes, a parser reads them or refuses them with a message.

For a long run: `FUZZ_EXAMPLES=50000 pytest --timeout 0 tests/fuzz`.
"""

import os
from collections import Counter
from random import Random

import pytest

from tests.fuzz.parsers import PARSERS, spoil

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 500))


@pytest.mark.parametrize("name", PARSERS)
def test_spoilt_input_is_read_or_refused_with_a_message(name):
    parser = PARSERS[name]
    random = Random(name)
    outcomes = Counter()
    crashes = {}
    messages = []
    for sample in parser.samples:
        parser.read(sample)

    for _ in range(EXAMPLES):
        content = spoil(random.choice(parser.samples), random)
        try:
            parser.read(content)
            outcomes["read"] += 1
        except parser.refusal as refusal:
            messages.append(str(refusal))
            outcomes["refused"] += 1
        except Exception as error:
            crashes.setdefault(repr(error)[:60], content[:600])

    assert crashes == {}
    # Each must be fit to store and to show.
    assert [message[:200] for message in messages if not 0 < len(message.encode()) < 20_000] == []
    assert outcomes.keys() == {"read", "refused"}
