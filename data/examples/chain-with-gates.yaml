# The same fifty steps, checked every ten. The numbers are illustrative.
# It assumes, as textbooks do, that every retry is a fresh chance: that is what `defaults` of 0 say.
# To discuss: only a checker that never misses reaches 95.5%. Then let failures repeat as they typically do.
version: 2
name: 50 steps, a gate every 10
description: Textbook arithmetic, which takes every retry as a fresh chance.
target: 85%
defaults: {systematic: 0, same_verdict: 0}
currency: $
steps:
  - kind: gate
    name: Check the stage
    catch: 0.8
    source: illustrative
    retries: 1
    cost: 0.01
    repeat: 5
    steps:
      - {kind: model, name: Step, p: 0.99, cost: 0.01, repeat: 10, source: illustrative}
