"""Which pretrained files exist, their licences, and how they are fetched."""
