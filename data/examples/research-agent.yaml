# Twenty model steps at 95% each. The numbers are illustrative.
# To discuss: five of these (category: tool) need no model. What do they cost you?
version: 2
name: Research agent, 20 steps
description: Searches the literature on a question, and writes a report with references.
target: 90%
currency: $
steps:
  - {kind: model, name: Clarify the question, p: 0.95, cost: 0.02, seconds: 6, category: reasoning, source: illustrative}
  - {kind: model, name: Plan the search, p: 0.95, cost: 0.02, seconds: 6, category: reasoning, source: illustrative}
  - {kind: model, name: Write the queries, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Choose the databases, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Rank the results, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Drop duplicates, p: 0.95, cost: 0.02, seconds: 6, category: tool, source: illustrative}
  - {kind: model, name: Judge each source, p: 0.95, cost: 0.02, seconds: 6, category: reasoning}
  - {kind: model, name: Extract the claims, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Extract the figures, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Convert the units, p: 0.95, cost: 0.02, seconds: 6, category: tool, source: illustrative}
  - {kind: model, name: Spot the gaps, p: 0.95, cost: 0.02, seconds: 6, category: reasoning, source: illustrative}
  - {kind: model, name: Search again, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Reconcile conflicts, p: 0.95, cost: 0.02, seconds: 6, category: reasoning, source: illustrative}
  - {kind: model, name: Compute the totals, p: 0.95, cost: 0.02, seconds: 6, category: tool, source: illustrative}
  - {kind: model, name: Outline the report, p: 0.95, cost: 0.02, seconds: 6, category: communication, source: illustrative}
  - {kind: model, name: Draft the sections, p: 0.95, cost: 0.02, seconds: 6, category: communication, source: illustrative}
  - {kind: model, name: Match citations to claims, p: 0.95, cost: 0.02, seconds: 6, category: retrieval, source: illustrative}
  - {kind: model, name: Format the references, p: 0.95, cost: 0.02, seconds: 6, category: tool, source: illustrative}
  - {kind: model, name: Write the summary, p: 0.95, cost: 0.02, seconds: 6, category: communication, source: illustrative}
  - {kind: model, name: Fill in the template, p: 0.95, cost: 0.02, seconds: 6, category: tool, source: illustrative}
