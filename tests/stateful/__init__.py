"""Random walks through all that agents, a developer and crashes can do, beside an oracle.

The oracle is `content`, `project`, `proposals`, `landing` and `replies`. It imports nothing of the
server's. The steps are in `developer`, `agents`, `decisions`, `reverts` and `crashes`.
"""
