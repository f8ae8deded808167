"""Visiting pages with Django's test client."""

import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def upload(content=b"print('go')", name="MyBot.py"):
    return SimpleUploadedFile(name, content)


def words(response):
    """What the page says, without its markup and on one line."""
    spaced = re.sub(r"</(p|h\d|dt|dd|td|th|li)>", " ", response.text)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())
