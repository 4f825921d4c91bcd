# From a ticket to a pull request: several patches at once, and tests to choose one. The numbers are illustrative.
# To discuss: best of 40 does no better than best of 4. Make every try a fresh chance, and see what the textbook promises.
version: 2
name: Coding agent, best of 4
description: Turns a ticket into a pull request, which a person reviews.
target: 65%
limits: {silent_failure: 8%}
currency: $
steps:
  - {kind: model, name: Find the files to change, p: 90% to 97%, cost: 0.08, seconds: 40, category: retrieval, source: illustrative}
  - kind: gate
    name: Tests choose a patch
    catch: 41/50
    false_alarm: 0.02
    retries: 3
    at_once: true
    keep_last: true
    cost: 0.03
    seconds: 120
    source: illustrative
    steps:
      - {kind: model, name: Write a patch, p: 124/200, cost: 0.35, seconds: 90, category: reasoning, source: illustrative}
  - {kind: code, name: Open the pull request, p: 0.998, seconds: 3, category: tool, source: illustrative}
  - {kind: approval, name: Code review, catch: 50% to 80%, false_alarm: 0.03, cost: 15, seconds: 600, source: illustrative}
