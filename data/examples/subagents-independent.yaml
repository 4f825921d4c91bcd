# Three sub-agents whose work is merged unchecked. The numbers are illustrative.
# To discuss: running side by side saves time, but the chances still multiply.
version: 2
name: Sub-agents, independent
description: Splits a market study among three sub-agents, and merges what they find.
target: 85%
currency: $
steps:
  - {kind: model, name: Split the task, p: 0.99, cost: 0.05, seconds: 10, source: illustrative}
  - kind: parallel
    name: Sub-agents
    lanes:
      - name: Market
        steps:
          - {kind: model, name: Research market, p: 0.9, cost: 0.3, seconds: 60, source: illustrative}
      - name: Competitors
        steps:
          - {kind: model, name: Research competitors, p: 0.9, cost: 0.3, seconds: 60, source: illustrative}
      - name: Regulation
        steps:
          - {kind: model, name: Research regulation, p: 0.9, cost: 0.3, seconds: 60, source: illustrative}
  - {kind: model, name: Merge the findings, p: 0.99, cost: 0.1, seconds: 20, source: illustrative}
