# A refund agent. The numbers are illustrative.
# To discuss: delete the approval. Success goes up, and wrong refunds go up fivefold.
version: 1
name: Refund agent
target: 95%
currency: $
steps:
  - kind: model
    name: Classify request
    p: 0.98
    systematic: 0.6666666666666666
    category: reasoning
    basis: assumed
    source: illustrative
    origin: systematic is a typical value
  - kind: gate
    name: Order belongs to customer
    catch: 0.9
    retries: 2
    same_verdict: 0.5
    basis: assumed
    source: illustrative
    origin: same_verdict is a typical value
    steps:
      - kind: model
        name: Find order
        p: 47/50
        systematic: 0.6666666666666666
        category: retrieval
        basis: assumed
        source: illustrative
        origin: systematic is a typical value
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
