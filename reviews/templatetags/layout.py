"""Tags and filters that any page may use. They are built in: no page has to load them."""

import re
from datetime import datetime

from django import template
from django.template import Context
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.timesince import timesince

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(context: Context, name: str, label: str, *arguments: object, exact: bool = False) -> str:
    """Marked as current on its own page and those below it."""
    url = reverse(name, args=arguments)
    path = getattr(context.get("request"), "path", "")
    current = path == url if exact or url == reverse("inbox") else path.startswith(url)
    return format_html('<a href="{}"{}>{}</a>', url, mark_safe(' aria-current="page"') if current else "", label)


@register.filter
def when(moment: datetime | None) -> str:
    """'3 hours ago' for the last week, then the date. The exact time is its tooltip."""
    if not moment:
        return ""
    local, seconds = timezone.localtime(moment), (timezone.now() - moment).total_seconds()
    if 0 <= seconds < 7 * 24 * 3600:
        text = "just now" if seconds < 60 else f"{timesince(moment, depth=1)} ago"
    else:
        text = f"{local.day} {local:%b %Y}" + (f", {local:%H:%M}" if seconds < 0 else "")
    exact = f"{local:%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(), exact, text)


@register.filter
def words(name: object) -> str:
    return str(name or "").replace("_", " ")


@register.filter
def ticks(text: object) -> str:
    """Plain text, with what stands between backticks set as code."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(text)))
