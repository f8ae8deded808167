"""The lanes spell out paths, so these fail if a route moves."""

import pytest
from django.urls import reverse

from ringside.web import lanes


@pytest.mark.parametrize(
    ("name", "arguments", "lane", "limit"),
    [
        ("bot-new", [], lanes.ENTRIES, lanes.MAX_UPLOAD),
        ("bot", ["id"], lanes.ENTRIES, lanes.MAX_UPLOAD),
        ("bot-learning", ["id"], lanes.ENTRIES, lanes.MAX_UPLOAD),
        ("enter", ["cup"], lanes.ENTRIES, lanes.MAX_UPLOAD),
        ("enter-bot", ["cup", "id"], lanes.ENTRIES, lanes.MAX_FORM),
        ("withdraw-bot", ["cup", "id"], lanes.ENTRIES, lanes.MAX_FORM),
        ("bot-select", ["id", 1], lanes.ENTRIES, lanes.MAX_FORM),
        ("join", ["cup"], lanes.ENTRIES, lanes.MAX_FORM),
        ("competition-new", [], lanes.CHANGES, lanes.MAX_MAPS),
        ("manage-maps", ["cup"], lanes.CHANGES, lanes.MAX_MAPS),
        ("competition-import", [], lanes.IMPORTS, (lanes.MAX_IMPORT_MB + 1) * 2**20),
        ("manage-import", ["cup"], lanes.IMPORTS, (lanes.MAX_IMPORT_MB + 1) * 2**20),
    ],
)
def test_a_form_has_its_lane_and_room_for_its_files(name, arguments, lane, limit):
    path = reverse(name, args=arguments)

    assert (lanes.lane_for("POST", path), lanes.body_limit("POST", path)) == (lane, limit)
