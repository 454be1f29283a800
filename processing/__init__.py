"""AISafe's algorithms. Nothing here knows of Django, users or jobs."""
