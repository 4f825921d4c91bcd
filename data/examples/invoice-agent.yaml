# A first draft, as it might come to a design review. The numbers are illustrative.
# To discuss: it is over budget, pays with no approval, and can pay twice.
version: 2
name: Invoice agent
description: Reads a supplier's invoice, matches it to the order, and pays it.
target: 93%
limits:
  silent_failure: 1%
  wrong_action: 1%
  duplicate_action: 0
currency: $
outcome_costs:
  escalated: 12
  silent_failure: 40
  wrong_action: 900
  duplicate_action: 600
runs_per_month: 4000
steps:
  - {kind: model, name: Sort the inbox, p: 0.99, cost: 0.01, seconds: 2, category: reasoning, source: illustrative}
  - {kind: model, name: Read the invoice, p: 188/200, cost: 0.04, seconds: 8, category: retrieval, source: illustrative}
  - {kind: model, name: Find the supplier, p: 0.98, cost: 0.01, seconds: 3, category: retrieval, source: illustrative}
  - {kind: code, name: Fetch the order, p: 0.995, seconds: 1, category: tool, source: illustrative}
  - {kind: model, name: Match the lines, p: 190/200, cost: 0.05, seconds: 10, category: reasoning, source: illustrative}
  - {kind: model, name: Add up the tax, p: 0.97, cost: 0.01, seconds: 3, category: reasoning, source: illustrative}
  - {kind: model, name: Choose the ledger code, p: 0.98, cost: 0.01, seconds: 3, category: reasoning, source: illustrative}
  - kind: gate
    name: Retry on time-out
    catch: 0
    retries: 2
    steps:
      - {kind: code, name: Pay the supplier, p: 0.99, irreversible: true, seconds: 2, category: tool, source: illustrative}
  - {kind: model, name: Write the remittance note, p: 0.995, cost: 0.01, seconds: 4, category: communication, source: illustrative}
