# An agent that directs itself, where one slip makes the next likelier. The numbers are illustrative.
# To discuss: empty "Re-ground every", then set the drift to 0.
version: 2
name: Drifting agent, re-grounded
description: Plans a change to some code, then edits and runs it until it works.
target: 90%
currency: $
steps:
  - {kind: model, name: Plan the change, p: 0.99, cost: 0.05, category: reasoning, source: illustrative}
  - kind: loop
    name: Edit and run
    p: 0.95
    turns: 27
    derail_after: 3
    drift: 0.227
    reground_every: 9
    recover: 0.8
    source: illustrative
    reground_cost: 0.06
    cost: 0.02
    category: tool
  - {kind: model, name: Describe the change, p: 0.99, cost: 0.02, category: communication, source: illustrative}
