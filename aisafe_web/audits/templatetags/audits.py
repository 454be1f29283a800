from django import template
from django.utils.safestring import SafeString, mark_safe

from processing.fairness.report.html import fragment
from processing.fairness.report.outlines import outline
from processing.tools import Report

register = template.Library()


@register.simple_tag
def fairness_report(report: Report) -> SafeString:
    """The same markup as the downloaded page's. `fragment` escapes every text."""
    return mark_safe(fragment(outline(report)))
