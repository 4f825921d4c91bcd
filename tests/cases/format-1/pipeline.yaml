# Contracts read page by page, summed up, criticised and spot-checked. The numbers are illustrative.
# To discuss: reviewing one run in five stops at most a fifth of the errors. Is it cheaper to review all, or to err less?
version: 1
name: Document pipeline with a critic
target: 90%
limits:
  silent_failure: 5%
  human_hours: 200
outcome_costs:
  escalated: 14
  silent_failure: 60
runs_per_month: 3000
currency: €
escalation_seconds: 900
steps:
  - kind: code
    name: Scan to text
    p: 0.995
    cost: 0.02
    seconds: 10
    category: tool
    source: illustrative
  - kind: for_each
    name: Each page
    items: 12
    steps:
      - kind: model
        name: Extract the terms
        p: 1191/1200
        systematic: 0.6
        cost: 0.01
        seconds: 4
        category: extraction
        source: illustrative
  - kind: revise
    name: Critic reads the summary
    catch: 40% to 70%
    false_alarm: 0.1
    by: model
    fixes: 50% to 80%
    breaks: 0.05
    revision_cost: 0.05
    revision_seconds: 15
    cost: 0.03
    seconds: 8
    source: illustrative
    steps:
      - kind: model
        name: Write the summary
        p: 88% to 96%
        systematic: 0.6
        cost: 0.05
        seconds: 15
        category: writing
        source: illustrative
  - kind: approval
    name: Paralegal reviews
    catch: 34/40
    false_alarm: 0.01
    sample: 20%
    cost: 6
    seconds: 360
    source: illustrative
  - {kind: code, name: File the summary, seconds: 1, category: tool}
options:
  - name: Larger model
    group: Model
    source: illustrative
    changes:
      - scale:
          failures: 0.6
          cost: 5
        category: extraction
      - scale:
          failures: 0.5
          cost: 5
        category: writing
  - name: Fine-tuned extractor
    group: Model
    monthly_cost: 2500
    source: illustrative
    changes:
      - scale:
          failures: 0.4
        category: extraction
  - name: Check quotes against the page
    monthly_cost: 600
    source: illustrative
    changes:
      - blocks: Extract the terms
        wrap:
          kind: gate
          name: Quotes are on the page
          source: illustrative
          catch: 0.7
          false_alarm: 0.001
          same_verdict: 0.5
  - name: Second round of revision
    monthly_cost: 100
    source: illustrative
    changes:
      - blocks: Critic reads the summary
        set:
          rounds: 2
          later_fixes: 0.3
  - name: Review half
    group: Review
    source: illustrative
    changes:
      - blocks: Paralegal reviews
        set:
          sample: 50%
  - name: Review all
    group: Review
    source: illustrative
    changes:
      - blocks: Paralegal reviews
        set:
          sample: 100%
