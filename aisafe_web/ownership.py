"""The one check between a request and anybody's upload or job."""

import uuid
from typing import Any, TypeVar

from django.db.models import Model
from django.http import Http404

Owned = TypeVar("Owned", bound=Model)


def owned_or_404(model: type[Owned], user: Any, id: uuid.UUID | str) -> Owned:
    """Return the user's own row. Someone else's looks exactly like one that does not exist."""
    try:
        found = model._default_manager.filter(owner=user, pk=uuid.UUID(str(id))).first()
    except ValueError:
        found = None
    if found is None:
        raise Http404(f"You have no {model._meta.verbose_name} with that id.")
    return found
