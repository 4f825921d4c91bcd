# A refund agent. The numbers are illustrative.
# To discuss: delete the approval. Success goes up, and wrong refunds go up fivefold.
version: 1
name: Refund agent
target: 95%
currency: $
steps:
  - kind: model
    name: Classify request
    p: 0.9641747580346858
    category: reasoning
    basis: required
    source: illustrative
    origin: was 98%
  - kind: gate
    name: Order belongs to customer
    catch: 0.9
    retries: 2
    source: illustrative
    steps:
      - kind: model
        name: Find order
        p: 0.9641747580346858
        category: retrieval
        basis: required
        source: illustrative
        origin: was 47/50
      - {kind: code, name: Fetch order, p: 0.995, category: tool, source: illustrative}
  - kind: approval
    name: Supervisor
    catch: 0.8
    false_alarm: 0.01
    cost: 1.5
    seconds: 90
    source: illustrative
  - kind: code
    name: Issue refund
    p: 0.999
    irreversible: true
    idempotent: true
    category: tool
    source: illustrative
