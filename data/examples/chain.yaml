# Fifty good steps and no checks. The numbers are illustrative.
# To discuss: 99% sounds safe. Compare this with chain-with-gates.
version: 2
name: 50 steps, no gates
target: 85%
currency: $
steps:
  - {kind: model, name: Step, p: 0.99, cost: 0.01, repeat: 50, source: illustrative}
