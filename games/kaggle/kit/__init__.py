"""Modules that need only the standard library, and are copied into sandboxes."""
