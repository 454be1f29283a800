"""Shows the fairness tools' reports on their result pages."""
