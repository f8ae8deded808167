from django import template

from orchestrator.reads import installs

register = template.Library()
register.simple_tag(installs.package_offer)
