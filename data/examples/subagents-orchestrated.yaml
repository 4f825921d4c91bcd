# The same three sub-agents, each checked by an orchestrator. The numbers are illustrative.
# To discuss: compare it with subagents-independent. The checks stop two thirds of the unnoticed errors, but add
# little success, since a sub-agent that tries again tends to fail again.
version: 2
name: Sub-agents, orchestrated
description: Splits a market study among three sub-agents, checks each, and merges what they find.
target: 85%
currency: $
steps:
  - {kind: model, name: Split the task, p: 0.99, cost: 0.05, seconds: 10, source: illustrative}
  - kind: parallel
    name: Sub-agents
    lanes:
      - name: Market
        steps:
          - kind: gate
            name: Orchestrator checks market
            catch: 0.75
            source: illustrative
            false_alarm: 0.02
            by: model
            cost: 0.05
            seconds: 10
            steps:
              - {kind: model, name: Research market, p: 0.9, cost: 0.3, seconds: 60, source: illustrative}
      - name: Competitors
        steps:
          - kind: gate
            name: Orchestrator checks competitors
            catch: 0.75
            source: illustrative
            false_alarm: 0.02
            by: model
            cost: 0.05
            seconds: 10
            steps:
              - {kind: model, name: Research competitors, p: 0.9, cost: 0.3, seconds: 60, source: illustrative}
      - name: Regulation
        steps:
          - kind: gate
            name: Orchestrator checks regulation
            catch: 0.75
            source: illustrative
            false_alarm: 0.02
            by: model
            cost: 0.05
            seconds: 10
            steps:
              - {kind: model, name: Research regulation, p: 0.9, cost: 0.3, seconds: 60, source: illustrative}
  - {kind: model, name: Merge the findings, p: 0.99, cost: 0.1, seconds: 20, source: illustrative}
