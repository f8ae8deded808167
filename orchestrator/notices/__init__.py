"""Finds what people should be told, and sends it by mail and to webhooks, on threads apart from the coordinator's."""
