# A retry around a send. The numbers are illustrative.
# To discuss: a time-out does not say whether the email went. Make the send safe to run twice.
version: 2
name: Double send
description: Drafts a notice to a customer, and emails it once it is approved.
target: 95%
steps:
  - {kind: model, name: Draft the notice, p: 0.98, category: communication, source: illustrative}
  - {kind: approval, name: Account manager, catch: 0.8, false_alarm: 0.01, seconds: 60, source: illustrative}
  - kind: gate
    name: Retry on time-out
    catch: 0
    retries: 2
    steps:
      - {kind: code, name: Send the email, p: 0.96, irreversible: true, category: tool, source: illustrative}
