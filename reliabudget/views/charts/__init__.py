"""Charts as Altair designs over named rows, and the flow diagram. `reliabudget.charts` is their public face."""
