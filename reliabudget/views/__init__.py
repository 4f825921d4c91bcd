"""What people look at: charts, the flow diagram and the report."""
