# A router, a specialist for each kind of request, and a person for the rest. The numbers are illustrative.
# To discuss: a planned hand-off is not a failure of any step, yet it caps success. Which options earn their price?
version: 1
name: Support agent with hand-offs
target: 80%
limits:
  silent_failure: 3%
  wrong_action: 0.5%
outcome_costs:
  escalated: 6
  silent_failure: 15
  wrong_action: 120
runs_per_month: 20000
currency: $
escalation_seconds: 420
steps:
  - kind: model
    name: Route the request
    p: 291/300
    systematic: 0.7
    cost: 0.002
    seconds: 1
    category: reasoning
    source: illustrative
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
            same_verdict: 0.5
            cost: 0.004
            seconds: 2
            source: illustrative
            steps:
              - kind: model
                name: Search the help pages
                p: 90% to 97%
                systematic: 0.7
                cost: 0.005
                seconds: 2
                category: retrieval
                source: illustrative
              - kind: model
                name: Write the answer
                p: 194/200
                systematic: 0.6
                cost: 0.015
                seconds: 4
                category: communication
                source: illustrative
            fallback:
              - {kind: handoff, name: To the help desk}
      - name: A change to an order
        share: 28%
        steps:
          - {kind: code, name: Fetch the order, p: 0.995, seconds: 1, category: tool, source: illustrative}
          - kind: model
            name: Apply the policy
            p: 88% to 96%
            systematic: 0.7
            cost: 0.02
            seconds: 5
            category: reasoning
            source: illustrative
          - kind: code
            name: Change the order
            p: 0.998
            irreversible: true
            idempotent: true
            seconds: 1
            category: tool
            source: illustrative
      - name: A complaint
        share: 12%
        steps:
          - {kind: handoff, name: To a specialist}
options:
  - name: Larger model
    group: Model
    source: illustrative
    changes:
      - scale:
          failures: 0.5
          cost: 5
        category: reasoning
      - scale:
          failures: 0.6
          cost: 5
        category: communication
  - name: Fine-tuned router
    group: Model
    monthly_cost: 900
    source: illustrative
    changes:
      - blocks: Route the request
        scale:
          failures: 0.4
  - name: Better search
    monthly_cost: 1200
    source: illustrative
    changes:
      - blocks: Search the help pages
        scale:
          failures: 0.5
          cost: 2
  - name: Policy checked in code
    monthly_cost: 1500
    source: illustrative
    changes:
      - blocks: Apply the policy
        wrap:
          kind: gate
          name: Policy rules agree
          source: illustrative
          catch: 0.85
          false_alarm: 0.01
          same_verdict: 0.5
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
          - kind: approval
            name: Staff approve
            catch: 0.8
            false_alarm: 0.02
            cost: 1.5
            seconds: 100
            source: illustrative
