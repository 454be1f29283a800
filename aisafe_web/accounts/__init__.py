"""Who may sign up, and what people and the operator can do to an account."""
