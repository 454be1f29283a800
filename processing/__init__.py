"""AISafe's algorithms. Nothing here knows of Django, users or jobs."""

import os

# torch's threads otherwise spin as they wait, which on a busy machine makes a job crawl. It is read
# once, when torch is loaded, and on a worker any tool may be the first to load it.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
