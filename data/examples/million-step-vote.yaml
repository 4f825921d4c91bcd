# Towers of Hanoi with 20 disks, a move at a time, with a vote on each move.
# It assumes, as the paper does, that every sample is a fresh chance: that is what `defaults` of 0 say.
# To discuss: lower the vote margin to 2. Then put it back, and let 1% of the failures last.
version: 2
name: A million steps, by voting
description: Solves Towers of Hanoi a move at a time, taking every sample as a fresh chance.
target: 95%
defaults: {systematic: 0, same_verdict: 0}
currency: $
steps:
  - kind: model
    name: Make one move
    p: 0.9978
    ahead_by: 3
    cost: 1  # one sample, so that the cost counts samples
    repeat: 1048575
    source: MAKER, arXiv 2511.09030 (as reported)
