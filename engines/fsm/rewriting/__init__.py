"""Learning a transducer, whose outputs need not be as long as its inputs. Start with `loss.py`, then `recipe.py`.

Nobody says which input symbol wrote which output symbol, so descent sums over all such alignments: `loss.py` defines
that, `fast_gradient.py` is its derivative, and `descent.py` takes the steps. Each restart is then made a `table.py` and
repaired: `annealing.py` tries the changes of `moves.py` and keeps those that shorten the `description_length.py`.
`conclusion.py` chooses among the results.
"""
