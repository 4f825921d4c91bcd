# Contracts read page by page, summed up, criticised and spot-checked. The numbers are illustrative.
# To discuss: reviewing one run in five stops at most a fifth of the errors. Is it cheaper to review all, or to err less?
version: 2
name: Document pipeline with a critic
description: Reads a contract, and files a summary of its terms.
target: 90%
limits:
  silent_failure: 5%
  human_hours: 200
currency: €
runs_per_month: 3000
escalation_seconds: 900
outcome_costs:
  escalated: 14
  silent_failure: 60
steps:
  - {kind: code, name: Scan to text, p: 0.995, cost: 0.02, seconds: 10, category: tool, source: illustrative}
  - kind: for_each
    name: Each page
    items: 12
    steps:
      - {kind: model, name: Extract the terms, p: 1191/1200, cost: 0.01, seconds: 4, category: extraction, source: illustrative}
  - kind: revise
    name: Critic reads the summary
    catch: 40% to 70%
    false_alarm: 0.1
    fixes: 50% to 80%
    breaks: 0.05
    by: model
    cost: 0.03
    seconds: 8
    revision_cost: 0.05
    revision_seconds: 15
    source: illustrative
    steps:
      - {kind: model, name: Write the summary, p: 88% to 96%, cost: 0.05, seconds: 15, category: writing, source: illustrative}
  - {kind: approval, name: Paralegal reviews, catch: 34/40, false_alarm: 0.01, sample: 20%, cost: 6, seconds: 360, source: illustrative}
  - {kind: code, name: File the summary, seconds: 1, category: tool}
options:
  - name: Larger model
    group: Model
    source: illustrative
    changes:
      - {category: extraction, scale: {failures: 0.6, cost: 5}}
      - {category: writing, scale: {failures: 0.5, cost: 5}}
  - name: Fine-tuned extractor
    group: Model
    monthly_cost: 2500
    source: illustrative
    changes:
      - {category: extraction, scale: {failures: 0.4}}
  - name: Check quotes against the page
    monthly_cost: 600
    source: illustrative
    changes:
      - blocks: Extract the terms
        wrap: {kind: gate, name: Quotes are on the page, catch: 0.7, false_alarm: 0.001, source: illustrative}
  - name: Second round of revision
    monthly_cost: 100
    source: illustrative
    changes:
      - {blocks: Critic reads the summary, set: {rounds: 2, later_fixes: 0.3}}
  - name: Review half
    group: Review
    source: illustrative
    changes:
      - {blocks: Paralegal reviews, set: {sample: 50%}}
  - name: Review all
    group: Review
    source: illustrative
    changes:
      - {blocks: Paralegal reviews, set: {sample: 100%}}
