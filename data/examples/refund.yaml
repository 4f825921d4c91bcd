# A refund agent. The numbers are illustrative.
# To discuss: it meets its target only if every retry is a fresh chance.
# Then delete the approval. Success goes up, and wrong refunds go up fivefold.
version: 2
name: Refund agent
description: Finds a customer's order, and refunds it once a supervisor agrees.
target: 95%
currency: $
steps:
  - {kind: model, name: Classify request, p: 0.98, category: reasoning, source: illustrative}
  - kind: gate
    name: Order belongs to customer
    catch: 0.9
    source: illustrative
    retries: 2
    steps:
      - {kind: model, name: Find order, p: 47/50, category: retrieval, source: illustrative}
      - {kind: code, name: Fetch order, p: 0.995, category: tool, source: illustrative}
  - {kind: approval, name: Supervisor, catch: 0.8, false_alarm: 0.01, cost: 1.5, seconds: 90, source: illustrative}
  - {kind: code, name: Issue refund, p: 0.999, irreversible: true, idempotent: true, category: tool, source: illustrative}
