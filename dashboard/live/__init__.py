"""Pages that keep themselves current.

    hub.py      one subscription a competition or bot; each view of it is rendered once, however many are watching
    sockets.py  one WebSocket: who may watch, and sending the newest state at the pace that it can take
    pages.py    turns a view marked `@live`, and the `{% live %}` regions of its template, into such a feed
    patches.py  a changed region as its difference from the last
    sharing.py  one query for a crowd that asks the same
    frames.py, consumers.py   a running match's frames, and the moves of a person in it

A page's socket is sent state, never a log of events, so missing a message or reconnecting loses nothing.
"""
