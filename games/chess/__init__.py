"""Chess, for any engine that speaks UCI.

The referee runs in a sandbox on python-chess, which is GPL and so is never imported here. Openings and PGN files are
read with kit/board.py, the board of the house bots and the Python starter.
"""
