#!/bin/sh
# referee.py starts java.
exec python3 referee.py
