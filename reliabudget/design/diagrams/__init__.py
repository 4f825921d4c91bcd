"""Mermaid flowcharts as designs. docs/diagrams.md says how each shape is read."""
