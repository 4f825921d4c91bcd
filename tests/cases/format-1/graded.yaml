# A refund agent. The numbers are illustrative.
# To discuss: delete the approval. Success goes up, and wrong refunds go up fivefold.
version: 1
name: Refund agent
target: 95%
currency: $
steps:
  - {kind: model, name: Classify request, p: 0.98, category: reasoning, source: illustrative}
  - kind: gate
    name: Order belongs to customer
    catch: 0.9
    retries: 2
    source: illustrative
    steps:
      - kind: model
        name: Find order
        p: 0.8354704667978643 to 0.9597238317892081
        systematic: 0.563636363636364
        category: retrieval
        basis: measured
        source: illustrative
        origin: 'The table: right 91.7% (110 of 120 tries on 40 tasks, worth 56 separate); 56% of failures last'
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
