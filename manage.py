#!/usr/bin/env python
"""Django's usual entry point. RINGSIDE_DATA names the data folder."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ringside.settings")
    execute_from_command_line(sys.argv)
