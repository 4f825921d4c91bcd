"""What is read off the model: outcomes, the budget, ranges, money, and the verdict in words."""
