"""The fairness auditor: `audit` measures, `fix` mends, `tables` reads and `report` writes."""
