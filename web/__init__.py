"""The static site: `python -m web` builds it. browser/ is the Python that runs only there, and page/ its HTML."""
