"""The API through Django's test client, as one person."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from orchestrator.access import viewer_of
from orchestrator.commands.tokens import create_token


def token_of(user):
    return create_token(viewer_of(user), "tests")


class Api:
    def __init__(self, user=None, token=None):
        token = token or (user and token_of(user))
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"} if token else {})

    def call(self, method, path, body=None):
        return getattr(self.client, method)(f"/api/v1{path}", body or {}, content_type="application/json")

    def get(self, path, /, **query):
        response = self.client.get(f"/api/v1{path}", query)
        assert response.status_code == 200, response.content
        return response.json() if response["Content-Type"].startswith("application/json") else response.content

    def do(self, method, path, **body):
        response = self.call(method, path, body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def refusal(self, method, path, **body):
        """The status and the message."""
        response = self.call(method, path, body)
        return response.status_code, response.json()["error"]["message"]

    def status(self, path, method="get", **body):
        return self.call(method, path, body).status_code

    def upload(self, path, content=b"print('go')", filename="MyBot.py", field="file", **form):
        return self.client.post(f"/api/v1{path}", {field: SimpleUploadedFile(filename, content), **form})

    def every(self, path, **query):
        page, items = {"cursor": "", "more": True}, []
        while page["more"]:
            page = self.get(path, **query, cursor=page["cursor"])
            items += page["items"]
        return items
