# A router, a specialist for each kind of request, and a person for the rest. The numbers are illustrative.
# To discuss: passing a complaint on is the right answer, and a success. Giving up on a question is not.
# Which options earn their price?
version: 2
name: Support agent with hand-offs
description: Answers customers' questions, changes their orders, and passes complaints to a specialist.
target: 92%
limits:
  silent_failure: 3%
  wrong_action: 0.5%
currency: $
runs_per_month: 20000
escalation_seconds: 420
outcome_costs:
  escalated: 6
  silent_failure: 15
  wrong_action: 120
steps:
  - {kind: model, name: Route the request, p: 291/300, cost: 0.002, seconds: 1, category: reasoning, source: illustrative}
  - kind: branch
    name: What is asked
    source: illustrative
    paths:
      - name: A question
        share: 60%
        steps:
          - kind: gate
            name: Answer cites a help page
            catch: 40% to 70%
            false_alarm: 0.04
            by: model
            cost: 0.004
            seconds: 2
            source: illustrative
            steps:
              - {kind: model, name: Search the help pages, p: 90% to 97%, cost: 0.005, seconds: 2, category: retrieval, source: illustrative}
              - {kind: model, name: Write the answer, p: 194/200, cost: 0.015, seconds: 4, category: communication, source: illustrative}
            fallback:
              - {kind: handoff, name: To the help desk}
      - name: A change to an order
        share: 28%
        steps:
          - {kind: code, name: Fetch the order, p: 0.995, seconds: 1, category: tool, source: illustrative}
          - {kind: model, name: Apply the policy, p: 88% to 96%, cost: 0.02, seconds: 5, category: reasoning, source: illustrative}
          - {kind: code, name: Change the order, p: 0.998, irreversible: true, idempotent: true, seconds: 1, category: tool, source: illustrative}
      - name: A complaint
        share: 12%
        steps:
          - {kind: human, name: Pass on to a specialist, p: 0.99, cost: 6, seconds: 420, source: illustrative}
options:
  - name: Larger model
    group: Model
    source: illustrative
    changes:
      - {category: reasoning, scale: {failures: 0.5, cost: 5}}
      - {category: communication, scale: {failures: 0.6, cost: 5}}
  - name: Fine-tuned router
    group: Model
    monthly_cost: 900
    source: illustrative
    changes:
      - {blocks: Route the request, scale: {failures: 0.4}}
  - name: Better search
    monthly_cost: 1200
    source: illustrative
    changes:
      - {blocks: Search the help pages, scale: {failures: 0.5, cost: 2}}
  - name: Policy checked in code
    monthly_cost: 1500
    source: illustrative
    changes:
      - blocks: Apply the policy
        wrap: {kind: gate, name: Policy rules agree, catch: 0.85, false_alarm: 0.01, source: illustrative}
  - name: Customer confirms the change
    monthly_cost: 300
    source: illustrative
    changes:
      - blocks: Change the order
        before:
          - {kind: approval, name: Customer confirms, catch: 0.6, false_alarm: 0.02, source: illustrative}
  - name: Staff approve each change
    source: illustrative
    changes:
      - blocks: Change the order
        before:
          - {kind: approval, name: Staff approve, catch: 0.8, false_alarm: 0.02, cost: 1.5, seconds: 100, source: illustrative}
