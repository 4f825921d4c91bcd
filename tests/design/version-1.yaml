version: 1
name: Every field
target: 90%
correlation: 0.2
limits: {escalated: 0.2, silent_failure: 1%, wrong_action: 0.01, duplicate_action: 0, policy_violation: 0.1, cost: 9, model_steps_in_a_row: 12}
outcome_costs: {success: 0, escalated: 5, silent_failure: 20, wrong_action: 100, duplicate_action: 50}
runs_per_month: 1000
steps:
  - {kind: model, name: a, p: 47/50, loud: 0.1, systematic: 0.2, ahead_by: 2, effort: 2, p_max: 0.99, cost: 0.1, seconds: 2, repeat: 2, category: reasoning, source: s, note: n}
  - kind: gate
    name: b
    catch: 0.9
    false_alarm: 0.01
    retries: 2
    sees_earlier: true
    by: human
    steps:
      - {kind: loop, name: c, p: 0.95, turns: 9, derail_after: 2, drift: 0.1, reground_every: 3, recover: 0.8, reground_cost: 0.2}
    fallback:
      - {kind: human, name: d, p: 0.99}
  - kind: branch
    name: e
    paths:
      - {name: f, share: 0.7, steps: []}
      - name: g
        share: 30%
        steps:
          - {kind: parallel, name: h, need: 1, pick: 0.9, lanes: [{name: i, steps: []}, {name: j, steps: []}]}
  - {kind: approval, name: k, catch: 0.8, false_alarm: 0.02, skipped: 0.05}
  - {kind: code, name: l, p: 0.999, irreversible: true, idempotent: true}
