"""What the pages about a stage's results are made of.

tables.py     a table that is described once, and drawn as HTML or written as CSV
links.py      where each name and number leads
columns.py    the columns that many tables share
pictures.py   bars and trend lines
standings.py  the standings, in short and in full
grids.py      the red-and-blue tables
solo.py       a solo stage's tables
gradebooks.py marks as CSV
paging.py     which bots a long table shows
pages.py      answers with a page, or with one of its tables as CSV
"""
