"""What leaves the notebook: the one-file report, and links that carry a design."""
