"""The JSON API under /api/v1/, on the same reads and commands as the pages.

    root.py      puts the routers together, and serves the schema and its page
    callers.py   who is calling, and how often they may
    errors.py    the one shape of every refusal
    shapes.py    what several routers share, paging included
    socket.py    the live view of a competition, as JSON

Every other module is a router. Answers are declared field by field, so that no database id leaves by accident and a
change to a read cannot change the API.
"""
