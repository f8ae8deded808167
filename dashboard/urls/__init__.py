"""The site's routes: the `urlpatterns` of every module in this folder, in order of name."""

from importlib import import_module
from pkgutil import iter_modules

from dashboard import converters as converters

urlpatterns = [
    pattern for module in iter_modules(__path__) for pattern in import_module(f"{__name__}.{module.name}").urlpatterns
]
