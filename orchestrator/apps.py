from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


class OrchestratorConfig(AppConfig):
    name = "orchestrator"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        connection_created.connect(_turn_off_jit)


def _turn_off_jit(connection: BaseDatabaseWrapper, **_: object) -> None:
    """PostgreSQL takes longer to compile a large ladder's queries than to run them."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
